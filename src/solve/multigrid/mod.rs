//! Algebraic multigrid.

mod character;
mod coarsener;
mod coarsest;
mod couplings;
mod cycle;
mod energy;
mod hierarchy;
mod interpolation;
mod motions;
mod nodes;
mod options;
mod pairs;
mod plan;
mod quotient;
mod rank_block;
mod roots;
mod smoother;
mod tentative;

pub(crate) use character::Character;
pub(crate) use coarsener::POOREST_COARSENING;
use hierarchy::Hierarchy;
pub use motions::rigid_motions;
pub use options::{AmgOptions, CoarseLevel, Coarsening, Cycle};
use plan::Plan;
pub(crate) use rank_block::CoarsenedBlock;
pub(crate) use smoother::Smoother;

use super::Preconditioner;
use super::precond::square_operator;
use crate::ahead::Compiling;
use crate::gpu::Kernel;
use crate::sparse::{Csr, Origin};
use crate::{Recorder, Result, Scalar, View, ViewMut};

pub(crate) static KERNELS: &[&Kernel] = &[
    &character::VOTE,
    &coarsest::FILL,
    &couplings::STRENGTH,
    &couplings::SURVEY,
    &energy::CONSTRAIN,
    &interpolation::BLEND,
    &nodes::WEIGH,
    &pairs::PAIR,
    &quotient::QUOTIENT,
    &roots::JOIN,
    &roots::SEED,
    &roots::SPREAD,
    &smoother::RELAX,
];

/// Algebraic multigrid, whose iterations barely grow with the size of an elliptic problem. Applying it is one cycle.
///
/// It is built on the device, and holds its own copy of the matrix. For a Hermitian definite matrix, a V or W cycle is
/// Hermitian and definite too, so it suits [`Cg`](super::Cg). The smoother is a Chebyshev polynomial, or damped
/// Jacobi for an unsymmetric matrix.
///
/// The same matrix always gives the same levels. An [update](Preconditioner::update) keeps the aggregates or the coarse
/// points, and computes everything else again.
///
/// ```
/// use lanework::solve::{Amg, Cg};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(40)?)?;
/// let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()])?, gpu.zeros(a.rows())?);
/// let report = Cg::new(&a).precondition(&Amg::new(&a)?).solve(&b, &mut x)?;
/// assert!(report.iterations < 20);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Amg<T: Scalar> {
    origin: Origin,
    plan: Plan<T>,
    hierarchy: Hierarchy<T>,
}

/// How an [`Amg`] was built.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AmgReport {
    /// How the levels were made. It is never [`Coarsening::Auto`].
    pub coarsening: Coarsening,
    /// The unknowns of a node, as given or as noticed.
    pub block: usize,
    /// The rows and the entries of each level's matrix, from the finest.
    pub sizes: Vec<(usize, usize)>,
}

impl<T: Scalar> Amg<T> {
    /// Builds the levels in the way that suits the matrix, and waits for that.
    /// A zero or missing diagonal entry is [`Error::ZeroDiagonal`](crate::Error::ZeroDiagonal).
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, AmgOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: AmgOptions<'_, T>) -> Result<Self> {
        matrix.pattern.check_square("multigrid")?;
        options.check(matrix.rows())?;
        let _compiling = Compiling::start::<T>(matrix.gpu(), &super::ahead::MULTIGRID);
        let character = checked_character(matrix)?;
        let mut plan = Plan::new(matrix, options, character)?;
        let hierarchy = plan.build(matrix, character.is_symmetric)?;
        Ok(Self { origin: Origin::of(&matrix.pattern), plan, hierarchy })
    }

    /// The rows and the entries of each level's matrix, from the finest.
    pub fn sizes(&self) -> Vec<(usize, usize)> {
        self.hierarchy.sizes()
    }

    /// What was chosen, and what came of it.
    pub fn report(&self) -> AmgReport {
        AmgReport { coarsening: self.plan.coarsening, block: self.plan.block, sizes: self.sizes() }
    }

    fn size(&self) -> usize {
        self.hierarchy.rows(0)
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.hierarchy.cycle(rec, 0, x, y)
    }
}

impl<T: Scalar> Preconditioner<T> for Amg<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.hierarchy = self.plan.build(matrix, checked_character(matrix)?.is_symmetric)?;
        Ok(())
    }
}

square_operator!(Amg);

fn checked_character<T: Scalar>(matrix: &Csr<T>) -> Result<Character> {
    matrix.check_finite()?;
    matrix.inverse_diagonal()?;
    Character::of(matrix)
}
