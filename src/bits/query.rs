//! Questions about a device matrix. Each waits for the submitted work, and reads back only its answer.

use super::BitMatrix;
use super::block::Pack;
use crate::Result;
use crate::gpu::{Kernel, Tunable};
use crate::primitives::{Sum, reduce};

static COUNTED_PACKS: Tunable = Tunable::new("BITS_COUNTED_PACKS", 8, 8);

pub(super) static COUNT: Kernel = Kernel::new("bits/count").tuning(&[&COUNTED_PACKS]);
pub(super) static FIRST_DIAGONAL: Kernel = Kernel::new("bits/first_diagonal");

impl BitMatrix {
    /// The number of ones.
    pub fn count_ones(&self) -> Result<u64> {
        self.count_differences(None)
    }

    /// Whether the two have the same shape and the same entries.
    pub fn equals(&self, other: &Self) -> Result<bool> {
        Ok((self.rows(), self.columns()) == (other.rows(), other.columns())
            && self.count_differences(Some(other))? == 0)
    }

    /// The least `i` for which entry `(i, i)` is one. In a closure, that is the first vertex on a cycle.
    pub fn first_diagonal_one(&self) -> Result<Option<usize>> {
        let (mut rec, size) = (self.gpu().record(), self.rows().min(self.columns()));
        let mut first = rec.scratch::<u32>(1)?;
        rec.fill(&mut first, u32::MAX)?;
        rec.launch(FIRST_DIAGONAL.plain())
            .size("size", size)
            .read_words("matrix", self.source())
            .write("first", &mut first)
            .invocations(size.div_ceil(32))?;
        Ok(Some(rec.wait_for(first.view())?[0] as usize).filter(|&index| index < size))
    }

    fn count_differences(&self, other: Option<&Self>) -> Result<u64> {
        let (mut rec, packs) = (self.gpu().record(), self.words.view().cast::<Pack>());
        let groups = packs.len().div_ceil(Kernel::WORKGROUP * self.gpu().tuned(&COUNTED_PACKS));
        let (mut shares, mut total) = (rec.scratch::<u64>(groups)?, rec.scratch::<u64>(1)?);
        rec.launch(COUNT.plain())
            .read("a", packs)
            .read_some("b", other.map(|other| other.words.view().cast::<Pack>()))
            .write("shares", shares.view_mut().cast::<u32>())
            .workgroups(groups)?;
        reduce(&mut rec, &shares, &mut total, Sum)?;
        Ok(rec.wait_for(total.view())?[0])
    }
}
