//! A matrix of bits on the device, which never changes.

use lanework::bits::{BitMatrix, DistanceBound, DistanceSearch, Elimination, Product, Semiring};
use lanework::{Recorder, Result};
use pyo3::prelude::*;

use crate::buffer::{Buffer, made};
use crate::process::{Held, detached, gpu};
use crate::watch::Watch;

#[pyclass(frozen, module = "lanework._native")]
pub struct Bits(Held<BitMatrix>);

impl From<BitMatrix> for Bits {
    fn from(matrix: BitMatrix) -> Self {
        Self(Held::new(matrix))
    }
}

fn recorded(py: Python<'_>, make: impl FnOnce(&mut Recorder<'_>) -> Result<BitMatrix> + Send) -> PyResult<Bits> {
    detached(py, || {
        let mut rec = gpu()?.record();
        let matrix = make(&mut rec)?;
        rec.submit().map(|()| matrix.into())
    })
}

fn elimination(watch: &Watch) -> Elimination<'_> {
    Elimination::new().on_progress(|at| watch.tell(format_args!("column {} of {}", at.columns_done, at.columns)))
}

fn semiring(is_boolean: bool) -> Semiring {
    if is_boolean { Semiring::Boolean } else { Semiring::Gf2 }
}

#[pymethods]
impl Bits {
    #[new]
    fn new(py: Python<'_>, rows: usize, columns: usize, words: &Buffer) -> PyResult<Self> {
        recorded(py, |rec| BitMatrix::from_words(rec, rows, columns, words.array()?))
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.0.rows(), self.0.columns())
    }

    fn words(&self, py: Python<'_>) -> PyResult<Buffer> {
        let len = self.0.rows() * self.0.columns().div_ceil(32);
        detached(py, || Ok(made(len, |rec, words| self.0.copy_to_words(rec, words))?.into()))
    }

    fn transpose(&self, py: Python<'_>) -> PyResult<Self> {
        recorded(py, |rec| self.0.transpose(rec))
    }

    fn submatrix(&self, py: Python<'_>, rows: usize, columns: (usize, usize)) -> PyResult<Self> {
        recorded(py, |rec| self.0.submatrix(rec, ..rows, columns.0..columns.1))
    }

    fn xor(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        recorded(py, |rec| {
            let mut sum = self.0.copy(rec)?;
            sum.xor(rec, &other.0).map(|()| sum)
        })
    }

    fn multiply(&self, py: Python<'_>, other: &Self, boolean: bool) -> PyResult<Self> {
        recorded(py, |rec| {
            let mut product = BitMatrix::zeros(gpu()?, self.0.rows(), other.0.columns())?;
            Product::new(semiring(boolean)).multiply(rec, &self.0, &other.0, &mut product).map(|()| product)
        })
    }

    fn power(&self, py: Python<'_>, exponent: u64, boolean: bool) -> PyResult<Self> {
        recorded(py, |rec| self.0.power(rec, semiring(boolean), exponent))
    }

    fn closure(&self, py: Python<'_>, reflexive: bool) -> PyResult<Self> {
        recorded(py, |rec| if reflexive { self.0.reflexive_closure(rec) } else { self.0.closure(rec) })
    }

    fn rank(&self, py: Python<'_>, watch: &Watch) -> PyResult<usize> {
        detached(py, || elimination(watch).rank(&self.0))
    }

    /// The reduced echelon form, and the rank.
    fn reduce(&self, py: Python<'_>, watch: &Watch) -> PyResult<(Self, usize)> {
        detached(py, || elimination(watch).reduced_echelon(&self.0).map(|it| (it.matrix.into(), it.pivots.len())))
    }

    fn null_space(&self, py: Python<'_>, watch: &Watch) -> PyResult<Self> {
        detached(py, || elimination(watch).null_space(&self.0).map(Self::from))
    }

    fn pluq(&self, py: Python<'_>, watch: &Watch) -> PyResult<(Vec<u32>, Self, Self, Vec<u32>)> {
        detached(py, || {
            elimination(watch).pluq(&self.0).map(|it| (it.rows, it.lower.into(), it.upper.into(), it.columns))
        })
    }

    fn solve(&self, py: Python<'_>, watch: &Watch, b: &Self) -> PyResult<Self> {
        detached(py, || elimination(watch).solve(&self.0, &b.0).map(Self::from))
    }

    fn inverse(&self, py: Python<'_>, watch: &Watch) -> PyResult<Self> {
        detached(py, || elimination(watch).inverse(&self.0).map(Self::from))
    }

    /// The columns of the lightest codeword that was met. With `other`, the code is a CSS code.
    fn lightest(
        &self,
        py: Python<'_>,
        watch: &Watch,
        other: Option<&Self>,
        trials: u64,
        seed: u64,
    ) -> PyResult<Vec<usize>> {
        detached(py, || {
            let mut search = DistanceSearch::new(trials).seed(seed).on_progress(|at| {
                watch.tell(format_args!("trial {} of {}, distance at most {}", at.trials_done, at.trials, at.distance))
            });
            let lighter = |[one, other]: [DistanceBound; 2]| std::cmp::min_by_key(one, other, |bound| bound.distance);
            let bound = match other {
                Some(other) => search.css(&self.0, &other.0).map(lighter),
                None => search.classical(&self.0),
            };
            Ok(bound?.witness)
        })
    }
}
