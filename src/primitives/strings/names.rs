//! Naming the chunks of long strings, so that any two strings can be compared in a few steps.
//!
//! Most comparisons end at the first four bytes, which are kept beside each string's index. The others skip a shared
//! prefix by comparing the names of its chunks, in at most 16 steps for each level.
//!
//! Each level cuts the strings into whole chunks of one size, sorts those with the help of the levels
//! below, and gives equal chunks the same name. The first level has a chunk for every 256 bytes and
//! each further one a sixteenth as many, so the work is that of one sort of the bytes, whatever they hold.

use super::text::Text;
use crate::gpu::{Kernel, Launch};
use crate::primitives::merge::passes::{Comparison, ItemsMut};
use crate::{Array, Element, Recorder, Result, View, WgslType};

/// A string or a chunk, as `shaders/primitives/strings/text.wgsl` describes it.
pub(in crate::primitives) type Substring = [u32; 4];

pub(super) const SUBSTRINGS_OF_BYTES: &[&[WgslType]] = &[&[Substring::WGSL], &[u8::WGSL]];

pub(in crate::primitives) static NAMES: Kernel = Kernel::new("primitives/strings/names").types(SUBSTRINGS_OF_BYTES);

/// With these, a comparison takes at most 65 loop iterations for bytes and 18 for each of six levels.
/// An invocation of the merge sort makes about 80 comparisons.
const FIRST_BITS: u32 = 8;
const STEP_BITS: u32 = 4;

fn chunk_bits(level: u32) -> u32 {
    FIRST_BITS + level * STEP_BITS
}

/// The bytes of strings, and the names of their chunks at the lowest `levels` levels.
#[derive(Clone, Copy, Debug)]
pub(in crate::primitives) struct Names<'a> {
    bytes: View<'a, u8>,
    names: View<'a, u32>,
    levels: u32,
}

impl<'a> Names<'a> {
    /// Sets the arguments of `compare.wgsl`.
    pub(in crate::primitives) fn bind<'r, 'e>(self, launch: Launch<'r, 'e>) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        with_levels(launch, self.levels).read("bytes", self.bytes).read("names", self.names)
    }
}

fn with_levels<'r, 'e>(launch: Launch<'r, 'e>, levels: u32) -> Launch<'r, 'e> {
    launch.param("first_bits", FIRST_BITS).param("step_bits", STEP_BITS).param("levels", levels)
}

/// Text whose chunks have their names.
pub(super) struct Named<'a> {
    bytes: View<'a, u8>,
    names: Array<u32>,
    levels: u32,
}

impl<'a> Named<'a> {
    /// Records the naming of every size of chunk that two strings could share.
    pub(super) fn new(rec: &mut Recorder<'_>, text: Text<'a>) -> Result<Self> {
        let bytes = text.bytes;
        let slots = |level| ((bytes.len() as u64) >> chunk_bits(level)) as usize;
        let mut named = Self { bytes, names: rec.scratch(2 * slots(0))?, levels: 0 };
        while slots(named.levels) >= 2 {
            let mut chunks = text.substrings(rec, chunk_bits(named.levels), slots(named.levels))?;
            named.comparison().sort::<_, u32>(rec, ItemsMut { keys: chunks.view_mut(), values: None }, None)?;
            with_levels(rec.launch(NAMES.of::<Substring>().and::<u8>()), named.levels)
                .read("bytes", bytes)
                .read("sorted", &chunks)
                .write("names", &mut named.names)
                .steps(1024)
                .invocations(chunks.len())?;
            named.levels += 1;
        }
        Ok(named)
    }

    pub(super) fn comparison(&self) -> Comparison<'_> {
        Comparison::Text(Names { bytes: self.bytes, names: self.names.view(), levels: self.levels })
    }
}
