//! Moving what a sort or a compaction made of one section to its places in an output of many.

use crate::error::check_limit;
use crate::gpu::{Kernel, Sections};
use crate::scalar::PARTS;
use crate::{Element, Recorder, Result, View, ViewMut};

pub(super) static PLACE: Kernel = Kernel::new("primitives/placement/place").types(&[PARTS]);
pub(super) static ADVANCE: Kernel = Kernel::new("primitives/placement/advance");

/// Enough to fill a large GPU. How much a launch moves is known only on the device.
const MOST_GROUPS: usize = 4096;

/// Fails unless the places of a job of `len` items fit in the words that hold them.
pub(super) fn check_places(job: &str, len: usize) -> Result<()> {
    check_limit(format_args!("elements in {job}"), len as u64, u32::MAX.into())
}

/// Up to 256 runs of items that lie end to end, each with a length and a place in the output.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    pub(super) starts: View<'a, u32>,
    pub(super) lengths: View<'a, u32>,
}

impl Runs<'_> {
    /// Records moving the runs from `source` to `output`. An item is `parts` elements.
    pub(super) fn place<T: Element>(
        self,
        rec: &mut Recorder<'_>,
        source: View<'_, T>,
        output: ViewMut<'_, T>,
        parts: usize,
    ) -> Result<()> {
        match size_of::<T>() {
            1 => self.place_parts::<u8>(rec, source.cast(), output.cast(), parts),
            2 => self.place_parts::<u16>(rec, source.cast(), output.cast(), parts),
            bytes => self.place_parts::<u32>(rec, source.cast(), output.cast(), parts * bytes / 4),
        }
    }

    fn place_parts<T: Element>(
        self,
        rec: &mut Recorder<'_>,
        source: View<'_, T>,
        mut output: ViewMut<'_, T>,
        parts: usize,
    ) -> Result<()> {
        Sections::new(output.len() / parts).of(&output, parts).try_for_each(|section| {
            let most_moved = source.len().min(section.len() * parts);
            rec.launch(PLACE.of::<T>())
                .param("parts", parts as u32)
                .param("first", section.start as u32)
                .read("starts", self.starts)
                .read("lengths", self.lengths)
                .read("source", source)
                .write("output", output.rows_mut(&section, parts)?)
                .workgroups(most_moved.div_ceil(16 * Kernel::WORKGROUP).min(MOST_GROUPS))
        })
    }
}

/// Records moving each of `starts` past its run, to where the next section's begins.
pub(super) fn advance(rec: &mut Recorder<'_>, starts: ViewMut<'_, u32>, lengths: View<'_, u32>) -> Result<()> {
    rec.launch(ADVANCE.plain()).read("lengths", lengths).write("starts", starts).workgroups(1)
}
