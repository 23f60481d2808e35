//! The packed panels of wide bands, and the update that follows each. It is shared by LU with and without pivoting.

use super::dense::blocks;
use super::sections::Section;
use super::table::{Group, Table};
use super::task::Extent;
use super::tuning::{BLOCK_PATCH, BLOCK_SIDE, BLOCK_WORKGROUP, WIDE_PANEL_COLUMNS};
use crate::gpu::{Kernel, Launch, Work};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar};

pub(super) static UPDATE: Kernel = Kernel::new("banded/factor/wide_update")
    .types(&[SCALARS])
    .tuning(&[&WIDE_PANEL_COLUMNS, &BLOCK_PATCH, &BLOCK_SIDE])
    .workgroup(&BLOCK_WORKGROUP)
    .indexes_within_bounds();

/// Scratch for one panel of each of a group's matrices, as `shaders/banded/factor/packed.wgsl` lays it out.
pub(super) struct Panels<'g, T> {
    group: &'g Group,
    capacity: usize,
    panel_columns: usize,
    lines: Array<u32>,
    panels: Array<T>,
}

impl<'g, T: Scalar> Panels<'g, T> {
    pub(super) fn new(rec: &mut Recorder<'_>, group: &'g Group) -> Result<Self> {
        let Extent { rows, lower, upper, .. } = group.extent;
        let (sides, capacity, panel_columns) =
            (2 * group.count, lower.max(upper).min(rows), rec.gpu().tuned_for::<T>(&WIDE_PANEL_COLUMNS));
        let (lines, panels) = (rec.scratch(sides * (capacity + 1))?, rec.scratch(sides * capacity * panel_columns)?);
        Ok(Self { group, capacity, panel_columns, lines, panels })
    }

    /// Gives its arguments to a kernel that packs the panel at `top`.
    pub(super) fn bind<'a, 'e>(
        &'a mut self,
        launch: Launch<'a, 'e>,
        section: &Section<1>,
        top: usize,
    ) -> Result<Launch<'a, 'e>> {
        let [lines, panels] = self.lengths(section);
        let launch = launch.param("top", top as u32).param("capacity", self.capacity as u32);
        Ok(launch.write("lines", self.lines.slice_mut(..lines)?).write("panels", self.panels.slice_mut(..panels)?))
    }

    /// Each section uses the start of both arrays.
    fn lengths(&self, section: &Section<1>) -> [usize; 2] {
        [self.capacity + 1, self.capacity * self.panel_columns].map(|each| 2 * section.count() * each)
    }

    /// Records subtracting the product of the panel at `top` from the window after it.
    pub(super) fn update(
        &self,
        rec: &mut Recorder<'_>,
        table: &Table,
        section: &Section<1>,
        factors: &mut Array<T>,
        top: usize,
    ) -> Result<()> {
        let (gpu, Extent { rows, lower, upper, .. }) = (rec.gpu(), self.group.extent);
        let left = rows.saturating_sub(top + self.panel_columns);
        let groups = blocks::<T>(gpu, lower.min(left), upper.min(left));
        let work =
            Work::multiply_add::<T>(gpu) * section.count() * lower.min(left) * upper.min(left) * self.panel_columns;
        let [lines, panels] = self.lengths(section);
        section
            .bind_factors(rec.launch(UPDATE.of::<T>()), table, factors)?
            .param("capacity", self.capacity as u32)
            .param("groups_per_task", groups as u32)
            .flag("backward", (top / self.panel_columns) % 2 == 1)
            .read("lines", self.lines.slice(..lines)?)
            .read("panels", self.panels.slice(..panels)?)
            .work(work)
            .workgroups(section.count() * groups)
    }
}
