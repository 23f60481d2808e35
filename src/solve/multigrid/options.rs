//! The options of multigrid.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::error::check_limit;
use crate::progress::Watcher;
use crate::solve::{NullSpace, SetupProgress};
use crate::sparse::Csr;
use crate::{Error, Result, Scalar, View};

/// The most rows of a level that is solved by its dense inverse.
pub(super) const MOST_DENSE_ROWS: usize = 2048;

/// The most unknowns of a node, and the most vectors of a near-null space.
const MOST_UNKNOWNS: usize = 32;

/// The defaults.
pub(super) const THRESHOLD: f64 = 0.25;
pub(super) const SWEEPS: usize = 2;

/// How coarse levels are made.
///
/// Aggregation groups each row with the nearest of some roots, which are over two strong couplings apart. The prolongation P
/// starts as the near-null space, orthonormalised on each group. A coarse matrix is R A P, where R is Pᴴ except for
/// `IdealRestriction`. A row is left to the smoother if it has over 4,096 entries, or if the rest of it is under 5% of its
/// diagonal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coarsening {
    /// Whichever of the others suits the matrix, judged from 1,024 of its rows. It takes the first line that applies:
    ///
    /// | The matrix | Coarsening |
    /// |---|---|
    /// | Over 1% of the rows are unsymmetric | `IdealRestriction`, or `SmoothedAggregation` if you gave a block or a near-null space |
    /// | It has nodes, or you gave a near-null space | `EnergyMinimising` |
    /// | In a third of the rows, the entries of the diagonal's sign add up to a tenth of the others, as with stretched elements | `EnergyMinimising` |
    /// | Any other | `SmoothedAggregation` |
    #[default]
    Auto,
    /// Groups of neighbours, whose coarse functions overlap after a Jacobi step. It suits diffusion.
    SmoothedAggregation,
    /// The same groups without that step. It is quicker to build and smaller, and needs [`Cycle::K`] to converge well.
    PlainAggregation,
    /// The same groups, with the coarse functions of least energy that add up to the near-null space. It takes longer to
    /// build, and suits solids and stretched elements. The matrix must be Hermitian.
    EnergyMinimising,
    /// Pairs of pairs of the most strongly coupled rows. Its coarse matrices are the sparsest, and it needs [`Cycle::K`].
    Pairwise,
    /// An independent set of the rows (PMIS), with interpolation from up to four of them within two steps.
    Classical,
    /// The same, with a restriction that follows the flow, as an approximation of the ideal one (AIR). It suits convection.
    /// The restriction reaches three steps against the flow. Like `Classical`, it takes no block or near-null space.
    IdealRestriction,
}

impl Coarsening {
    /// A fixed name for scripts, such as `"energy-minimising"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::SmoothedAggregation => "smoothed-aggregation",
            Self::PlainAggregation => "plain-aggregation",
            Self::EnergyMinimising => "energy-minimising",
            Self::Pairwise => "pairwise",
            Self::Classical => "classical",
            Self::IdealRestriction => "ideal-restriction",
        }
    }

    /// Whether it can keep nodes together and represent a near-null space.
    pub(super) fn takes_nodes(self) -> bool {
        !matches!(self, Self::Classical | Self::IdealRestriction)
    }
}

/// How often a cycle visits the coarse levels.
///
/// W and K cycles visit a level twice only if it has at most a third of the rows of the one above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cycle {
    /// Once.
    #[default]
    V,
    /// Twice for each visit of the level above.
    W,
    /// Twice, as two steps of a Krylov method. The cycle is then not linear, so it needs a flexible solver.
    K,
}

/// One level of a hierarchy of the caller's own, for [`AmgOptions::levels`].
///
/// ```
/// use lanework::solve::{Amg, AmgOptions, CoarseLevel};
/// use lanework::{io::Triplets, sparse::Csr, sparse::Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(2)?)?;
/// // One coarse unknown for each line of the grid
/// let lines = Csr::new(&gpu, &Triplets::from_entries(4, 2, (0..4).map(|point| (point, point / 2, 1.0)))?)?;
/// let amg = Amg::with(&a, AmgOptions::new().levels([CoarseLevel::new(lines)]))?;
/// assert_eq!(amg.sizes(), [(4, 12), (2, 4)]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CoarseLevel<T: Scalar> {
    pub(super) prolongation: Arc<Csr<T>>,
    pub(super) restriction: Option<Arc<Csr<T>>>,
    pub(super) matrix: Option<Arc<Csr<T>>>,
}

