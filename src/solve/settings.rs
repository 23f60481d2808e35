//! How a linear system is to be solved, as plain data.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::krylov::{Stopping, check_tolerance, default_tolerance};
use super::{Algorithm, DirectOptions, Method, Preconditioning, SpikeOptions};
use crate::sparse::Storage;
use crate::{Error, Result, Scalar};

/// How a [`LinearSystem`](super::LinearSystem) is solved. Whatever is left at its default is chosen from the matrix.
///
/// Set the fields, or chain the methods of the same names. The names of methods, preconditioners, precisions and
/// [formats](crate::sparse::Format) parse from strings.
///
/// ```
/// use lanework::solve::{Method, Preconditioning, Settings};
///
/// let chained = Settings::new().method(Method::GMRES.restart(50)).preconditioner(Preconditioning::Ilu0);
/// chained.check()?;
///
/// let mut parsed = Settings::new();
/// parsed.method = "cg".parse()?;
/// parsed.preconditioner = Some("amg".parse()?);
/// parsed.restart = Some(50);
/// assert_eq!(parsed.check().unwrap_err().to_string(), "restart is a setting of gmres and fgmres, but the method is cg");
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Settings {
    /// The iterative method or the factorisation.
    pub method: Algorithm,
    /// The preconditioner. A factorisation takes none. To iterate without one, give [`Preconditioning::None`].
    pub preconditioner: Option<Preconditioning>,
    /// The number of subdomains of consecutive rows by which the preconditioner is [deflated](super::Deflated). That is
    /// Jacobi unless another is named, and cannot be `none` or a factorisation.
    pub deflation: Option<usize>,
    /// Whether corrections are found in single precision.
    pub precision: Precision,
    /// The true ‖b − Ax‖ / ‖b‖ to reach, which must also hold with the rows scaled alike. The default is 1e-8, or 1e-5 in
    /// single precision, or else [as low as rounding allows](super::Report::limited_by_rounding).
    pub tolerance: Option<f64>,
    /// A solve has also converged once ‖b − Ax‖ is at most this, in the units of b and with no scaling. The default is 0.
    pub absolute_tolerance: f64,
    /// The limit for each right-hand side, over all its attempts. By default each attempt has ten iterations for each
    /// row and at least 1,000, or 500 with SPIKE.
    pub max_iterations: Option<usize>,
    /// How the iterations' copy of the matrix is stored. If that rounds the values, the rounded system is solved.
    pub storage: Storage,
    /// The consecutive unknowns of each node of a mesh, which multigrid on one device [keeps together](super::AmgOptions::block).
    /// By default it looks for them in the matrix.
    pub block: Option<usize>,
    /// Replaces the [`degree`](Method::degree) of `bicgstab`, or of the BiCGStab that `spike` runs.
    pub degree: Option<usize>,
    /// Replaces the [`restart`](Method::restart) of `gmres` or `fgmres`.
    pub restart: Option<usize>,
    /// Replaces the [`shadows`](Method::shadows) of `idr`.
    pub shadows: Option<usize>,
    /// Replaces the [`bounds`](Method::bounds) of `chebyshev`.
    pub bounds: Option<RangeInclusive<f64>>,
    /// Replaces the [`relaxation`](Method::relaxation) of `fixed-point`.
    pub relaxation: Option<f64>,
    /// The options of the direct solver, whether it is named or chosen. They have its progress callback.
    pub direct: DirectOptions,
    /// The options of SPIKE, whether it is named or fallen back on.
    pub spike: SpikeOptions,
}

/// The precision in which corrections are found. Residuals always have that of the matrix. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// `Full`, but on a device without native `f64`, `Mixed` is tried first unless the method or the preconditioner is fixed.
    #[default]
    Auto,
    /// That of the matrix.
    Full,
    /// Single, as in [`DefectCorrection`](super::DefectCorrection). Least squares cannot be solved so.
    Mixed,
}

impl Precision {
    /// Every one.
    pub const ALL: &[Self] = &[Self::Auto, Self::Full, Self::Mixed];

    /// A fixed name for scripts: `"auto"`, `"full"` or `"mixed"`.
    pub fn name(self) -> &'static str {
        ["auto", "full", "mixed"][self as usize]
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::find_by_name("precision", name, Self::ALL.iter().copied(), Self::name)
    }
}

impl Settings {
    /// The defaults, which leave every choice open.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the [`method`](field@Self::method), from an [`Algorithm`] or a [`Method`].
    pub fn method(self, method: impl Into<Algorithm>) -> Self {
        Self { method: method.into(), ..self }
    }

    /// Sets the [`preconditioner`](field@Self::preconditioner).
    pub fn preconditioner(self, preconditioner: Preconditioning) -> Self {
        Self { preconditioner: Some(preconditioner), ..self }
    }

    /// Sets the subdomains of [`deflation`](field@Self::deflation).
    pub fn deflation(self, subdomains: usize) -> Self {
        Self { deflation: Some(subdomains), ..self }
    }

