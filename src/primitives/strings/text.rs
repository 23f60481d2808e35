//! One or two sets of strings in one array of bytes, and the kernels that read their offsets.

use super::Strings;
use super::names::{SUBSTRINGS_OF_BYTES, Substring};
use crate::gpu::{Kernel, Launch};
use crate::primitives::{Scan, Sum};
use crate::{Array, Recorder, Result, View, ViewMut};

pub(in crate::primitives) static SUBSTRINGS: Kernel =
    Kernel::new("primitives/strings/substrings").types(SUBSTRINGS_OF_BYTES);
pub(in crate::primitives) static LENGTHS: Kernel = Kernel::new("primitives/strings/lengths");
pub(in crate::primitives) static GATHER: Kernel = Kernel::new("primitives/strings/gather").types(SUBSTRINGS_OF_BYTES);

/// `bytes` holds those of `first` and then those of `second`.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub(super) bytes: View<'a, u8>,
    pub(super) first: Strings<'a>,
    pub(super) second: Option<Strings<'a>>,
}

impl<'a> Text<'a> {
    pub(super) fn of(strings: Strings<'a>) -> Self {
        Self { bytes: strings.bytes, first: strings, second: None }
    }

    /// Sets the arguments of `offsets.wgsl`.
    fn with_offsets<'r, 'e>(&self, launch: Launch<'r, 'e>) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        let second_bytes = self.second.map_or(0, |second| second.bytes.len());
        launch
            .param("first_bytes", self.first.bytes.len() as u32)
            .param("second_bytes", second_bytes as u32)
            .read("offsets", self.first.offsets)
            .read_some("second_offsets", self.second.map(|second| second.offsets))
    }

    /// Records listing `count` chunks of 2^`bits` bytes, or whole strings if `bits` is 0. There must be a string.
    pub(super) fn substrings(&self, rec: &mut Recorder<'_>, bits: u32, count: usize) -> Result<Array<Substring>> {
        let mut substrings = rec.scratch(count)?;
        self.with_offsets(rec.launch(SUBSTRINGS.of::<Substring>().and::<u8>()))
            .param("bits", bits)
            .read("bytes", self.bytes)
            .write("substrings", &mut substrings)
            .invocations(count)?;
        Ok(substrings)
    }

    /// Records copying the strings that `order` names. `offsets` is one longer than `order`.
    pub(super) fn gather(
        &self,
        rec: &mut Recorder<'_>,
        order: View<'_, u32>,
        bytes: ViewMut<'_, u8>,
        mut offsets: ViewMut<'_, u32>,
    ) -> Result<()> {
        let launch = self.with_offsets(rec.launch(LENGTHS.plain()));
        launch.read("order", order).write("lengths", &mut offsets).invocations(order.len() + 1)?;
        Scan::exclusive(Sum).record_in_place(rec, &mut offsets)?;
        let packs = bytes.view().packs();
        self.with_offsets(rec.launch(GATHER.of::<Substring>().and::<u8>()))
            .read("bytes", self.bytes)
            .read("order", order)
            .read("new_offsets", &offsets)
            .write("gathered", bytes)
            .steps(64)
            .invocations(packs)
    }
}
