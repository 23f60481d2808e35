//! Folding a count of workgroups into a dispatch's three dimensions.

use super::shader::Kernel;
use super::{Array, Gpu, Recorder, View};
use crate::Result;
use crate::error::{check_length, check_limit};

pub(super) static FOLD_GRID: Kernel = Kernel::new("gpu/fold_grid");

/// The dimensions that hold `groups` workgroups with few to spare. `groups` is not 0.
pub(super) fn fold(gpu: &Gpu, groups: usize) -> Result<[u32; 3]> {
    let (groups, most) = (groups as u64, u64::from(gpu.capabilities().workgroups_per_dimension));
    check_limit("workgroups in a dispatch", groups, most.pow(3).min(1 << 31))?;
    let depth = groups.div_ceil(most * most);
    let height = groups.div_ceil(depth * most);
    Ok([groups.div_ceil(depth * height), height, depth].map(|extent| extent as u32))
}

/// Records the arguments of an indirect dispatch: enough of the grid `full` to cover `count[0]` items.
pub(super) fn fold_on_device(
    rec: &mut Recorder<'_>,
    count: View<'_, u32>,
    items_per_group: u32,
    full: [u32; 3],
) -> Result<Array<u32>> {
    check_length("a count on the device", count.len(), 1)?;
    let mut arguments = rec.scratch(3)?;
    rec.launch(FOLD_GRID.plain())
        .param("items_per_group", items_per_group)
        .param("width", full[0])
        .param("height", full[1])
        .param("depth", full[2])
        .read("count", count)
        .write("arguments", &mut arguments)
        .workgroups(1)?;
    Ok(arguments)
}
