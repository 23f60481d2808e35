//! Copying and filling arrays.

use super::shader::Kernel;
use super::{Recorder, View, ViewMut};
use crate::error::check_length;
use crate::scalar::NUMBERS;
use crate::{Element, Result};

pub(super) static COPY: Kernel = Kernel::new("gpu/copy").types(&[&[u32::WGSL]]);
pub(super) static FILL: Kernel = Kernel::new("gpu/fill").types(&[NUMBERS]);

impl Recorder<'_> {
    /// Records a copy of `source` to `destination`, which has the same length.
    pub fn copy<'v, T: Element>(
        &mut self,
        source: impl Into<View<'v, T>>,
        destination: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        check_length("the destination of the copy", destination.len(), source.len())?;
        let (source, destination) = (source.cast::<u32>(), destination.cast::<u32>());
        self.launch(COPY.of::<u32>())
            .read("source", source)
            .write("destination", destination)
            .invocations(source.packs())
    }

    /// Records setting every element of `destination` to `value`.
    pub fn fill<'v, T: Element>(&mut self, destination: impl Into<ViewMut<'v, T>>, value: T) -> Result<()> {
        let destination = destination.into();
        let packs = destination.view().packs();
        self.launch(FILL.of::<T>()).param("value", value).write("destination", destination).invocations(packs)
    }
}
