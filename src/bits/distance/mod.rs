//! Upper bounds on the minimum distance of a code, from random information sets.

pub(super) mod trials;

use std::fmt;
use std::ops::ControlFlow;

use super::block::PACK_BITS;
use super::{BitMatrix, Elimination, HostBitMatrix, Product, Semiring};
use crate::error::check_limit;
use crate::primitives::Random;
use crate::{Error, Result};
use trials::Trials;

const LONGEST_CODE: u64 = 1 << 17;

/// For `css` and `logical`, one invocation loops over all the ones of a codeword. There may be as many as there are
/// checks.
const MOST_TESTED_CHECKS: u64 = 1 << 15;

/// The position in a stream of random numbers has room for this many orders of the longest code.
const MOST_TRIALS: u64 = 1 << 46;

/// The lightest codeword that a [`DistanceSearch`] met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DistanceBound {
    /// Its weight. The code's distance is at most this.
    pub distance: usize,
    /// The trials that met a codeword of that weight. If they are few, more trials may find a lighter one.
    pub times_met: u64,
    /// The columns in which it has a one, in ascending order. It has been checked against the matrices.
    pub witness: Vec<usize>,
}

/// How far a [`DistanceSearch`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DistanceProgress {
    /// The trials that have ended.
    pub trials_done: u64,
    /// All the trials. A CSS code has those of both its sides.
    pub trials: u64,
    /// The least weight so far, on the side that is being searched.
    pub distance: usize,
}

/// A search for light codewords, which bounds the minimum distance of a code from above.
///
/// Each trial reduces the parity checks with their columns in a random order. Every column that gets no pivot then gives a
/// codeword, made of that column and the pivot columns that add up to it. The same seed gives the same result on every
/// adapter.
///
/// A code may have 131,072 columns. For [`css`](Self::css) and [`logical`](Self::logical), a matrix of checks may have
/// 32,768 independent rows. A code with no codeword that counts is an error, and so are CSS checks that don't commute.
///
/// ```
/// use lanework::bits::{BitMatrix, DistanceSearch, HostBitMatrix};
///
/// let gpu = lanework::Gpu::open()?;
/// let hamming = BitMatrix::new(&gpu, &HostBitMatrix::from_fn(3, 7, |row, column| (column + 1) >> row & 1 == 1)?)?;
/// assert_eq!(DistanceSearch::new(100).classical(&hamming)?.distance, 3);
/// // Steane's code has those checks for both X and Z.
/// let [x_checks, z_checks] = DistanceSearch::new(100).seed(7).css(&hamming, &hamming)?;
/// assert_eq!(x_checks.distance.min(z_checks.distance), 3);
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use]
pub struct DistanceSearch<'a> {
    trials: u64,
    seed: u64,
    on_progress: Box<dyn FnMut(DistanceProgress) -> ControlFlow<()> + 'a>,
}

