//! The solver that owns its matrix.

use std::fmt;
use std::ops::ControlFlow;

use super::auto::{Columns, Job, Kept};
use super::krylov::{Stopping, System};
use super::{AmgOptions, Details, NullSpace, Progress, Report, Settings, rigid_motions};
use crate::ahead::Compiling;
use crate::error::check_length;
use crate::io::Triplets;
use crate::sparse::{self, Csr};
use crate::{Array, Error, Gpu, Operator, Result, Scalar, View, ViewMut};

/// A sparse matrix, with all that it takes to solve A x = b again and again.
///
/// What the [`Settings`] leave open is chosen from the matrix, and when a choice stalls or fails, others are tried. What
/// worked is kept for later right-hand sides, and follows [new values](Self::update). A matrix that is not square is
/// solved in the sense of least squares. [`Auto`](super::Auto) lists what is tried.
///
/// It borrows nothing, so it can be stored anywhere, and outside a browser it can be sent to another thread.
///
/// ```
/// use lanework::io::Triplets;
/// use lanework::solve::{LinearSystem, Settings};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[4, 1], [1, 3]]
/// let a = Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[4.0f64, 1.0, 1.0, 3.0])?;
/// let mut system = LinearSystem::from_triplets(&gpu, &a, Settings::new().tolerance(1e-12))?;
/// let is_near = |x: Vec<f64>, exact: [f64; 4]| x.iter().zip(exact).all(|(x, exact)| (x - exact).abs() < 1e-10);
///
/// // Two right-hand sides, one after the other. x holds the guess, which here is zero.
/// let (b, mut x) = (gpu.upload(&[6.0, 7.0, 4.0, 1.0])?, gpu.zeros(4)?);
/// println!("{}", system.solve(&b, &mut x)?);
/// assert!(is_near(x.to_vec()?, [1.0, 2.0, 1.0, 0.0]));
///
/// // Twice the matrix, starting from the last x.
/// system.update(&gpu.upload(&[8.0, 2.0, 2.0, 6.0])?)?;
/// system.solve(&b, &mut x)?;
/// assert!(is_near(x.to_vec()?, [0.5, 1.0, 0.5, 0.0]));
/// system.details().attempts.iter().for_each(|attempt| println!("{attempt}"));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct LinearSystem<T: Scalar> {
    matrix: Csr<T>,
    settings: Settings,
    null_space: Option<NullSpace<T>>,
    near_null_space: Option<Array<T>>,
    kept: Kept<T, Csr<T>>,
    details: Details,
}

impl<T: Scalar> LinearSystem<T> {
    /// Takes the matrix, and [checks the settings](Settings::check). The first solve chooses and builds the rest.
    ///
    /// An infinity or a NaN in the matrix is [`Error::NonFinite`].
    pub fn new(matrix: Csr<T>, settings: Settings) -> Result<Self> {
        settings.check()?;
        matrix.check_finite()?;
        if let Some(unknowns) = settings.block {
            AmgOptions::<T>::new().block(unknowns).check(matrix.columns())?;
        }
        let (null_space, near_null_space, kept, details) = Default::default();
        Ok(Self { matrix, settings, null_space, near_null_space, kept, details })
    }

    /// The same from entries on the host, which add up where they share a place.
    ///
    /// A huge matrix that is nearly empty is [refused](sparse::check_declared_size).
    pub fn from_triplets(gpu: &Gpu, matrix: &Triplets<T>, settings: Settings) -> Result<Self> {
        sparse::check_declared_size::<T>(gpu, (matrix.rows(), matrix.columns()), matrix.entries())?;
        Self::new(Csr::new(gpu, matrix)?, settings)
    }

