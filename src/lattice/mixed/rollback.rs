//! Undoing steps that were cancelled. Each replicate is then at a time of its own, so there is no later state to keep.

use super::Mixed;
use crate::{Array, Result};

/// The state of a rank's replicates between steps.
pub(in crate::lattice) struct Saved {
    /// The counts and the events' memory of each section.
    arrays: Vec<[Array<u32>; 2]>,
    is_unsettled: bool,
}

impl Mixed {
    /// Copies the state on the device.
    pub(in crate::lattice) fn save(&self) -> Result<Saved> {
        let mut rec = self.gpu().record();
        let mut copy_of = |array: &Array<u32>| {
            let mut copy = rec.unwritten(array.len())?;
            rec.copy(array, &mut copy).map(|()| copy)
        };
        let arrays = self.sections.iter().map(|section| Ok([copy_of(&section.counts)?, copy_of(&section.memory)?]));
        let arrays = arrays.collect::<Result<_>>()?;
        rec.flush()?;
        Ok(Saved { arrays, is_unsettled: self.is_unsettled })
    }

    pub(in crate::lattice) fn roll_back(&mut self, saved: Saved) {
        for (section, [counts, memory]) in self.sections.iter_mut().zip(saved.arrays) {
            (section.counts, section.memory) = (counts, memory);
        }
        self.is_unsettled = saved.is_unsettled;
    }
}
