//! The preconditioners that can be chosen by name.

use std::str::FromStr;

use super::built::{Built, SendableOperator};
use super::dense::DenseFactors;
use super::saddle_point::SaddlePoint;
use crate::dense::{Inverse, Lu, Qr};
use crate::solve::{
    Amg, AmgOptions, BlockJacobi, Coarsening, Cycle, Direct, DirectOptions, Fsai, GaussSeidel, GaussSeidelOptions, Ic,
    IcOptions, Ilu, IluOptions, Jacobi, Polynomial, PolynomialOptions, Schwarz, SchwarzOptions, Spai, Spike,
    SpikeOptions, Sweep,
};
use crate::sparse::Csr;
use crate::{Error, Operator, Result, Scalar};

macro_rules! preconditionings {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A preconditioner with fixed settings, for [`Settings`](crate::solve::Settings) or for choosing one at run time.
        /// It parses from its name.
        ///
        /// For least squares each is built from AᴴA, so the squares of the entries must be in range. The exception is `qr`
        /// for up to 256 columns, which factors A itself and keeps the least norm at any rank. For `lu`, `qr` and `inverse`
        /// of a square matrix, its n² numbers must fit in a binding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Preconditioning {
            $($(#[$doc])* $variant,)*
        }

        impl Preconditioning {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// A fixed name for scripts, such as `"ilu0"`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

preconditionings! {
    /// The identity.
    None = "none",
    /// [`Jacobi`].
    Jacobi = "jacobi",
    /// [`BlockJacobi`] with blocks of 8 rows.
    BlockJacobi = "block-jacobi",
    /// A forward sweep of [`GaussSeidel`].
    GaussSeidel = "gs",
    /// A forward and a backward one.
    SymmetricGaussSeidel = "sgs",
    /// The same with a relaxation of 1.2.
    Ssor = "ssor",
    /// [`Ilu`] with no fill.
    Ilu0 = "ilu0",
    /// With one level of fill.
    Ilu1 = "ilu1",
    /// With two.
    Ilu2 = "ilu2",
    /// With a threshold of 1e-4, and up to 50 entries on each side of the diagonal.
    Ilut = "ilut",
    /// [`MultiElimination`](crate::solve::MultiElimination).
    Ilum = "ilum",
    /// [`Ic`]. If that breaks down, with the least shift among 1/256, 1/64 and so on up to 4 that cures it.
    Ic0 = "ic0",
    /// [`Fsai`].
    Fsai = "fsai",
    /// [`Spai`].
    Spai = "spai",
    /// Chebyshev's [`Polynomial`] of degree 4.
    Chebyshev = "chebyshev",
    /// The Neumann series of degree 2.
    Neumann = "neumann",
    /// Additive [`Schwarz`].
    Schwarz = "schwarz",
    /// Restricted Schwarz.
    RestrictedSchwarz = "ras",
    /// Diagonal [`Blocks::saddle_point`](crate::solve::Blocks::saddle_point), split at the first zero on the diagonal, with multigrid for each field.
    SaddlePoint = "saddle-point",
    /// [`Amg`], with the coarsening that suits the matrix.
    Amg = "amg",
    /// Multigrid by classical coarsening.
    ClassicalAmg = "amg-classical",
    /// Multigrid by pairwise aggregation, with K cycles. It is not linear, so it is for a flexible method.
    PairwiseAmg = "amg-pairwise",
    /// The sparse factors of [`Direct`].
    Direct = "direct",
    /// [`Spike`].
    Spike = "spike",
    /// The dense [`Lu`] factors.
    Lu = "lu",
    /// The dense [`Qr`] factors. For least squares with up to 256 columns, those of the matrix itself.
    Qr = "qr",
    /// The dense [`Inverse`].
    Inverse = "inverse",
}

impl FromStr for Preconditioning {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::find_by_name("preconditioner", name, Self::ALL.iter().copied(), Self::name)
    }
}

impl Preconditioning {
    /// Builds it for a square matrix, and waits for that.
    ///
    /// ```
    /// use lanework::solve::{Cg, Preconditioning};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = lanework::sparse::Csr::<f32>::identity(&gpu, 2)?;
    /// let named = "jacobi".parse::<Preconditioning>()?;
    /// let (b, mut x) = (gpu.upload(&[1.0, 2.0])?, gpu.zeros(2)?);
    /// assert_eq!(Cg::new(&a).precondition(&named.build(&a)?).solve(&b, &mut x)?.iterations, 1);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn build<T: Scalar>(self, matrix: &Csr<T>) -> Result<Box<dyn Operator<T>>> {
        Ok(self.build_with(matrix, AmgOptions::new(), &DirectOptions::new())?)
    }

    /// The same with the options, such as a progress callback, that multigrid or the direct solver would take.
    pub fn build_with<T: Scalar>(
        self,
        matrix: &Csr<T>,
        multigrid: AmgOptions<'_, T>,
        direct: &DirectOptions,
    ) -> Result<Box<dyn SendableOperator<T>>> {
        self.build_around(matrix, multigrid, (direct, &SpikeOptions::new())).map(Built::into_operator)
    }

    pub(super) fn build_around<T: Scalar>(
        self,
        a: &Csr<T>,
        multigrid: AmgOptions<'_, T>,
        (direct, spike): (&DirectOptions, &SpikeOptions),
    ) -> Result<Built<T>> {
        crate::solve::krylov::System::new(a).check(self.name())?;
        let (rows, sweeps, ilu) = (a.rows(), GaussSeidelOptions::new(), IluOptions::new());
        let levels = |options| Ok(Built::Multigrid(Box::new(Amg::with(a, options)?)));
        match self {
            Self::None => Built::fixed(Csr::identity(a.gpu(), rows)),
            Self::Jacobi => Built::updatable(Jacobi::new(a)),
            Self::BlockJacobi => Built::updatable(BlockJacobi::new(a, 8)),
            Self::GaussSeidel => Built::updatable(GaussSeidel::with(a, sweeps.sweep(Sweep::Forward))),
            Self::SymmetricGaussSeidel => Built::updatable(GaussSeidel::new(a)),
            Self::Ssor => Built::updatable(GaussSeidel::with(a, sweeps.relaxation(1.2))),
            Self::Ilu0 => Built::updatable(Ilu::new(a)),
            Self::Ilu1 => Built::updatable(Ilu::with(a, ilu.fill(1))),
            Self::Ilu2 => Built::updatable(Ilu::with(a, ilu.fill(2))),
            Self::Ilut => Built::updatable(Ilu::with(a, ilu.threshold(1e-4, 50))),
            Self::Ilum => Built::updatable(crate::solve::MultiElimination::new(a)),
            Self::Ic0 => Built::updatable(shifted_if_need_be(a)),
            Self::Fsai => Built::updatable(Fsai::new(a)),
            Self::Spai => Built::updatable(Spai::new(a)),
            Self::Chebyshev => Built::updatable(Polynomial::new(a)),
            Self::Neumann => Built::updatable(Polynomial::with(a, PolynomialOptions::neumann(2))),
            Self::Schwarz => Built::updatable(Schwarz::new(a)),
            Self::RestrictedSchwarz => {
                Built::updatable(Schwarz::with(a, SchwarzOptions::new().restricted(true), Ilu::new))
            }
            Self::SaddlePoint => Built::fixed(SaddlePoint::new(a)),
            Self::Amg => levels(multigrid),
            Self::ClassicalAmg => levels(multigrid.coarsening(Coarsening::Classical)),
            Self::PairwiseAmg => levels(multigrid.coarsening(Coarsening::Pairwise).cycle(Cycle::K)),
            Self::Direct => Ok(Built::Direct(Box::new(Direct::with(a, direct.clone().exact())?))),
            Self::Spike => Ok(Built::Spike(Box::new(Spike::with(a.gpu(), &a.to_triplets()?, spike.clone())?))),
            Self::Lu => Built::fixed(DenseFactors::new(a, |entries| Lu::new(rows, entries))),
            Self::Qr => Built::fixed(DenseFactors::new(a, |entries| Qr::new(rows, rows, entries))),
            Self::Inverse => Built::fixed(DenseFactors::new(a, |entries| Inverse::new(rows, entries))),
        }
    }

    /// Whether it makes use of a [`block`](field@crate::solve::Settings::block) and of a near-null space.
    pub fn takes_nodes(self) -> bool {
        matches!(self, Self::Amg | Self::PairwiseAmg)
    }

    /// A factorisation leaves nothing to deflate, and the identity is not of the size of the matrix's inverse.
    pub(in crate::solve) fn can_be_deflated(self) -> bool {
        self != Self::None && !self.is_factorisation()
    }

    /// Whether it is the inverse, but for rounding and what SPIKE may drop.
    pub(super) fn is_factorisation(self) -> bool {
        matches!(self, Self::Direct | Self::Spike | Self::Lu | Self::Qr | Self::Inverse)
    }

    /// Whether an update keeps an order, a pattern or aggregates that the first values decided.
    pub(super) fn chooses_by_values(self) -> bool {
        matches!(self, Self::Ilut | Self::Amg | Self::ClassicalAmg | Self::PairwiseAmg | Self::Direct | Self::Spike)
    }

    /// Whether it is Hermitian if the matrix is.
    pub(super) fn keeps_symmetry(self) -> bool {
        !matches!(self, Self::GaussSeidel | Self::Ilut | Self::Spai | Self::RestrictedSchwarz)
    }
}

/// IC(0) can break down on a definite matrix, but not once the diagonal dominates (Manteuffel, 1980).
fn shifted_if_need_be<T: Scalar>(matrix: &Csr<T>) -> Result<Ic<T>> {
    let mut outcome = Ic::new(matrix);
    for power in -4..=1 {
        // The first pivot is the diagonal's own entry, whose sign no shift changes.
        if matches!(outcome, Err(Error::ZeroPivot { row: 1.. })) {
            outcome = Ic::with(matrix, IcOptions::new().shift(4f64.powi(power)));
        }
    }
    outcome
}
