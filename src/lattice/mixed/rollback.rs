//! Undoing steps that were cancelled. Each replicate is then at a time of its own, so there is no later state to keep.

use super::Mixed;
use crate::{Array, Result};

/// The state of a rank's replicates between steps.
pub(in crate::lattice) struct Saved {
    /// The counts and the events' memory of each cohort.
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
        let arrays = self.cohorts.iter().map(|cohort| Ok([copy_of(&cohort.counts)?, copy_of(&cohort.memory)?]));
        let arrays = arrays.collect::<Result<_>>()?;
        rec.flush()?;
        Ok(Saved { arrays, is_unsettled: self.is_unsettled })
    }

    pub(in crate::lattice) fn roll_back(&mut self, saved: Saved) {
        for (cohort, [counts, memory]) in self.cohorts.iter_mut().zip(saved.arrays) {
            (cohort.counts, cohort.memory) = (counts, memory);
        }
        self.is_unsettled = saved.is_unsettled;
    }
}
