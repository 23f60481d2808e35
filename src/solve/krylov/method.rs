//! The iterative methods, and their settings.

use std::ops::RangeInclusive;

use super::engine::{Engine, Steps};
use super::system::System;
use super::{bicgstab, cg, chebyshev, cr, flexible_cg, gmres, idr, lsqr, minres, qmrcgstab};
use crate::{Error, Recorder, Result, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Cg,
    FlexibleCg,
    Cr,
    Minres,
    BiCgStab,
    QmrCgStab,
    Gmres,
    Fgmres,
    Idr,
    Chebyshev,
    FixedPoint,
    Lsqr,
}

/// An iterative method with its settings, for a [`Solver`](super::Solver). A method ignores the settings of others.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Method {
    kind: Kind,
    name: &'static str,
    degree: usize,
    restart: usize,
    shadows: usize,
    bounds: Option<(f64, f64)>,
    relaxation: f64,
}

macro_rules! methods {
    ($($constant:ident: $kind:ident, $name:literal;)*) => {
        $(
            #[doc = concat!("The method of [`", stringify!($kind), "`](super::", stringify!($kind), "), named `", $name, "`.")]
            pub const $constant: Self =
                Self { kind: Kind::$kind, name: $name, degree: 2, restart: 30, shadows: 4, bounds: None, relaxation: 1.0 };
        )*

        /// Every method, with its default settings.
        pub const ALL: &[Self] = &[$(Self::$constant),*];
    };
}

impl Method {
    methods! {
        CG: Cg, "cg";
        FLEXIBLE_CG: FlexibleCg, "fcg";
        CR: Cr, "cr";
        MINRES: Minres, "minres";
        BICGSTAB: BiCgStab, "bicgstab";
        QMRCGSTAB: QmrCgStab, "qmrcgstab";
        GMRES: Gmres, "gmres";
        FGMRES: Fgmres, "fgmres";
        IDR: Idr, "idr";
        CHEBYSHEV: Chebyshev, "chebyshev";
        FIXED_POINT: FixedPoint, "fixed-point";
        LSQR: Lsqr, "lsqr";
    }

    /// A fixed name for scripts, such as `"cg"`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Sets the l of BiCGStab(l), from 1 to 8. The default is 2. With 1 it is plain BiCGStab, which stalls where
    /// eigenvalues are nearly imaginary.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// Sets the iterations after which GMRES and FGMRES restart, from 1 to 1,024. The default is 30.
    pub fn restart(self, restart: usize) -> Self {
        Self { restart, ..self }
    }

    /// Sets the s of IDR(s), from 1 to 8. The default is 4.
    pub fn shadows(self, shadows: usize) -> Self {
        Self { shadows, ..self }
    }

    /// Gives Chebyshev iteration the least and the greatest eigenvalue of the preconditioned matrix, which have one
    /// sign. By default each solve estimates them.
    pub fn bounds(self, bounds: RangeInclusive<f64>) -> Self {
        Self { bounds: Some(bounds.into_inner()), ..self }
    }

    /// Sets the ω of the fixed-point iteration x ← x + ω M (b − A x). The default is 1.
    pub fn relaxation(self, relaxation: f64) -> Self {
        Self { relaxation, ..self }
    }

    /// Whether they are the same but for their settings.
    pub(in crate::solve) fn is(self, other: Self) -> bool {
        self.kind == other.kind
    }

    /// Whether it is only for a Hermitian matrix, which is a symmetric one if it is real.
    pub fn needs_hermitian(self) -> bool {
        matches!(self.kind, Kind::Cg | Kind::FlexibleCg | Kind::Cr | Kind::Minres | Kind::Chebyshev)
    }

    /// Whether the caller has chosen its steps for the matrix as it is.
    pub(super) fn has_set_steps(self) -> bool {
        self.kind == Kind::FixedPoint || (self.kind == Kind::Chebyshev && self.bounds.is_some())
    }

    /// Checks the settings, and the system's shapes.
    pub(in crate::solve) fn check<T: Scalar>(self, system: System<'_, T>) -> Result<()> {
        if self.kind == Kind::Lsqr && system.adjoint.is_none() {
            return Err(Error::invalid("lsqr needs the matrix's adjoint; start from `Lsqr::new`"));
        }
        self.check_settings().and_then(|()| system.check(self.name))
    }

    /// Checks the settings, and that a matrix of this shape is square.
    pub(in crate::solve) fn check_square(self, rows: usize, columns: usize) -> Result<()> {
        self.check_settings().and_then(|()| crate::operator::check_square(self.name, rows, columns))
    }

    pub(in crate::solve) fn check_settings(self) -> Result<()> {
        let counts = [
            ("BiCGStab's degree", self.degree, bicgstab::LARGEST_DEGREE),
            ("GMRES's restart", self.restart, gmres::LONGEST_CYCLE),
            ("IDR's number of shadows", self.shadows, idr::MOST_SHADOWS),
        ];
        let is_interval =
            |&(low, high): &(f64, f64)| low <= high && (low > 0.0 || high < 0.0) && (high - low).is_finite();
        let fault =
            if let Some((what, count, most)) = counts.iter().find(|(_, count, most)| !(1..=*most).contains(count)) {
                format!("{what} is {count}, but it must be from 1 to {most}")
            } else if let Some((low, high)) = self.bounds.filter(|bounds| !is_interval(bounds)) {
                format!("Chebyshev's bounds are {low} and {high}, but they must be finite, in order and of one sign")
            } else if !self.relaxation.is_normal() {
                format!("the relaxation is {}, but it must be finite and not zero", self.relaxation)
            } else {
                return Ok(());
            };
        Err(Error::invalid(fault))
    }

    /// Makes the work vectors. Chebyshev iteration and LSQR wait for their estimates.
    pub(super) async fn engine<'a, T: Scalar>(
        self,
        rec: &mut Recorder<'_>,
        system: System<'a, T>,
        tolerance: f64,
    ) -> Result<Engine<'a, T>> {
        let steps: Box<dyn Steps<T>> = match self.kind {
            Kind::Cg => Box::new(cg::Workspace::new(rec, system)?),
            Kind::FlexibleCg => Box::new(flexible_cg::Workspace::new(rec, system)?),
            Kind::Cr => Box::new(cr::Workspace::new(rec, system)?),
            Kind::Minres => Box::new(minres::Workspace::new(rec, system)?),
            Kind::BiCgStab => Box::new(bicgstab::Workspace::new(rec, system, self.degree)?),
            Kind::QmrCgStab => Box::new(qmrcgstab::Workspace::new(rec, system)?),
            Kind::Gmres => Box::new(gmres::Workspace::new(rec, system, self.restart, false)?),
            Kind::Fgmres => Box::new(gmres::Workspace::new(rec, system, self.restart, true)?),
            Kind::Idr => Box::new(idr::Workspace::new(rec, system, self.shadows)?),
            Kind::Chebyshev => Box::new(chebyshev::Workspace::new(rec, system, self.bounds).await?),
            // Chebyshev iteration for a single eigenvalue takes the same step every time.
            Kind::FixedPoint => {
                Box::new(chebyshev::Workspace::new(rec, system, Some([self.relaxation.recip(); 2].into())).await?)
            }
            Kind::Lsqr => Box::new(lsqr::Workspace::new(rec, system, tolerance).await?),
        };
        Engine::new(rec.gpu(), system, steps)
    }
}