    /// Solves A x = b from the guess in `x`, and blocks until it is done. With no guess, pass zeros.
    ///
    /// `b` holds one right-hand side, or several one after another, and `x` as many solutions. Each must meet the
    /// tolerance by itself. The report is that of the worst, and [`details`](Self::details) has them all.
    ///
    /// | Error | Cause | What `x` holds |
    /// |---|---|---|
    /// | [`NotConverged`](Error::NotConverged) | No attempt met the tolerance for some right-hand side | The best iterate for each |
    /// | [`Singular`](Error::Singular) | The entries or the factors prove that | The solutions before the one that failed |
    /// | [`NonFinite`](Error::NonFinite) | An infinity or a NaN in `b` or `x` | The guess |
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.run(b.into(), x.into(), self.settings.stopping())
    }

    /// [`solve`](Self::solve), with a function that is called after each batch of iterations, between attempts and
    /// between right-hand sides. It is not called while a preconditioner is built.
    ///
    /// `Break` gives [`Error::NotConverged`] with [`Status::Cancelled`](super::Status::Cancelled). Solving again then
    /// goes on from `x`.
    pub fn solve_with_progress<'v>(
        &mut self,
        b: impl Into<View<'v, T>>,
        x: impl Into<ViewMut<'v, T>>,
        on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Report> {
        self.run(b.into(), x.into(), Stopping { on_progress: Some(Box::new(on_progress)), ..self.settings.stopping() })
    }

    /// Chooses and builds now what the first solve would. The choice depends on how iterations go, so this solves for a
    /// right-hand side of its own, and fails as that solve does.
    pub fn prepare(&mut self) -> Result<()> {
        self.prepare_with_progress(|_| ControlFlow::Continue(()))
    }

    /// [`prepare`](Self::prepare), with the function that [`solve_with_progress`](Self::solve_with_progress) takes.
    pub fn prepare_with_progress(&mut self, on_progress: impl FnMut(Progress) -> ControlFlow<()>) -> Result<()> {
        let (gpu, system) = (self.matrix.gpu(), System::new(&self.matrix));
        let (mut b, mut x, mut rec) = (gpu.zeros(self.matrix.rows())?, gpu.zeros(self.matrix.columns())?, gpu.record());
        system.randomise(&mut rec, 0, x.view_mut())?;
        self.matrix.apply(&mut rec, x.view(), b.view_mut())?;
        rec.fill(&mut x, T::ZERO)?;
        rec.submit()?;
        let stopping =
            Stopping { absolute_tolerance: 0.0, on_progress: Some(Box::new(on_progress)), ..self.settings.stopping() };
        self.run(b.view(), x.view_mut(), stopping).map(drop)
    }

    fn run(&mut self, b: View<'_, T>, x: ViewMut<'_, T>, mut stopping: Stopping<'_>) -> Result<Report> {
        let Self { matrix, settings, null_space, near_null_space, kept, details } = self;
        *details = Details::default();
        let (rows, width) = (matrix.rows(), matrix.columns());
        let count = b.len().checked_div(rows).or(x.len().checked_div(width)).unwrap_or(1).max(1);
        if b.len() != count * rows {
            let len = b.len();
            return Err(Error::shape(format!("b has length {len}, but each right-hand side needs {rows} elements")));
        }
        let _compiling = Compiling::start::<T>(matrix.gpu(), &super::ahead::SOLVE);
        let columns = Columns::new(matrix, count, b, x)?;
        columns.check_finite()?;
        let (null_space, near_null_space) = (null_space.as_ref(), near_null_space.as_ref().map(Array::view));
        kept.solve(matrix, Job { settings, null_space, near_null_space, stopping: &mut stopping, details }, columns)
    }

    /// Replaces the values of the matrix, which are in the order of [`Csr::values`]: by rows, and within a row by columns.
    /// After an error, the system is as it was.
    ///
    /// The next solve keeps the method, unless the matrix no longer suits it, and
    /// [updates](super::Preconditioner::update) the preconditioner, so that orders and aggregates are not found again.
    /// If that serves the new values badly, it is built afresh. Dense factors, `saddle-point` and the
    /// preconditioners of least squares are always built afresh.
    pub fn update<'v>(&mut self, values: impl Into<View<'v, T>>) -> Result<()> {
        let matrix = self.matrix.with_values(values)?;
        matrix.check_finite()?;
        self.matrix = matrix;
        self.kept.note_new_values();
        Ok(())
    }

    /// Declares the vectors that a singular matrix maps to zero, or with `None` that there are none.
    ///
    /// The part of b along them is left out, and reported as [`null_part`](Report::null_part), and x comes out
    /// orthogonal to them. The next solve chooses afresh.
    pub fn set_null_space(&mut self, null_space: impl Into<Option<NullSpace<T>>>) -> Result<()> {
        let null_space = null_space.into();
        if let Some(space) = &null_space {
            check_length("a null vector", space.rows(), self.matrix.columns())?;
        }
        (self.null_space, self.kept) = (null_space, Kept::default());
        Ok(())
    }

    /// Gives multigrid up to 32 vectors, one after another, that the matrix [nearly annihilates](AmgOptions::near_null_space).
    ///
    /// They change how fast x is found, and not what it is. The next solve chooses afresh.
    pub fn set_near_null_space(&mut self, vectors: impl Into<Option<Array<T>>>) -> Result<()> {
        let vectors = vectors.into();
        if let Some(vectors) = &vectors {
            self.settings.check_takes_nodes("a near-null space")?;
            AmgOptions::new().near_null_space(vectors).check(self.matrix.columns())?;
        }
        (self.near_null_space, self.kept) = (vectors, Kept::default());
        Ok(())
    }

    /// Says that the matrix is the stiffness of a structure, whose nodes are at these `coordinates`: x, y and with three
    /// `dimensions` z of each in turn. Nodes whose unknowns were all removed must be left out.
    ///
    /// It sets the [`block`](field@Settings::block), and the [`rigid_motions`] as the near-null space.
    pub fn set_coordinates(&mut self, coordinates: &[f64], dimensions: usize) -> Result<()> {
        let (rows, nodes) = (self.matrix.columns(), coordinates.len() / dimensions.max(1));
        let unknowns = self.settings.block.unwrap_or(rows / nodes.max(1));
        if nodes * unknowns != rows {
            let need = match self.settings.block {
                Some(block) => format!("{} nodes with {block} each", rows / block),
                None => "no whole number for each of them".into(),
            };
            return Err(Error::shape(format!(
                "there are coordinates of {nodes} nodes, but the matrix's {rows} unknowns make {need}; leave out the \
                 nodes whose unknowns were removed"
            )));
        }
        let motions = self.matrix.gpu().upload(&rigid_motions(coordinates, dimensions, unknowns)?)?;
        self.set_near_null_space(motions)?;
        self.settings.block = Some(unknowns);
        Ok(())
    }

    /// Changes the relative [`tolerance`](field@Settings::tolerance), and keeps all that was built.
    pub fn set_tolerance(&mut self, tolerance: impl Into<Option<f64>>) -> Result<()> {
        self.adopt(Settings { tolerance: tolerance.into(), ..self.settings.clone() })
    }

    /// Changes the [`absolute_tolerance`](field@Settings::absolute_tolerance), and keeps all that was built.
    pub fn set_absolute_tolerance(&mut self, tolerance: f64) -> Result<()> {
        self.adopt(self.settings.clone().absolute_tolerance(tolerance))
    }

    /// Changes [`max_iterations`](field@Settings::max_iterations), and keeps all that was built.
    pub fn set_max_iterations(&mut self, limit: impl Into<Option<usize>>) {
        self.settings.max_iterations = limit.into();
    }

    fn adopt(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        self.settings = settings;
        Ok(())
    }

    /// What the latest solve tried, and how each right-hand side ended. It is there after a failure too.
    pub fn details(&self) -> &Details {
        &self.details
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The matrix, with its latest values.
    pub fn matrix(&self) -> &Csr<T> {
        &self.matrix
    }

    /// Gives the matrix back, and frees the rest.
    pub fn into_matrix(self) -> Csr<T> {
        self.matrix
    }
}

impl<T: Scalar> fmt::Debug for LinearSystem<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinearSystem")
            .field("matrix", &self.matrix)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
