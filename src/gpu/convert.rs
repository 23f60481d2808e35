//! Converting arrays between floating-point types.

use super::shader::Kernel;
use super::{Recorder, View, ViewMut};
use crate::error::check_length;
use crate::scalar::FLOATS;
use crate::{ConvertsTo, Element, Result};

pub(super) static CONVERT: Kernel = Kernel::new("gpu/convert").types(&[FLOATS, FLOATS]);

impl Recorder<'_> {
    /// Records a conversion of `source` into `destination`, which has the same length.
    ///
    /// It rounds to nearest with ties to even, keeps subnormals and NaNs, and overflows to infinity.
    /// Every adapter gives the same bits.
    ///
    /// ```
    /// use lanework::f16;
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let exact = gpu.upload(&[0.1f64, 1e6])?;
    /// let mut stored = gpu.zeros::<f16>(2)?;
    /// let mut rec = gpu.record();
    /// rec.convert(&exact, &mut stored)?;
    /// rec.submit()?;
    /// assert_eq!(stored.to_vec()?, [f16::from_f32(0.1), f16::INFINITY]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn convert<'v, T: ConvertsTo<U>, U: Element>(
        &mut self,
        source: impl Into<View<'v, T>>,
        destination: impl Into<ViewMut<'v, U>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        check_length("the destination of the conversion", destination.len(), source.len())?;
        let (source, destination) = (source.cast::<T::SourcePart>(), destination.cast::<T::DestinationPart>());
        let packs = destination.view().packs();
        self.launch(CONVERT.of::<T::SourcePart>().and::<T::DestinationPart>())
            .read("source", source)
            .write("destination", destination)
            .invocations(packs)
    }
}
