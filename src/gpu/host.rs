//! The host's memory, for an adapter that shares it and whose driver may grant any amount.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::io::memory::{Reading, fits, read};

pub(super) struct HostMemory {
    total: u64,
    /// The most that has been seen to be available.
    most_available: AtomicU64,
}

impl HostMemory {
    /// `None` where the system doesn't say.
    pub(super) fn new() -> Option<Self> {
        read().map(|Reading { total, available }| Self { total, most_available: available.into() })
    }

    /// The most that a device may hold. It is the working set that Metal recommends on a small Mac.
    pub(super) fn device_share(&self) -> u64 {
        self.total / 3 * 2
    }

    /// Whether `bytes` more fit now, beside the `held` bytes of the device's buffers.
    pub(super) fn has_room_for(&self, bytes: u64, held: u64) -> bool {
        fits(bytes, |available| self.room(available, held))
    }

    /// A buffer takes memory only once it is touched, so what is `available` may already be promised.
    fn room(&self, available: u64, held: u64) -> u64 {
        let most = self.most_available.fetch_max(available, Relaxed).max(available);
        available.min(most.saturating_sub(held))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_count_once_whether_or_not_they_have_been_touched() {
        let host = HostMemory { total: 16, most_available: 10.into() };
        let (untouched, touched) = (host.room(10, 6), host.room(4, 6));
        assert_eq!((untouched, touched), (4, 4));
        // Another program takes 3, gives them back, and then frees 2 more than there were at first.
        assert_eq!([host.room(1, 6), host.room(4, 6), host.room(12, 0)], [1, 4, 12]);
        assert_eq!(host.room(12, 13), 0);
    }
}
