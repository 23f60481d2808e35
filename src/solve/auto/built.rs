//! A preconditioner that was built by name, and how it follows new values.

use crate::gpu::Sendable;
use crate::solve::{Amg, AmgReport, Deflated, DeflationVectors, Direct, Preconditioner, Spike, SpikeReport};
use crate::sparse::Csr;
use crate::{Operator, Result, Scalar};

/// An operator that, outside a browser, can be sent to another thread.
pub trait SendableOperator<T: Scalar>: Operator<T> + Sendable {}

impl<T: Scalar, O: Operator<T> + Sendable> SendableOperator<T> for O {}

pub(crate) trait SendablePreconditioner<T: Scalar>: Preconditioner<T> + SendableOperator<T> {}

impl<T: Scalar, P: Preconditioner<T> + Sendable> SendablePreconditioner<T> for P {}

pub(crate) enum Built<T: Scalar> {
    /// A preconditioner that must be built again for new values.
    Fixed(Box<dyn SendableOperator<T>>),
    Updatable(Box<dyn SendablePreconditioner<T>>),
    Multigrid(Box<Amg<T>>),
    Direct(Box<Direct<T>>),
    Spike(Box<Spike<T>>),
}

impl<T: Scalar> Built<T> {
    pub(super) fn fixed(operator: Result<impl SendableOperator<T> + 'static>) -> Result<Self> {
        Ok(Self::Fixed(Box::new(operator?)))
    }

    pub(super) fn updatable(preconditioner: Result<impl SendablePreconditioner<T> + 'static>) -> Result<Self> {
        Ok(Self::Updatable(Box::new(preconditioner?)))
    }

    pub(super) fn deflated(self, matrix: &Csr<T>, subdomains: usize) -> Result<Self> {
        let vectors = DeflationVectors::Subdomains(subdomains);
        match self {
            Self::Fixed(inner) => Self::fixed(Deflated::with(matrix, vectors, |_| Ok(inner))),
            Self::Updatable(inner) => Self::updatable(Deflated::with(matrix, vectors, |_| Ok(inner))),
            Self::Multigrid(inner) => Self::updatable(Deflated::with(matrix, vectors, |_| Ok(inner))),
            Self::Direct(_) | Self::Spike(_) => unreachable!("the settings refuse to deflate a factorisation"),
        }
    }

    /// Takes the values of a matrix with the same pattern, and returns whether it can.
    pub(super) fn update(&mut self, matrix: &Csr<T>) -> Result<bool> {
        match self {
            Self::Fixed(_) => return Ok(false),
            Self::Updatable(preconditioner) => preconditioner.update(matrix)?,
            Self::Multigrid(levels) => levels.update(matrix)?,
            Self::Direct(factors) => factors.overwrite_factors(matrix)?,
            Self::Spike(spike) => spike.update(&matrix.to_triplets()?)?,
        }
        Ok(true)
    }

    pub(crate) fn spike_report(&self) -> Option<SpikeReport> {
        if let Self::Spike(spike) = self { Some(spike.report().clone()) } else { None }
    }

    pub(super) fn multigrid_report(&self) -> Option<AmgReport> {
        if let Self::Multigrid(levels) = self { Some(levels.report()) } else { None }
    }

    pub(crate) fn into_operator(self) -> Box<dyn SendableOperator<T>> {
        match self {
            Self::Fixed(operator) => operator,
            Self::Updatable(preconditioner) => preconditioner,
            Self::Multigrid(levels) => levels,
            Self::Direct(factors) => factors,
            Self::Spike(spike) => spike,
        }
    }
}

impl<T: Scalar> AsRef<dyn Operator<T>> for Built<T> {
    fn as_ref(&self) -> &(dyn Operator<T> + 'static) {
        match self {
            Self::Fixed(operator) => &**operator,
            Self::Updatable(preconditioner) => &**preconditioner,
            Self::Multigrid(levels) => &**levels,
            Self::Direct(factors) => &**factors,
            Self::Spike(spike) => &**spike,
        }
    }
}
