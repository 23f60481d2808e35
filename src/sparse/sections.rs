//! A matrix that is longer than a binding, as a sum of sections.
//!
//! A section is a run of entries that lies in one segment of each array, with the rows that it touches. The cuts ignore
//! rows, so a row may have any length, and the last row of each section is also the first of the next.

use std::ops::Range;
use std::sync::Arc;

use super::pattern::{Pattern, Profile};
use crate::gpu::Kernel;
use crate::primitives::upper_bound;
use crate::{Gpu, Recorder, Result, View};

pub(super) static CLIP_OFFSETS: Kernel = Kernel::new("sparse/index/clip_offsets");

/// Some of a matrix's entries, as a matrix of their own with all the columns.
#[derive(Clone)]
pub(super) struct Section {
    pub(super) rows: Range<usize>,
    pub(super) entries: Range<usize>,
    pub(super) pattern: Arc<Pattern>,
}

impl Section {
    pub(super) fn whole(pattern: &Arc<Pattern>) -> Self {
        Self { rows: 0..pattern.rows(), entries: 0..pattern.entries(), pattern: pattern.clone() }
    }
}

/// The entries in a section: a segment of the widest values.
fn section_entries(gpu: &Gpu) -> usize {
    1 << (gpu.capabilities().binding_bytes / 16).max(4).ilog2()
}

/// The row of the first entry of each section but the first.
pub(super) fn cuts(gpu: &Gpu, offsets: &[u32]) -> Vec<usize> {
    let firsts = (0..offsets.last().copied().unwrap_or(0)).step_by(section_entries(gpu)).skip(1);
    firsts.map(|entry| offsets.partition_point(|&offset| offset <= entry) - 1).collect()
}

/// The [`cuts`] of offsets that are on the device. It waits, unless there are no cuts.
pub(super) async fn cuts_on_device(
    rec: &mut Recorder<'_>,
    offsets: View<'_, u32>,
    entries: usize,
) -> Result<Vec<usize>> {
    let step = section_entries(rec.gpu());
    if entries <= step {
        return Ok(Vec::new());
    }
    let firsts = rec.strided(step, step, entries.div_ceil(step) - 1)?;
    let mut rows = rec.scratch(firsts.len())?;
    upper_bound(rec, offsets.slice(1..)?, &firsts, &mut rows)?;
    Ok(rec.wait_for_async(rows.view()).await?.into_iter().map(|row| row as usize).collect())
}

impl Pattern {
    /// Whether a matrix with values of this many bytes is taken in sections.
    pub(super) fn is_split(&self, value_bytes: usize) -> bool {
        !self.cuts.is_empty() && self.entries() as u64 * value_bytes as u64 > self.gpu().capabilities().binding_bytes
    }

    /// Records making the sections, each with its first row moved up to a multiple of `alignment`.
    pub(super) fn split(&self, rec: &mut Recorder<'_>, alignment: usize) -> Result<Vec<Section>> {
        let step = section_entries(self.gpu());
        let starts = [0].into_iter().chain(self.cuts.iter().map(|row| row / alignment * alignment));
        let ends = self.cuts.iter().map(|row| row + 1).chain([self.rows()]);
        let profile = Profile { longest_row: self.profile.longest_row.min(step), ..Profile::UNKNOWN };
        let section = |((start, end), first): ((usize, usize), usize)| {
            let (rows, entries) = (start..end, first..self.entries().min(first + step));
            let mut offsets = rec.unwritten(rows.len() + 1)?;
            rec.launch(CLIP_OFFSETS.plain())
                .param("first_entry", first as u32)
                .param("entries", entries.len() as u32)
                .read("offsets", self.offsets.slice(start..=end)?)
                .write("clipped", &mut offsets)
                .invocations(rows.len() + 1)?;
            let pattern = Pattern::new(self.width, offsets, self.columns.shared(entries.clone()), profile, Vec::new());
            Ok(Section { rows, entries, pattern })
        };
        starts.zip(ends).zip((0..).step_by(step)).map(section).collect()
    }
}