impl<T: Scalar> CoarseLevel<T> {
    /// The level whose vectors this matrix, P, takes to the level above.
    pub fn new(prolongation: Csr<T>) -> Self {
        Self { prolongation: Arc::new(prolongation), restriction: None, matrix: None }
    }

    /// Sets R, which brings residuals down from the level above. The default is Pᴴ.
    pub fn restriction(mut self, restriction: Csr<T>) -> Self {
        self.restriction = Some(Arc::new(restriction));
        self
    }

    /// Sets the level's matrix, which updates then leave alone. The default is R A P, for the A of the level above.
    pub fn matrix(mut self, matrix: Csr<T>) -> Self {
        self.matrix = Some(Arc::new(matrix));
        self
    }

    /// Fails unless it fits under a level with `rows` rows. Returns its own rows.
    fn check(&self, depth: usize, rows: usize) -> Result<usize> {
        let coarse = self.prolongation.columns();
        let parts = [
            ("prolongation", Some(&self.prolongation), (rows, coarse)),
            ("restriction", self.restriction.as_ref(), (coarse, rows)),
            ("matrix", self.matrix.as_ref(), (coarse, coarse)),
        ];
        for (name, matrix, wanted) in parts {
            if let Some(shape) = matrix.map(|it| (it.rows(), it.columns())).filter(|shape| *shape != wanted) {
                return Err(Error::shape(format!(
                    "the {name} of coarse level {depth} is {} x {}, but must be {} x {}",
                    shape.0, shape.1, wanted.0, wanted.1
                )));
            }
        }
        Ok(coarse)
    }
}

/// The options of [`Amg::with`](super::Amg::with).
#[derive(Clone, Debug)]
#[must_use]
pub struct AmgOptions<'a, T: Scalar> {
    pub(super) coarsening: Coarsening,
    pub(super) cycle: Option<Cycle>,
    pub(super) threshold: f64,
    pub(super) sweeps: Option<usize>,
    pub(super) coarsest_rows: usize,
    pub(super) block: Option<usize>,
    pub(super) near_null_space: Option<View<'a, T>>,
    pub(super) null_space: Option<&'a NullSpace<T>>,
    pub(super) levels: Option<Vec<CoarseLevel<T>>>,
    pub(super) watcher: Watcher<SetupProgress>,
}

