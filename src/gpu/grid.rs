//! Slicing a launch's workgroups into dispatches, and folding each into three dimensions.

use super::parameters::SLOT_BYTES;
use super::shader::Kernel;
use super::{Array, Gpu, Recorder, View};
use crate::Result;
use crate::error::{check_length, check_limit};

pub(super) static FOLD_GRID: Kernel = Kernel::new("gpu/fold_grid");

/// The workgroups of a launch that one dispatch runs.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    first: u32,
    pub(super) groups: usize,
    /// Only the last slice's grid may have workgroups to spare, since they would be those of the next.
    pub(super) grid: [u32; 3],
}

impl Slice {
    pub(super) const ONE: Self = Self { first: 0, groups: 1, grid: [1; 3] };

    /// Writes the parameters that the entry point reads, for a launch of `total` workgroups.
    pub(super) fn describe(self, total: usize, slot: &mut [u8; SLOT_BYTES]) {
        slot[..16].copy_from_slice(bytemuck::cast_slice(&[total as u32, self.grid[0], self.grid[1], self.first]));
    }
}

/// Cuts `groups` workgroups into slices of at most `most`. Neither is 0.
pub(super) fn slices(gpu: &Gpu, groups: usize, most: usize) -> Result<impl Iterator<Item = Slice> + use<>> {
    let widest = u64::from(gpu.capabilities().workgroups_per_dimension);
    check_limit("workgroups in a dispatch", groups as u64, widest.pow(3).min(1 << 31))?;
    let height = most.div_ceil(widest as usize).min(widest as usize);
    let width = (most / height).min(widest as usize);
    let step = if most >= groups { groups } else { width * height };
    Ok((0..groups).step_by(step).map(move |first| {
        let (count, is_last) = (step.min(groups - first), first + step >= groups);
        let grid = if is_last { fold(count as u64, widest) } else { [width as u32, height as u32, 1] };
        Slice { first: first as u32, groups: count, grid }
    }))
}

/// The dimensions that hold `groups` workgroups with few to spare.
fn fold(groups: u64, widest: u64) -> [u32; 3] {
    let depth = groups.div_ceil(widest * widest);
    let height = groups.div_ceil(depth * widest);
    [groups.div_ceil(depth * height), height, depth].map(|extent| extent as u32)
}

/// Records the arguments of an indirect dispatch: enough of the slice's grid to cover its share of `count[0]` items.
pub(super) fn fold_on_device(
    rec: &mut Recorder<'_>,
    count: View<'_, u32>,
    items_per_group: u32,
    Slice { first, grid: full, .. }: Slice,
) -> Result<Array<u32>> {
    check_length("a count on the device", count.len(), 1)?;
    let mut arguments = rec.scratch(3)?;
    rec.launch(FOLD_GRID.plain())
        .param("items_per_group", items_per_group)
        .param("skipped", first)
        .param("width", full[0])
        .param("height", full[1])
        .param("depth", full[2])
        .read("count", count)
        .write("arguments", &mut arguments)
        .workgroups(1)?;
    Ok(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limit;

    #[test]
    fn slices_cover_every_workgroup_once() {
        let gpu = Gpu::builder().limit(Limit::WorkgroupsPerDimension, 5).open().unwrap();
        for (groups, most) in (1..=125).flat_map(|groups| (1..=groups).map(move |most| (groups, most))) {
            let run = slices(&gpu, groups, most).unwrap().flat_map(|slice| {
                assert!(slice.groups <= most && slice.grid.iter().all(|&extent| extent <= 5));
                slice.first..slice.first + slice.grid.iter().product::<u32>()
            });
            assert!(run.filter(|&group| group < groups as u32).eq(0..groups as u32), "{groups} by {most}");
        }
    }
}
