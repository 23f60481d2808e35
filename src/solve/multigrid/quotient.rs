//! A quotient of two dot products, which stays on the device.

use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, dense};

pub(super) static QUOTIENT: Kernel = Kernel::new("solve/multigrid/quotient").types(&[SCALARS]);

/// It is scratch, so it lasts until its recorder is flushed.
pub(super) struct Quotient<T: Scalar>(Array<T>);

impl<T: Scalar> Quotient<T> {
    pub(super) fn new(rec: &mut Recorder<'_>) -> Result<Self> {
        rec.scratch(2).map(Self)
    }

    /// (direction · above) / (direction · below). Without `below`, the denominator stays.
    pub(super) fn set(
        &mut self,
        rec: &mut Recorder<'_>,
        direction: &Array<T>,
        above: &Array<T>,
        below: Option<&Array<T>>,
    ) -> Result<()> {
        dense::dot(rec, direction, above, self.0.slice_mut(..1)?)?;
        if let Some(below) = below {
            dense::dot(rec, direction, below, self.0.slice_mut(1..)?)?;
        }
        Ok(())
    }

    /// y += sign · quotient · x
    pub(super) fn add(&self, rec: &mut Recorder<'_>, sign: T, x: &Array<T>, y: &mut Array<T>) -> Result<()> {
        let launch = rec.launch(QUOTIENT.of::<T>()).param("sign", sign).read("x", x).write("y", y);
        launch.read("numerator", self.0.slice(..1)?).read("denominator", self.0.slice(1..)?).invocations(x.len())
    }
}
