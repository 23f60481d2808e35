//! Copying and filling arrays.

use super::shader::Kernel;
use super::{Recorder, Sections, View, ViewMut};
use crate::error::check_length;
use crate::scalar::{BUILT_IN, COPIED};
use crate::{Element, Result};

pub(super) static COPY: Kernel = Kernel::new("gpu/copy").types(&[COPIED]);
pub(super) static FILL: Kernel = Kernel::new("gpu/fill").types(&[BUILT_IN]);

impl Recorder<'_> {
    /// Records a copy of `source` to `destination`, which has the same length.
    pub fn copy<'v, T: Element>(
        &mut self,
        source: impl Into<View<'v, T>>,
        destination: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.copy_up_to(source.into(), destination.into(), None, 1)
    }

    /// Copies everything, or the first `length[0]` items of `parts` elements each.
    pub(crate) fn copy_up_to<T: Element>(
        &mut self,
        source: View<'_, T>,
        mut destination: ViewMut<'_, T>,
        length: Option<View<'_, u32>>,
        parts: usize,
    ) -> Result<()> {
        check_length("the destination of the copy", destination.len(), source.len())?;
        let sections = Sections::new(source.len() / parts.max(1)).of(source, parts).of(&destination, parts);
        if sections.are_several() {
            destination.check_apart_from(source, "the source and the destination of a copy")?;
            return sections.into_iter().try_for_each(|section| {
                let length = self.section_length(length, &section)?;
                let (from, to) = (source.rows(&section, parts)?, destination.rows_mut(&section, parts)?);
                self.copy_up_to(from, to, length.as_ref().map(Into::into), parts)
            });
        }
        if T::WGSL.is_narrow() {
            self.launch_copy(source, destination, length, parts)
        } else {
            self.launch_copy::<u32>(source.cast(), destination.cast(), length, parts * size_of::<T>() / 4)
        }
    }

    fn launch_copy<T: Element>(
        &mut self,
        source: View<'_, T>,
        destination: ViewMut<'_, T>,
        length: Option<View<'_, u32>>,
        parts: usize,
    ) -> Result<()> {
        let launch = self.launch(COPY.of::<T>()).param("parts", parts as u32).read_some("length", length);
        launch.read("source", source).write("destination", destination).invocations(source.packs())
    }

    /// Records setting every element of `destination` to `value`.
    pub fn fill<'v, T: Element>(&mut self, destination: impl Into<ViewMut<'v, T>>, value: T) -> Result<()> {
        let mut destination = destination.into();
        destination.view().check_on(self.gpu(), "the array to fill")?;
        Sections::new(destination.len()).of(&destination, 1).try_for_each(|section| {
            let part = destination.rows_mut(&section, 1)?;
            let packs = part.view().packs();
            self.launch(FILL.of::<T>()).param("value", value).write("destination", part).invocations(packs)
        })
    }
}
