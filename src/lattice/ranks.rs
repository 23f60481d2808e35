//! What a simulation needs of the processes that share it. `cluster` supplies it for a group of ranks.

use std::ops::Range;

use crate::{Error, Result};

/// The processes that share a simulation. All of them make the same calls in the same order.
///
/// A rank that fails inside [`together`](Self::together) ends the others' waits with its error.
///
/// What the methods do by default is right for a process that is alone.
pub trait Ranks {
    /// This process's number.
    fn rank(&self) -> usize {
        0
    }

    /// The number of processes.
    fn count(&self) -> usize {
        1
    }

    /// A rank's part of `len` things that are dealt out evenly and in order.
    fn share(&self, _rank: usize, len: usize) -> Range<usize> {
        0..len
    }

    /// Runs `work` once, and fails on every rank if it fails on any.
    fn together(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        work()
    }

    /// Adds up each value over the ranks.
    fn sum(&self, _values: &mut [u64]) -> Result<()> {
        Ok(())
    }

    /// The words of all ranks, one rank after another.
    fn join(&self, words: Vec<u32>) -> Result<Vec<u32>> {
        Ok(words)
    }

    /// Like [`join`](Self::join), but only rank 0 gets the words.
    fn gather(&self, words: Vec<u64>) -> Result<Vec<u64>> {
        Ok(words)
    }

    /// Sends words to some other ranks, each of which names this one in turn, and returns theirs.
    fn exchange(&self, _messages: &[(usize, Vec<u32>)]) -> Result<Vec<Vec<u32>>> {
        Ok(Vec::new())
    }
}

/// One process that has a simulation to itself.
#[derive(Clone, Copy, Debug)]
pub struct Alone;

impl Ranks for Alone {}

/// [`Ranks::together`] for work that has a result.
pub(super) fn together<T>(ranks: &dyn Ranks, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (mut work, mut result) = (Some(work), None);
    ranks.together(&mut || {
        if let Some(work) = work.take() {
            result = Some(work()?);
        }
        Ok(())
    })?;
    Ok(result.expect("work that succeeds on every rank has run on this one"))
}

/// Waits until every rank has got this far.
pub(super) fn meet(ranks: &dyn Ranks) -> Result<()> {
    ranks.sum(&mut [])
}

/// The numbers of each rank, in order.
pub(super) fn from_each<const N: usize>(ranks: &dyn Ranks, numbers: [u64; N]) -> Result<Vec<[u64; N]>> {
    let all: Vec<u64> = bytemuck::pod_collect_to_vec(&ranks.join(bytemuck::cast_slice(&numbers).to_vec())?);
    Ok(all.as_chunks().0.to_vec())
}

/// The least of the ranks' values.
pub(super) fn least(ranks: &dyn Ranks, value: usize) -> Result<usize> {
    Ok(from_each(ranks, [value as u64])?.into_iter().fold(value, |least, [other]| least.min(other as usize)))
}

/// Fails unless every rank passes the same words, which describe `what`.
pub(super) fn check_alike(ranks: &dyn Ranks, words: &[u64], what: &str) -> Result<()> {
    let mut crc = flate2::Crc::new();
    crc.update(bytemuck::cast_slice(words));
    let sums = ranks.join(vec![crc.sum()])?;
    match sums.iter().position(|&sum| sum != sums[0]) {
        Some(rank) => Err(Error::invalid(format!("ranks 0 and {rank} differ in {what}"))),
        None => Ok(()),
    }
}
