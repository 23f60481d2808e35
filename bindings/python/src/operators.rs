//! Sparse matrices, preconditioners, and Python's functions as operators.

use std::sync::Mutex;

use lanework::primitives::{Max, reduce};
use lanework::solve::{AmgOptions, Preconditioning, SendableOperator, rigid_motions};
use lanework::sparse::{Csr, check_declared_size};
use lanework::{Error, Recorder, Result, Scalar, View, ViewMut, dense};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::buffer::{Buffer, elements_of, made};
use crate::process::{detached, gpu, lock};
use crate::typed::{Dtype, Typed, typed};
use crate::watch::{Relay, Watch};

#[pyclass(frozen, module = "lanework._native")]
pub struct Matrix(pub Typed);

impl Matrix {
    pub fn csr<T: Scalar>(&self) -> Result<&Csr<T>> {
        self.0.get()
    }
}

#[pymethods]
impl Matrix {
    /// From compressed rows, or from compressed columns if they are those of the transpose.
    #[new]
    fn new(
        py: Python<'_>,
        width: usize,
        offsets: &Buffer,
        indices: &Buffer,
        values: &Buffer,
        transposed: bool,
    ) -> PyResult<Self> {
        detached(py, || {
            typed!(values.dtype(), T in scalars => {
                check_declared_size::<T>(gpu()?, (offsets.size.saturating_sub(1), width), values.size)?;
                let matrix = Csr::from_arrays(width, offsets.array()?, indices.array()?, values.array::<T>()?)?;
                Ok(Self(Typed::new::<T>(if transposed { matrix.transpose()? } else { matrix })))
            })
        })
    }

    /// It shares the pattern, and has its own values.
    #[pyo3(signature = (adjoint = false))]
    fn operator(&self, py: Python<'_>, adjoint: bool) -> PyResult<Operator> {
        detached(py, || {
            typed!(self.0.dtype, T in scalars => {
                let matrix = self.csr::<T>()?;
                let own = if adjoint { matrix.adjoint()? } else { matrix.with_values(matrix.values())? };
                Ok(Operator::new::<T>(own.into_format(lanework::sparse::Format::Auto)?))
            })
        })
    }

    fn preconditioner(
        &self,
        py: Python<'_>,
        watch: &Watch,
        name: &str,
        block: Option<usize>,
        coordinates: Option<(PyBuffer<u8>, usize)>,
    ) -> PyResult<Operator> {
        detached(py, || {
            let (kind, relay) = (name.parse::<Preconditioning>()?, Relay::to(watch));
            if block.is_some() && !kind.takes_nodes() {
                let message = format!("a block and coordinates are for amg and amg-pairwise, but {name} was chosen");
                return Err(crate::errors::value_error(message));
            }
            typed!(self.0.dtype, T in scalars => {
                let motions = coordinates.as_ref().zip(block).map(|((points, dimensions), block)| {
                    gpu()?.upload::<T>(&rigid_motions(elements_of(points)?, *dimensions, block)?)
                });
                let (motions, watch) = (motions.transpose()?, watch.clone());
                let mut options = AmgOptions::new().on_progress(move |_| watch.tell("coarsening"));
                if let Some(block) = block {
                    options = options.block(block);
                }
                if let Some(motions) = &motions {
                    options = options.near_null_space(motions);
                }
                let built = kind.build_with(self.csr::<T>()?, options, &relay.direct_options())?;
                Ok(Operator::new::<T>(InTurns::<Box<dyn SendableOperator<T>>>(Mutex::new(built).into())))
            })
        })
    }
}

/// Whether two matrices have their entries in the same places.
pub fn have_one_pattern<T: Scalar>(one: &Csr<T>, other: &Csr<T>) -> Result<bool> {
    let are_equal = |one: View<'_, u32>, other: View<'_, u32>| {
        let difference = made(one.len(), |rec, difference| {
            rec.copy(one, &mut *difference)?;
            dense::axpy(rec, u32::MAX, other, difference)
        })?;
        Ok::<_, Error>(made(1, |rec, largest| reduce(rec, &difference, largest, Max))?.to_vec()? == [0])
    };
    Ok((one.rows(), one.columns(), one.entries()) == (other.rows(), other.columns(), other.entries())
        && are_equal(one.offsets(), other.offsets())?
        && are_equal(one.column_indices(), other.column_indices())?)
}

type Shared<T> = Box<dyn lanework::Operator<T> + Send + Sync>;

#[pyclass(frozen, module = "lanework._native")]
pub struct Operator(pub Typed);

impl Operator {
    pub fn new<T: Scalar + Dtype>(operator: impl lanework::Operator<T> + Send + Sync + 'static) -> Self {
        Self(Typed::new::<T>(Box::new(operator) as Shared<T>))
    }

    pub fn get<T: Scalar>(&self) -> Result<&dyn lanework::Operator<T>> {
        Ok(self.0.get::<Shared<T>>()?.as_ref())
    }
}

#[pymethods]
impl Operator {
    /// `function` takes the bytes of x, and returns those of A x.
    #[new]
    fn on_host(shape: (usize, usize), dtype: &str, function: Py<PyAny>) -> PyResult<Self> {
        typed!(dtype, T in scalars => Ok(Self::new::<T>(OnHost { shape, function }))).map_err(crate::errors::to_python)
    }

    /// `x` holds `count` vectors, one after another.
    fn apply(&self, py: Python<'_>, x: &Buffer, count: usize) -> PyResult<Buffer> {
        detached(py, || {
            typed!(self.0.dtype, T in scalars => {
                let (operator, x) = (self.get::<T>()?, x.array::<T>()?);
                let (rows, width) = (operator.rows(), operator.columns());
                Ok(made(count * rows, |rec, y| (0..count).try_for_each(|at| {
                    operator.apply(rec, x.slice(at * width..(at + 1) * width)?, y.slice_mut(at * rows..(at + 1) * rows)?)
                }))?.into())
            })
        })
    }
}

/// An operator that one thread at a time may record.
pub struct InTurns<O>(pub std::sync::Arc<Mutex<O>>);

impl<T: Scalar, O: lanework::Operator<T>> lanework::Operator<T> for InTurns<O> {
    fn rows(&self) -> usize {
        lock(&self.0).rows()
    }

    fn columns(&self) -> usize {
        lock(&self.0).columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        lock(&self.0).apply(rec, x, y)
    }
}

struct OnHost {
    shape: (usize, usize),
    function: Py<PyAny>,
}

impl<T: Scalar> lanework::Operator<T> for OnHost {
    fn rows(&self) -> usize {
        self.shape.0
    }

    fn columns(&self) -> usize {
        self.shape.1
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        rec.flush()?;
        let x = x.to_vec()?;
        let image = Python::attach(|py| call_with(py, &self.function, &x)?.extract::<PyBuffer<u8>>());
        y.write(elements_of(&image.map_err(Error::caller)?)?)
    }
}

pub fn call_with<'py, T: Scalar>(py: Python<'py>, function: &Py<PyAny>, x: &[T]) -> PyResult<Bound<'py, PyAny>> {
    function.bind(py).call1((PyByteArray::new(py, bytemuck::cast_slice(x)),))
}
