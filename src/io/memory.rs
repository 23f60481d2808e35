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

/// The machine's memory, or its container's or job's if that is less.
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
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    for group in limits_of(&groups, "/sys/fs/cgroup".as_ref()) {
        (total, available) = (total.min(group.total), available.min(group.available));
    }
    (total > 0).then_some(Reading { total, available })
}

/// The limits of the control group that `groups` names and of those above it, which is how Slurm and systemd limit a job.
/// sysinfo reads these only along with the list of processes, for which it raises this one's limit of open files.
#[cfg(not(target_arch = "wasm32"))]
fn limits_of(groups: &str, root: &std::path::Path) -> Vec<Reading> {
    let Some(own) = groups.lines().find_map(|line| line.strip_prefix("0::/")) else { return Vec::new() };
    let limit = |group: &std::path::Path| {
        let text = |name| std::fs::read_to_string(root.join(group).join(name)).ok();
        let total: u64 = text("memory.max")?.trim().parse().ok()?;
        let used = text("memory.stat")?.lines().find_map(|line| line.strip_prefix("anon ")?.parse().ok())?;
        Some(Reading { total, available: total.saturating_sub(used) })
    };
    std::path::Path::new(own).ancestors().filter_map(limit).collect()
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

/// `len` zeros that are about to be written, with the same check.
pub(crate) fn zeros<I: bytemuck::Zeroable>(len: usize) -> Result<Vec<I>> {
    let has_room = fits((len as u64).saturating_mul(size_of::<I>() as u64), |available| available);
    has_room.then(|| bytemuck::try_zeroed_vec(len).ok()).flatten().ok_or_else(|| out_of_memory::<I>(len))
}

pub(crate) fn out_of_memory<I>(count: usize) -> Error {
    Error::OutOfHostMemory { requested: (count as u64).saturating_mul(size_of::<I>() as u64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_on_a_job_is_found_from_one_of_its_steps() {
        let root = tempfile::tempdir().unwrap();
        for (group, limit) in [("slurm/job_7/step_0", "max\n"), ("slurm/job_7", "4096\n"), ("slurm/job_8", "1\n")] {
            let folder = root.path().join(group);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join("memory.max"), limit).unwrap();
            std::fs::write(folder.join("memory.stat"), "anon 1000\nfile 3000\nanon_thp 0\n").unwrap();
        }
        let limits = limits_of("1:name=systemd:/\n0::/slurm/job_7/step_0\n", root.path());
        assert_eq!(Vec::from_iter(limits.iter().map(|limit| (limit.total, limit.available))), [(4096, 3096)]);
    }

    /// Linux grants this, since none of it is touched.
    #[test]
    fn room_for_nearly_all_the_memory_is_refused() {
        let nearly_all = read().unwrap().total - SPARE / 2;
        assert!(matches!(reserve(&mut Vec::<u8>::new(), nearly_all as usize), Err(Error::OutOfHostMemory { .. })));
        assert!(matches!(zeros::<u8>(nearly_all as usize), Err(Error::OutOfHostMemory { .. })));
        reserve(&mut Vec::<u8>::new(), LEAST_CHECKED as usize).unwrap();
    }
}
