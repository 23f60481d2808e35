//! The partitioned factors of a [`Band`].

use num_complex::Complex32;

use super::entries::Entries;
use super::layout::{Form, Partition};
use super::partitioned::Partitioned;
use super::plan::{Coupling, Plan};
use super::precision::rounded;
use super::{Band, Method, Options, Precision, in_precision, with_factors};
use crate::gpu::traced;
use crate::scalar::is_single;
use crate::{Gpu, Recorder, Result, Scalar, View};

pub(super) type SpikeFactors<T> = Precision<Partitioned<T>, Partitioned<f32>, Partitioned<Complex32>>;

fn allocate<U: Scalar>(
    gpu: &Gpu,
    partitions: &[Partition],
    method: Method,
    options: &Options,
) -> Result<Partitioned<U>> {
    let form = if options.cholesky { Form::Cholesky } else { Form::Lu };
    let coupling = Coupling::of(method, options.factoring.tips).unwrap_or(Coupling::Pivoted);
    let plan = traced(format_args!("planning"), || Plan::with_form::<U>(gpu, partitions, None, coupling, form))?;
    let mut factors = Partitioned::new(gpu, plan)?;
    factors.threshold = options.boost.unwrap_or(factors.threshold);
    Ok(factors)
}

impl<T: Scalar> SpikeFactors<T> {
    /// Allocates what a partitioned method needs.
    pub(super) fn new(gpu: &Gpu, partitions: &[Partition], method: Method, options: &Options) -> Result<Self> {
        let is_rounded = options.factoring.is_rounded::<T>() && method != Method::PivotedPartitions;
        Ok(in_precision!(T, is_rounded, allocate(gpu, partitions, method, options)?))
    }

    pub(super) fn is_single(&self) -> bool {
        is_single::<T>() || !matches!(self, Self::Full(_))
    }

    pub(super) fn factor(&mut self, rec: &mut Recorder<'_>, band: &Band<T>) -> Result<()> {
        if let Self::Full(factors) = self {
            let entries = Entries::Band(band.values());
            factors.start(rec, &entries)?;
            rec.flush()?;
            return factors.finish(rec, &entries);
        }
        let rounded = rounded(rec, band.values())?;
        with_factors!(self, factors => factors.factor(rec, &Entries::Band(rounded.view().cast())))
    }

    pub(super) fn make_exact(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        with_factors!(self, factors => factors.make_exact(rec))
    }

    pub(super) fn has_exchanges(&self) -> bool {
        with_factors!(self, factors => factors.form() == Form::Exchanges)
    }

    pub(super) fn state(&self) -> View<'_, u32> {
        with_factors!(self, factors => factors.state())
    }
}
