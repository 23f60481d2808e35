//! Questions about a device matrix. Each waits for the submitted work, and reads back only its answer.

use super::BitMatrix;
use super::block::Pack;
use super::sections::row_sections;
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
        for part in row_sections(&[self.source().rows(0..size)]) {
            rec.launch(FIRST_DIAGONAL.plain())
                .size("size", part.len())
                .size("corner", part.start)
                .read_words("matrix", self.source().rows(part.clone()).columns(part.clone()))
                .write("first", &mut first)
                .invocations(part.len().div_ceil(32))?;
        }
        Ok(Some(rec.wait_for(first.view())?[0] as usize).filter(|&index| index < size))
    }

    fn count_differences(&self, other: Option<&Self>) -> Result<u64> {
        let mut rec = self.gpu().record();
        let sections = row_sections(&[self.source(), other.unwrap_or(self).source()]);
        let mut totals = rec.scratch::<u64>(sections.clone().count())?;
        for (index, rows) in sections.enumerate() {
            let own = self.source().rows(rows.clone()).tight().cast::<Pack>();
            let other = other.map(|other| other.source().rows(rows).tight().cast::<Pack>());
            let groups = own.len().div_ceil(Kernel::WORKGROUP * self.gpu().tuned(&COUNTED_PACKS));
            let mut shares = rec.scratch::<u64>(groups)?;
            let launch = rec.launch(COUNT.plain()).read("a", own).read_some("b", other);
            launch.write("shares", shares.view_mut().cast::<u32>()).workgroups(groups)?;
            reduce(&mut rec, &shares, totals.slice_mut(index..=index)?, Sum)?;
        }
        Ok(rec.wait_for(totals.view())?.iter().sum())
    }
}
