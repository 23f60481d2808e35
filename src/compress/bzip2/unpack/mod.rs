//! Decompressing.
//!
//! Blocks start at any bit and don't give their size. So every place in a window that looks like the start of one is
//! read, all at once, and the host then follows the chain in which each block starts where the last one ended.
//!
//! | Stage | Method |
//! |---|---|
//! | Finding blocks | Every bit is tested for the magic number. |
//! | Huffman codes | A workgroup for each block finds its groups in turn, by leaps of 4 and 16 codes, or by a walk on a software adapter. The groups are then decoded in parallel. |
//! | Move-to-front | A scan composes the permutations of the chunks. |
//! | Inverse transform | A stable sort, then list ranking. A periodic block repeats the cycle of its origin. |
//! | Runs | A scan of a five-state automaton finds the counts. The output is then gathered, a window at a time. |

mod chain;
mod cursor;
mod header;
mod output;
mod randomised;
mod restore;
mod runs;
mod survey;

use super::budget::{Arrays, capacity};
use super::job::{Coder, Sink, Urgency};
use crate::compress::blocks::bytes_of_mut;
use crate::compress::kernels::{GROUP, MOST_GROUPS};
use crate::{Gpu, Recorder, Result};
use chain::Chain;
use restore::Restorer;
pub(crate) use runs::COMPOSE_STATES;
use survey::{Search, Verdict};

/// The most bytes of one compressed block. 20-bit codes for every symbol make 2.3 MB, and only a table that steps up and
/// down for no reason can make more.
const LARGEST_BLOCK: usize = 4 << 20;

pub(super) struct Unpacker {
    gpu: Gpu,
    capacity: usize,
    input: Arrays<1>,
    chain: Chain,
    restorer: Restorer,
}

fn window_for(capacity: usize) -> usize {
    capacity.max(LARGEST_BLOCK + 16)
}

impl Unpacker {
    pub(super) fn new(gpu: &Gpu, budget: u64) -> Result<Self> {
        let capacity = capacity(gpu, budget, MOST_GROUPS * GROUP, 5)?;
        let (input, restorer) = (Arrays::new(window_for(capacity), [1]), Restorer::new(capacity));
        Ok(Self { gpu: gpu.clone(), capacity, input, chain: Chain::default(), restorer })
    }

    /// Restores the blocks that lie wholly in the window.
    fn unpack(&mut self, rec: &mut Recorder<'_>, window: &[u8], sink: Sink<'_>) -> Result<()> {
        if !self.chain.seek_block(window)? {
            return Ok(());
        }
        let [words] = self.input.fit(rec, window.len())?;
        // Anything recorded with a new array must come before the upload.
        rec.flush()?;
        bytes_of_mut(words, window.len()).write(window)?;
        let mut search = Search::new(rec, window, words.slice(..window.len().div_ceil(4))?, self.capacity)?;
        loop {
            let (survey, mut blocks) = (search.survey(rec, self.chain.bit())?, Vec::new());
            let mut follow = || {
                while let Some(verdict) = survey.verdict(self.chain.bit()) {
                    match verdict {
                        Verdict::Whole(block) => blocks.push(self.chain.accept(block)),
                        Verdict::Faulty(cause) => return Err(self.chain.place().fault(cause)),
                        Verdict::Unfinished => return Ok(false),
                    }
                    if !self.chain.seek_block(window)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            };
            let goes_on = follow();
            self.restorer.restore(rec, &survey, &blocks, sink)?;
            if !goes_on? {
                return Ok(());
            }
        }
    }
}

impl Coder for Unpacker {
    fn window(&self) -> usize {
        window_for(self.capacity)
    }

    fn step(&mut self, input: &[u8], urgency: Urgency, sink: Sink<'_>) -> Result<usize> {
        let outcome = self.unpack(&mut self.gpu.record().with_rounded_scratch(), input, sink);
        self.restorer.output.deliver(sink).and(outcome)?;
        if urgency == Urgency::Finish {
            self.chain.finish(input)?;
        }
        Ok(self.chain.leave_window())
    }
}