impl<'a> DistanceSearch<'a> {
    /// A search of this many trials, with the seed 0.
    pub fn new(trials: u64) -> Self {
        Self { trials, seed: 0, on_progress: Box::new(|_| ControlFlow::Continue(())) }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets a function that is called after each batch of trials. `Break` ends the work with [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl FnMut(DistanceProgress) -> ControlFlow<()> + 'a) -> Self {
        Self { on_progress: Box::new(callback), ..self }
    }

    /// Searches the x other than zero with H x = 0, where H is `checks`.
    pub fn classical(&mut self, checks: &BitMatrix) -> Result<DistanceBound> {
        self.check_size(checks)?;
        self.search(checks, None, 0, 1)
    }

    /// Searches the x with H x = 0 and L x ≠ 0, where H is `checks` and L is `observables`. These are the errors that
    /// change a logical value without being detected.
    pub fn logical(&mut self, checks: &BitMatrix, observables: &BitMatrix) -> Result<DistanceBound> {
        self.check_size(checks)?;
        check_same_length(checks, observables)?;
        self.search(checks, Some(observables), 0, 1)
    }

    /// Searches both sides of a CSS code, each with all the trials. The code's distance is the lesser of the two.
    ///
    /// The first bound is on the x with `first` x = 0 that are no sum of rows of `second`. The second is the other way round.
    pub fn css(&mut self, first: &BitMatrix, second: &BitMatrix) -> Result<[DistanceBound; 2]> {
        self.check_size(first)?;
        check_same_length(first, second)?;
        let (mut overlaps, mut rec) =
            (BitMatrix::zeros(first.gpu(), first.rows(), second.rows())?, first.gpu().record());
        Product::new(Semiring::Gf2).transpose_b(true).multiply(&mut rec, first, second, &mut overlaps)?;
        rec.submit()?;
        if let Some((one, other)) = overlaps.to_host()?.ones().next() {
            return Err(Error::invalid(format!(
                "these are not the checks of a CSS code: row {one} of the first and row {other} of the second \
                 (counting from 0) share an odd number of ones"
            )));
        }
        // An x is a sum of a matrix's rows exactly if it is orthogonal to that matrix's whole null space.
        let mut side =
            |checks, other, index| self.search(checks, Some(&Elimination::new().null_space(other)?), index, 2);
        Ok([side(first, second, 0)?, side(second, first, 1)?])
    }

    fn check_size(&self, checks: &BitMatrix) -> Result<()> {
        if self.trials == 0 {
            return Err(Error::invalid("a search for the distance needs at least one trial"));
        }
        check_limit("trials of a search for the distance", self.trials, MOST_TRIALS)?;
        check_limit("columns of a code whose distance is sought", checks.columns() as u64, LONGEST_CODE)
    }

    /// A codeword counts if some row of `tests` is not orthogonal to it. This is number `side` of `sides` searches.
    fn search(
        &mut self,
        checks: &BitMatrix,
        tests: Option<&BitMatrix>,
        side: u64,
        sides: u64,
    ) -> Result<DistanceBound> {
        let independent = independent_checks(checks, tests)?;
        let random = |stream| Random::new(self.seed).stream(2 * side + stream);
        let signatures = tests.map(|tests| signatures(tests, &mut random(1))).transpose()?;
        let (mut trials, mut random) = (Trials::new(&independent, signatures.as_ref(), self.trials)?, random(0));
        let (mut best, mut done) = (DistanceBound { distance: usize::MAX, times_met: 0, witness: Vec::new() }, 0);
        while done < self.trials {
            let weights = trials.run(&mut random, (self.trials - done).min(trials.count as u64) as usize)?;
            let (trial, &least) =
                weights.iter().enumerate().min_by_key(|&(_, weight)| weight).expect("there is a trial");
            if (least as usize) < best.distance {
                best =
                    DistanceBound { distance: least as usize, times_met: 0, witness: trials.codeword(trial, least)? };
            }
            best.times_met += weights.iter().filter(|&&weight| weight as usize == best.distance).count() as u64;
            done += weights.len() as u64;
            let (trials_done, trials) = (side * self.trials + done, sides * self.trials);
            if (self.on_progress)(DistanceProgress { trials_done, trials, distance: best.distance }).is_break() {
                return Err(Error::Cancelled {});
            }
        }
        check_witness(&best, checks, tests)?;
        Ok(best)
    }
}

fn check_same_length(one: &BitMatrix, other: &BitMatrix) -> Result<()> {
    other.check_shape("the code's second matrix", other.rows(), one.columns())
}

/// Independent checks of the same code, or one row of zeros if there are none. It fails if no codeword counts.
fn independent_checks(checks: &BitMatrix, tests: Option<&BitMatrix>) -> Result<BitMatrix> {
    let (echelon, rec) = (Elimination::new().echelon(checks)?, &mut checks.gpu().record());
    let rank = echelon.pivots.len();
    if let Some(tests) = tests {
        check_limit("independent checks of a quantum code whose distance is sought", rank as u64, MOST_TESTED_CHECKS)?;
        let both = BitMatrix::stack(rec, &[checks, tests])?;
        rec.flush()?;
        if Elimination::new().rank(&both)? == rank {
            return Err(Error::invalid("this code has no distance: no undetected error changes a logical value"));
        }
    } else if rank == checks.columns() {
        return Err(Error::invalid(format!(
            "this code has no distance: its {rank} columns are independent, so only zero passes the checks"
        )));
    }
    let rows = checks.gpu().upload(&Vec::from_iter(0..rank.max(1) as u32))?;
    let independent = echelon.matrix.select_rows(rec, &rows)?;
    rec.flush()?;
    Ok(independent)
}

/// For each column, its bits in 128 random sums of the tests. A codeword that some test finds escapes them all with a chance
/// of 2⁻¹²⁸.
fn signatures(tests: &BitMatrix, random: &mut Random) -> Result<BitMatrix> {
    let (mut signatures, mut rec) = (BitMatrix::zeros(tests.gpu(), tests.columns(), PACK_BITS)?, tests.gpu().record());
    let sums = BitMatrix::random(&mut rec, tests.rows(), PACK_BITS, 0.5, random)?;
    Product::new(Semiring::Gf2).transpose_a(true).multiply(&mut rec, tests, &sums, &mut signatures)?;
    rec.submit()?;
    Ok(signatures)
}

/// Holds the witness against the matrices as they were given, on the host.
fn check_witness(bound: &DistanceBound, checks: &BitMatrix, tests: Option<&BitMatrix>) -> Result<()> {
    let columns = checks.gpu().upload(&Vec::from_iter(bound.witness.iter().map(|&column| column as u32)))?;
    let is_found_by = |matrix: &BitMatrix| -> Result<bool> {
        let mut rec = matrix.gpu().record();
        let part = matrix.select_columns(&mut rec, &columns)?;
        rec.submit()?;
        let part: HostBitMatrix = part.to_host()?;
        let ones = |row| part.row(row).unwrap_or_default().iter().map(|word| word.count_ones()).sum::<u32>();
        Ok((0..part.rows()).any(|row| ones(row) % 2 == 1))
    };
    let has_weight = bound.witness.len() == bound.distance && bound.witness.is_sorted_by(|one, other| one < other);
    if has_weight && !is_found_by(checks)? && tests.map_or(Ok(true), is_found_by)? {
        return Ok(());
    }
    Err(Error::Backend { message: "the device gave a codeword that fails its check".into() })
}

impl fmt::Debug for DistanceSearch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceSearch").field("trials", &self.trials).field("seed", &self.seed).finish_non_exhaustive()
    }
}
