//! Sorting each segment on its own: an arg-sort of all the keys, then a stable sort by the number of the segment.
//! The work depends on how many segments there are, and not on their lengths.

use super::{Key, Sort};
use crate::gpu::Kernel;
use crate::primitives::gather::permute;
use crate::{Element, Error, Recorder, Result, View, ViewMut};

pub(in crate::primitives) static NUMBERS: Kernel = Kernel::new("primitives/segments/numbers");

pub(in crate::primitives) static KEEP_OUTSIDE: Kernel = Kernel::new("primitives/segments/keep_outside");

impl Sort<'_> {
    pub(super) fn segmented_indices<K: Key>(
        &self,
        rec: &mut Recorder<'_>,
        offsets: View<'_, u32>,
        keys: View<'_, K>,
        mut order: ViewMut<'_, u32>,
    ) -> Result<()> {
        if offsets.is_empty() {
            return Err(Error::shape("the array of the segments' offsets is empty, but even no segments need one"));
        }
        let (len, after) = (keys.len(), offsets.len() as u32);
        Self { segments: None, ..self.clone() }.indices(rec, keys, &mut order)?;
        let mut numbers = rec.scratch::<u32>(len)?;
        let launch = rec.launch(NUMBERS.plain()).read("offsets", offsets).read("order", &order);
        launch.write("numbers", &mut numbers).up_to(self.length, Kernel::WORKGROUP, len)?;
        Self { length: self.length, ..Self::up_to(after) }.pairs(rec, &mut numbers, &mut order)?;
        let launch = rec.launch(KEEP_OUTSIDE.plain()).param("after", after).read("numbers", &numbers);
        launch.write("order", order).up_to(self.length, Kernel::WORKGROUP, len)
    }

    pub(super) fn segmented_in_place<K: Key, V: Element>(
        &self,
        rec: &mut Recorder<'_>,
        offsets: View<'_, u32>,
        keys: ViewMut<'_, K>,
        values: Option<ViewMut<'_, V>>,
    ) -> Result<()> {
        let mut order = rec.scratch(keys.len())?;
        self.segmented_indices(rec, offsets, keys.view(), order.view_mut())?;
        permute(rec, order.view(), self.length, keys)?;
        if let Some(values) = values {
            permute(rec, order.view(), self.length, values)?;
        }
        Ok(())
    }
}
