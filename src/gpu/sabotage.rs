//! Faults that tests plant in a device.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// Counts events, and picks one of them out.
#[derive(Default)]
pub struct Fuse {
    seen: AtomicUsize,
    /// Counted from 1.
    chosen: AtomicUsize,
}

impl Fuse {
    /// Starts the count again, and picks the event with this index, if any.
    pub fn set(&self, index: Option<usize>) {
        self.chosen.store(index.map_or(0, |index| index + 1), Relaxed);
        self.seen.store(0, Relaxed);
    }

    /// The events since then.
    pub fn seen(&self) -> usize {
        self.seen.load(Relaxed)
    }

    /// Counts an event, and says whether it is the one.
    pub(super) fn blows(&self) -> bool {
        self.seen.fetch_add(1, Relaxed) + 1 == self.chosen.load(Relaxed)
    }
}

/// What can go wrong with a device.
#[derive(Default)]
pub struct Sabotage {
    /// The allocation that is refused.
    pub allocation: Fuse,
    /// The submission before which the device is destroyed.
    pub submission: Fuse,
    /// The dispatch that is silently aborted, with the rest of its pass.
    pub dispatch: Fuse,
    /// The pass that silently never starts.
    pub pass: Fuse,
    /// The read-back whose copies are silently aborted.
    pub read_back: Fuse,
    /// Whether dispatches are counted but left out, so that a job far too large to run can be recorded.
    pub is_dry: AtomicBool,
    /// Whether Metal's limits apply, whatever the back end.
    pub is_metal: AtomicBool,
}
