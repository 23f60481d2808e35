//! Converting arrays between floating-point types.

use super::shader::Kernel;
use super::{Recorder, Sections, View, ViewMut};
use crate::error::check_length;
use crate::scalar::FLOATS;
use crate::{ConvertsTo, Element, Result, Scalar};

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
        self.convert_parts(source.cast::<T::SourcePart>(), destination.cast::<T::DestinationPart>())
    }

    /// The same between a scalar type and its [`Scalar::Single`], either way, for vectors of one length.
    pub(crate) fn change_precision<T: Scalar, U: Scalar>(
        &mut self,
        source: View<'_, T>,
        destination: ViewMut<'_, U>,
    ) -> Result<()> {
        self.convert_parts(source.cast::<T::Real>(), destination.cast::<U::Real>())
    }

    fn convert_parts<T: Element, U: Element>(
        &mut self,
        source: View<'_, T>,
        mut destination: ViewMut<'_, U>,
    ) -> Result<()> {
        if source.is_empty() {
            return self.convert_section(source, destination);
        }
        Sections::new(source.len())
            .of(source, 1)
            .of(&destination, 1)
            .try_for_each(|section| self.convert_section(source.rows(&section, 1)?, destination.rows_mut(&section, 1)?))
    }

    fn convert_section<T: Element, U: Element>(
        &mut self,
        source: View<'_, T>,
        destination: ViewMut<'_, U>,
    ) -> Result<()> {
        let packs = destination.view().packs();
        self.launch(CONVERT.of::<T>().and::<U>())
            .read("source", source)
            .write("destination", destination)
            .invocations(packs)
    }
}