impl<T: Scalar> Default for AmgOptions<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, T: Scalar> AmgOptions<'a, T> {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            coarsening: Coarsening::Auto,
            cycle: None,
            threshold: THRESHOLD,
            sweeps: None,
            coarsest_rows: 400,
            block: None,
            near_null_space: None,
            null_space: None,
            levels: None,
            watcher: Watcher::default(),
        }
    }

    /// Sets how coarse levels are made.
    pub fn coarsening(mut self, coarsening: Coarsening) -> Self {
        self.coarsening = coarsening;
        self
    }

    /// Sets the cycle. The default is a V cycle that visits some small levels twice, where that is cheap.
    ///
    /// With energy minimisation, those are the levels with at most an eighth of the rows of the one above. Otherwise it is the
    /// first level for which that costs under an eighth of the finest level's time, so only a problem with tens of millions of
    /// entries has one.
    pub fn cycle(mut self, cycle: Cycle) -> Self {
        self.cycle = Some(cycle);
        self
    }

    /// Sets the part of its row's strongest coupling, from 0 to 1, that an entry needs for coarsening to follow it.
    /// The default is 0.25.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.threshold = threshold;
        self
    }

    /// Sets the smoother's steps before and after each coarse correction, from 1 to 16. The default is 2, or 3 with
    /// energy minimisation.
    pub fn sweeps(mut self, sweeps: usize) -> Self {
        self.sweeps = Some(sweeps);
        self
    }

    /// Ends coarsening at this many rows, at most 2,048. The default is 400.
    ///
    /// Coarsening also ends at a level that would keep over 80% of its rows. A last level of up to 2,048 rows is inverted
    /// densely, and a larger one is only smoothed.
    pub fn coarsest_rows(mut self, rows: usize) -> Self {
        self.coarsest_rows = rows;
        self
    }

    /// Says that each node of the mesh has this many consecutive unknowns, up to 32, which aggregation keeps together.
    /// By default, nodes of up to 8 are noticed in the matrix.
    pub fn block(mut self, unknowns: usize) -> Self {
        self.block = Some(unknowns);
        self
    }

    /// Sets up to 32 vectors, one after another, that the matrix nearly annihilates and that aggregation must
    /// represent, such as the [`rigid_motions`](super::rigid_motions) of an elastic body.
    /// The default is a constant for each unknown of a node.
    pub fn near_null_space(mut self, vectors: impl Into<View<'a, T>>) -> Self {
        self.near_null_space = Some(vectors.into());
        self
    }

    /// Declares the matrix's null space, which the coarsest level then leaves out. Give it to the solver too.
    ///
    /// That level's diagonal is always raised by 64 rounding units, so a consistent singular system usually solves without this.
    pub fn null_space(mut self, null_space: &'a NullSpace<T>) -> Self {
        self.null_space = Some(null_space);
        self
    }

    /// Sets up to 32 coarse levels, from the finest, in place of coarsening.
    pub fn levels(mut self, levels: impl IntoIterator<Item = CoarseLevel<T>>) -> Self {
        self.levels = Some(levels.into_iter().collect());
        self
    }

    /// Sets a function that is called before each level is built, also in an update. `Break` gives
    /// [`Error::Cancelled`].
    pub fn on_progress(mut self, callback: impl Fn(SetupProgress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.watcher = Watcher::new(callback);
        self
    }

    /// Whether the caller has said more of the problem than its matrix does.
    pub(super) fn is_described(&self) -> bool {
        self.block.is_some_and(|unknowns| unknowns > 1) || self.near_null_space.is_some()
    }

    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        let Self { coarsening, threshold, coarsest_rows, .. } = *self;
        let (sweeps, block) = (self.sweeps.unwrap_or(SWEEPS), self.block.unwrap_or(1));
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::invalid(format!("multigrid's threshold is {threshold}, but must be from 0 to 1")));
        }
        if sweeps == 0 {
            return Err(Error::invalid("multigrid needs at least 1 sweep"));
        }
        check_limit("the sweeps of multigrid", sweeps as u64, 16)?;
        check_limit("the rows of multigrid's coarsest level", coarsest_rows as u64, MOST_DENSE_ROWS as u64)?;
        check_limit("the unknowns of a node", block as u64, MOST_UNKNOWNS as u64)?;
        if block == 0 || !rows.is_multiple_of(block) {
            return Err(Error::shape(format!("{rows} rows are not a whole number of nodes with {block} unknowns")));
        }
        if !coarsening.takes_nodes() && self.is_described() {
            let name = coarsening.name();
            return Err(Error::invalid(format!(
                "{name} coarsening takes no blocks or near-null space; use aggregation"
            )));
        }
        if let Some(len) = self.near_null_space.map(|vectors| vectors.len()) {
            if !len.is_multiple_of(rows) || (len == 0 && rows > 0) {
                let message = format!("the near-null space has {len} elements, which are not whole vectors of {rows}");
                return Err(Error::shape(message));
            }
            check_limit("the vectors of a near-null space", (len / rows.max(1)) as u64, MOST_UNKNOWNS as u64)?;
        }
        if let Some(null_space) = self.null_space {
            crate::error::check_length("a vector of the null space", null_space.rows(), rows)?;
        }
        let levels = self.levels.as_deref().unwrap_or_default();
        check_limit("the coarse levels of multigrid", levels.len() as u64, 32)?;
        levels.iter().enumerate().try_fold(rows, |rows, (index, level)| level.check(index + 1, rows)).map(drop)
    }
}
