//! Multi-elimination ILU, which is the ILUM of Saad (1996).

mod level;
mod options;

pub(super) use level::{CANDIDATES, SIGNIFICANT};
use level::{Level, Reduction};
pub use options::MultiEliminationOptions;

use super::row_order::renumbered;
use super::{Ilu, IluOptions, Preconditioner, SetupProgress, TriangularSolve, check_inner, square_operator};
use crate::sparse::{Csr, Origin};
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};

type Make<T, P> = Box<dyn Fn(&Csr<T>) -> Result<P> + Send + Sync>;

/// Multi-elimination ILU (ILUM): a threshold factorisation that is built and applied by sparse products on the device.
///
/// Each level eliminates a set of rows that don't touch each other, and drops the small entries of the Schur complement.
/// Another preconditioner solves what the last level leaves. A level is applied by two sparse products and a scaling.
///
/// A row waits for a later level if its diagonal entry is under 1/100 of its largest, or if it is over twice as long as the
/// average. Elimination often fills a zero on the diagonal meanwhile. No rows are exchanged, so a zero that stays is an error
/// of the last preconditioner.
///
/// These are the iterations of GMRES(30) to 1e-8 in `f64`, for a random b and the default options. The grids have central
/// differences, whose entries beside the diagonal are −1 ± s. The other matrices are from the SuiteSparse collection.
///
/// | Matrix | ILU(0) | ILUM | ILUM's [`entries`](Self::entries) over the matrix's |
/// |---|--:|--:|--:|
/// | Convection and diffusion on 100², s = 5 | Stagnates | 11 | 4.8 |
/// | Poisson on 20³ | 27 | 20 | 2.6 |
/// | sherman5 | 49 | 16 | 1.4 |
/// | olm1000 | 22 | 4 | 1.6 |
/// | 494_bus | Over 200 | 11 | 2.1 |
///
/// It is no cure for every matrix. With the defaults it fails on cryg2500, hangGlider_2, adder_dcop_05 and west0479, as
/// ILU(0) does.
///
/// ```
/// use lanework::solve::{Direct, Gmres, MultiElimination, MultiEliminationOptions};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(12)?)?;
/// let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()])?, gpu.zeros(a.rows())?);
/// assert!(Gmres::new(&a).precondition(&MultiElimination::new(&a)?).solve(&b, &mut x)?.iterations < 10);
///
/// // With nothing dropped and exact factors at the end, it is the inverse.
/// let exact = MultiElimination::with(&a, MultiEliminationOptions::new().levels(2).threshold(0.0), Direct::new)?;
/// assert_eq!(Gmres::new(&a).precondition(&exact).solve(&b, &mut gpu.zeros(a.rows())?)?.iterations, 1);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct MultiElimination<T: Scalar, P = Ilu<T>> {
    origin: Origin,
    options: MultiEliminationOptions,
    make_last: Make<T, P>,
    factors: Factors<T, P>,
}

struct Factors<T: Scalar, P> {
    levels: Vec<Level<T>>,
    last: P,
    /// The entries of the matrix that `last` was made of.
    last_entries: usize,
}

impl<T: Scalar> MultiElimination<T> {
    /// Builds it with the default options and multicoloured ILU(0) at the end, and waits for that.
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        let last = |rest: &Csr<T>| Ilu::with(rest, IluOptions::new().triangular_solve(TriangularSolve::Colours));
        Self::with(matrix, MultiEliminationOptions::new(), last)
    }
}

impl<T: Scalar, P: Operator<T>> MultiElimination<T, P> {
    /// Builds it with options, and with the preconditioner that `last` makes of the last Schur complement.
    ///
    /// The values decide what is dropped, so [`update`](Preconditioner::update) builds every level afresh and calls
    /// `last` again.
    pub fn with(
        matrix: &Csr<T>,
        options: MultiEliminationOptions,
        last: impl Fn(&Csr<T>) -> Result<P> + Send + Sync + 'static,
    ) -> Result<Self> {
        matrix.pattern.check_square("multi-elimination")?;
        options.check()?;
        let factors = Factors::new(matrix, &options, &last)?;
        Ok(Self { origin: Origin::of(&matrix.pattern), options, make_last: Box::new(last), factors })
    }

    /// The rows of the matrix, and then those of each Schur complement.
    pub fn level_rows(&self) -> Vec<usize> {
        self.factors.levels.iter().map(Level::rows).chain([self.factors.last.rows()]).collect()
    }

    /// The entries of the levels' factors and of the last Schur complement.
    pub fn entries(&self) -> usize {
        self.factors.levels.iter().map(Level::entries).sum::<usize>() + self.factors.last_entries
    }

    fn size(&self) -> usize {
        self.factors.levels.first().map_or(self.factors.last.rows(), Level::rows)
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.factors.solve_from(0, rec, x, y)
    }
}

impl<T: Scalar, P: Operator<T>> Factors<T, P> {
    fn new(matrix: &Csr<T>, options: &MultiEliminationOptions, last: &dyn Fn(&Csr<T>) -> Result<P>) -> Result<Self> {
        matrix.check_finite()?;
        let (rows, mut levels, mut rests) = (matrix.rows(), Vec::new(), Vec::new());
        let mut reduced = None;
        while levels.len() < options.levels {
            let current = reduced.as_ref().unwrap_or(matrix);
            options.watcher.tell(SetupProgress { rows_done: rows - current.rows(), rows })?;
            let Some(Reduction { level, rest, schur_complement }) = Level::eliminate(current, options.threshold)?
            else {
                break;
            };
            if schur_complement.find_non_finite()?.is_some() {
                let message = "the Schur complement of multi-elimination overflowed; scale the matrix";
                return Err(Error::NonFinite { message: message.into() });
            }
            levels.push(level);
            rests.push(rest);
            reduced = Some(schur_complement);
        }
        let reduced = reduced.as_ref().unwrap_or(matrix);
        // An error of the last preconditioner names a row of its own matrix, so it is traced back through the levels.
        let in_callers_rows = |error| rests.iter().rev().fold(error, |error, rest| renumbered(error, rest.view()));
        let last = last(reduced).map_err(in_callers_rows)?;
        check_inner("the preconditioner of the last level", &last, reduced.rows())?;
        Ok(Self { levels, last, last_entries: reduced.entries() })
    }

    fn solve_from(&self, depth: usize, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        match self.levels.get(depth) {
            Some(level) => level.solve(rec, (x, y), |rec, x, y| self.solve_from(depth + 1, rec, x, y)),
            None => self.last.apply(rec, x, y),
        }
    }
}

impl<T: Scalar, P: Operator<T>> Preconditioner<T> for MultiElimination<T, P> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.factors = Factors::new(matrix, &self.options, &self.make_last)?;
        Ok(())
    }
}

square_operator!(MultiElimination<P: Operator>);