    /// Sets the [`precision`](field@Self::precision).
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Sets the relative [`tolerance`](field@Self::tolerance).
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Sets the [`absolute_tolerance`](field@Self::absolute_tolerance).
    pub fn absolute_tolerance(self, absolute_tolerance: f64) -> Self {
        Self { absolute_tolerance, ..self }
    }

    /// Sets [`max_iterations`](field@Self::max_iterations).
    pub fn max_iterations(self, limit: usize) -> Self {
        Self { max_iterations: Some(limit), ..self }
    }

    /// Sets the [`storage`](field@Self::storage), from a [`Storage`] or a bare format.
    pub fn storage(self, storage: impl Into<Storage>) -> Self {
        Self { storage: storage.into(), ..self }
    }

    /// Sets the [`block`](field@Self::block).
    pub fn block(self, unknowns: usize) -> Self {
        Self { block: Some(unknowns), ..self }
    }

    /// Sets the options of [`direct`](field@Self::direct).
    pub fn direct(self, direct: DirectOptions) -> Self {
        Self { direct, ..self }
    }

    /// Sets the options of [`spike`](field@Self::spike).
    pub fn spike(self, spike: SpikeOptions) -> Self {
        Self { spike, ..self }
    }

    /// The relative tolerance for numbers of type `T`: the one that was set, or else the default.
    pub fn tolerance_for<T: Scalar>(&self) -> f64 {
        self.tolerance.unwrap_or(default_tolerance::<T>())
    }

    /// Fails if a value is out of range, or if the method would ignore a setting.
    ///
    /// Making a system checks this too. Call it to refuse bad settings before a long file is read.
    pub fn check(&self) -> Result<()> {
        let name = self.method.name();
        if self.method.factors().is_some() && self.preconditioner.is_some() {
            return Err(Error::invalid(format!("the method {name} is its own preconditioner; don't name another")));
        }
        if let Some(unfit) = self.fixed_preconditioner().filter(|it| self.deflation.is_some() && !it.can_be_deflated())
        {
            let name = unfit.name();
            return Err(Error::invalid(format!(
                "deflation needs a preconditioner such as jacobi or ic0, and not {name}"
            )));
        }
        let owners: [(_, _, &[Algorithm]); 5] = [
            ("degree", self.degree.is_some(), &[Method::BICGSTAB.into(), Algorithm::Spike]),
            ("restart", self.restart.is_some(), &[Method::GMRES.into(), Method::FGMRES.into()]),
            ("shadows", self.shadows.is_some(), &[Method::IDR.into()]),
            ("bounds", self.bounds.is_some(), &[Method::CHEBYSHEV.into()]),
            ("relaxation", self.relaxation.is_some(), &[Method::FIXED_POINT.into()]),
        ];
        for (setting, is_given, methods) in owners {
            let names = Vec::from_iter(methods.iter().map(|method| method.name()));
            if is_given && !names.contains(&name) {
                let names = names.join(" and ");
                return Err(Error::invalid(format!("{setting} is a setting of {names}, but the method is {name}")));
            }
        }
        check_tolerance("the tolerance", self.tolerance.unwrap_or(0.0))?;
        if self.block.is_some() {
            self.check_takes_nodes("block")?;
        }
        check_tolerance("the absolute tolerance", self.absolute_tolerance)?;
        if let Some(method) = self.fixed_method() {
            method.check_settings()?;
        }
        Ok(())
    }

    /// Fails if a preconditioner is fixed that has no use for a description of the mesh, which `what` names.
    pub(super) fn check_takes_nodes(&self, what: &str) -> Result<()> {
        match self.fixed_preconditioner().filter(|fixed| !fixed.takes_nodes()) {
            Some(other) => {
                Err(Error::invalid(format!("{what} is for amg and amg-pairwise, but {} was chosen", other.name())))
            }
            None => Ok(()),
        }
    }

    /// The iterative method with its settings, unless that is left to the automatic choice.
    pub(super) fn fixed_method(&self) -> Option<Method> {
        let mut method = match self.method {
            Algorithm::Iterative(method) => method,
            _ if self.degree.is_some() => Method::BICGSTAB,
            _ => return None,
        };
        if let Some(degree) = self.degree {
            method = method.degree(degree);
        }
        if let Some(restart) = self.restart {
            method = method.restart(restart);
        }
        if let Some(shadows) = self.shadows {
            method = method.shadows(shadows);
        }
        if let Some(bounds) = &self.bounds {
            method = method.bounds(bounds.clone());
        }
        if let Some(relaxation) = self.relaxation {
            method = method.relaxation(relaxation);
        }
        Some(method)
    }

    /// The preconditioner, unless that is left to the automatic choice.
    pub(super) fn fixed_preconditioner(&self) -> Option<Preconditioning> {
        self.method.factors().or(self.preconditioner).or(self.deflation.map(|_| Preconditioning::Jacobi))
    }

    pub(super) fn stopping<'a>(&self) -> Stopping<'a> {
        let Self { tolerance, absolute_tolerance, max_iterations, .. } = *self;
        Stopping { tolerance, absolute_tolerance, max_iterations, ..Stopping::default() }
    }
}
