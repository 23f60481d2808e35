//! The host's memory. A system may grant any amount, and then swap, or end the process, when it is touched.

use crate::{Error, Result};

/// Asking the system takes longer than a smaller allocation does.
const LEAST_CHECKED: u64 = 16 << 20;

/// The system, and the allocations that are too small to check, keep this much.
const SPARE: u64 = 256 << 20;

pub(crate) struct Reading {
    pub(crate) total: u64,
    /// What can be had without swapping.
    pub(crate) available: u64,
}

/// The machine's memory, or its container's if that is less.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn read() -> Option<Reading> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let (mut total, mut available) = (system.total_memory(), system.available_memory());
    if let Some(container) = system.cgroup_limits() {
        total = total.min(container.total_memory);
        // Its own figure for free memory counts cached files as used.
        available = available.min(container.total_memory.saturating_sub(container.rss));
    }
    (total > 0).then_some(Reading { total, available })
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn read() -> Option<Reading> {
    None
}

/// Whether `bytes` more fit without swapping. `room` says how much of what is available may be taken.
pub(crate) fn fits(bytes: u64, room: impl FnOnce(u64) -> u64) -> bool {
    bytes < LEAST_CHECKED || read().is_none_or(|now| bytes.saturating_add(SPARE) <= room(now.available))
}

/// Makes room for `more` items, or fails where `Vec::reserve` would abort or filling the room would swap.
pub(crate) fn reserve<I>(items: &mut Vec<I>, more: usize) -> Result<()> {
    let bytes = (more as u64).saturating_mul(size_of::<I>() as u64);
    if fits(bytes, |available| available) && items.try_reserve(more).is_ok() {
        return Ok(());
    }
    Err(out_of_memory::<I>(items.len().saturating_add(more)))
}

pub(crate) fn out_of_memory<I>(count: usize) -> Error {
    Error::OutOfHostMemory { requested: (count as u64).saturating_mul(size_of::<I>() as u64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Linux grants this, since none of it is touched.
    #[test]
    fn room_for_nearly_all_the_memory_is_refused() {
        let nearly_all = read().unwrap().total - SPARE / 2;
        assert!(matches!(reserve(&mut Vec::<u8>::new(), nearly_all as usize), Err(Error::OutOfHostMemory { .. })));
        reserve(&mut Vec::<u8>::new(), LEAST_CHECKED as usize).unwrap();
    }
}
