//! The bytes of a checkpoint. docs/reference/results.md has the layout of each version.
//!
//! Nothing in it depends on how devices store a lattice, or on how many ranks share it.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use flate2::{CrcReader, CrcWriter};

use crate::io::{output, reserve};
use crate::lattice::simulation::MOST_STEPS;
use crate::{Error, Result};

const MAGIC: &[u8; 16] = b"lanework lattice";
const VERSION: u64 = 4;
const OLDEST_VERSION: u64 = 2;
const WORDS_AT_ONCE: u64 = 1 << 16;

/// The words of the state, a piece at a time.
pub(super) type Pieces<'a> = &'a mut dyn Iterator<Item = Result<Vec<u64>>>;

/// The lists that come before the state, in the file's order.
pub(in crate::lattice) struct Header {
    /// What tells this simulation from another. Its last word is the time step.
    pub(super) identity: Vec<u64>,
    /// The words of a [`Clock`].
    pub(super) clock: Vec<u64>,
    /// The bits of each reaction's rate.
    pub(super) rates: Vec<u64>,
    /// The region of each site, eight to a word.
    pub(in crate::lattice) regions: Vec<u64>,
    /// How far a run has written its folder.
    pub(in crate::lattice) notes: Vec<u64>,
}

/// How far a simulation has got, and the choices that it must go on with.
pub(super) struct Clock {
    pub(super) step: u64,
    pub(super) time: f64,
    pub(super) has_site_rates: bool,
    pub(super) has_tree: bool,
    /// The timed changes of a model on a lattice that have been made.
    pub(super) changes_made: u64,
}

impl Clock {
    pub(super) fn words(&self) -> Vec<u64> {
        vec![self.step, self.time.to_bits(), self.has_site_rates.into(), self.has_tree.into(), self.changes_made]
    }

    /// `None` if no simulation could have written these words. Those that an earlier version lacks take the values
    /// that all its simulations had.
    pub(super) fn parse(words: &[u64]) -> Option<Self> {
        let &[step @ ..MOST_STEPS, time, ..] = words else { return None };
        let flag = |index: usize, default: bool| match words.get(index) {
            None => Some(default),
            Some(0) => Some(false),
            Some(1) => Some(true),
            Some(_) => None,
        };
        Some(Self {
            step,
            time: not_negative(time)?,
            has_site_rates: flag(2, true)?,
            has_tree: flag(3, false)?,
            changes_made: words.get(4).copied().unwrap_or(0),
        })
    }
}

/// The number that has these bits, if it is finite and not negative.
pub(super) fn not_negative(bits: u64) -> Option<f64> {
    Some(f64::from_bits(bits)).filter(|number| (0.0..=f64::MAX).contains(number))
}

impl Header {
    /// Reads that of a checkpoint, and checks the whole file.
    #[cfg(feature = "model-files")]
    pub(in crate::lattice) fn read(path: &Path) -> Result<Self> {
        Ok(Checkpoint::read(path, &mut |_| false)?.header)
    }

    /// Writes a checkpoint with this header, and then the `len` words of the state as they come.
    pub(super) fn write(&self, path: &Path, len: u64, state: Pieces<'_>) -> Result<()> {
        let mut failure = None;
        let written = output::write(path, |file| {
            let mut checked = CrcWriter::new(file);
            checked.write_all(MAGIC)?;
            let mut put = |words: &[u64]| checked.write_all(bytemuck::cast_slice(words));
            put(&[VERSION])?;
            for list in [&self.identity, &self.clock, &self.rates, &self.regions, &self.notes] {
                put(&[list.len() as u64])?;
                put(list)?;
            }
            put(&[len])?;
            for piece in state {
                put(&piece.map_err(|error| io::Error::other(failure.insert(error).to_string()))?)?;
            }
            let sum = checked.crc().sum();
            checked.into_inner().write_all(&sum.to_le_bytes())
        });
        failure.map_or(written, Err)
    }
}

pub(super) struct Checkpoint {
    pub(super) header: Header,
    /// The particles of a lattice. If the model is well mixed, the counts and then the words for its events.
    pub(super) state: Vec<u64>,
    pub(super) crc: u32,
}

impl Checkpoint {
    /// Reads a checkpoint, with those words of its state that `keeps` picks.
    pub(super) fn read(path: &Path, keeps: &mut dyn FnMut(u64) -> bool) -> Result<Self> {
        let (origin, stream) = crate::io::input::open(path)?;
        let (is_checkpoint, stream) = origin.starts_with(stream, MAGIC)?;
        if !is_checkpoint {
            return Err(fault(path, "this is not a checkpoint of a simulation"));
        }
        let damaged = || fault(path, "the checkpoint is damaged or cut short");
        let failed =
            |error: io::Error| if error.kind() == ErrorKind::UnexpectedEof { damaged() } else { origin.failure(error) };
        let mut stream = CrcReader::new(stream);
        let mut take = |count: u64| {
            let mut words = vec![0_u64; count as usize];
            stream.read_exact(bytemuck::cast_slice_mut(&mut words)).map(|()| words).map_err(failed)
        };
        // The magic bytes are the first two words.
        let version = take(3)?[2];
        if !(OLDEST_VERSION..=VERSION).contains(&version) {
            let message = format!(
                "format version {version} needs another lanework; this one reads {OLDEST_VERSION} to {VERSION}"
            );
            return Err(fault(path, &message));
        }
        let mut take_list = |keeps: &mut dyn FnMut(u64) -> bool| -> Result<Vec<u64>> {
            let (mut list, mut left) = (Vec::new(), take(1)?[0]);
            while left > 0 {
                let words = take(left.min(WORDS_AT_ONCE))?;
                left -= words.len() as u64;
                reserve(&mut list, words.len())?;
                list.extend(words.into_iter().filter(|&word| keeps(word)));
            }
            Ok(list)
        };
        let mut whole = || take_list(&mut |_| true);
        let header =
            Header { identity: whole()?, clock: whole()?, rates: whole()?, regions: whole()?, notes: whole()? };
        let state = take_list(keeps)?;
        let (crc, mut end) = (stream.crc().sum(), Vec::new());
        stream.take(5).read_to_end(&mut end).map_err(failed)?;
        if end == crc.to_le_bytes() { Ok(Self { header, state, crc }) } else { Err(damaged()) }
    }
}

pub(super) fn fault(path: &Path, message: &str) -> Error {
    Error::Parse { path: path.to_owned(), line: None, message: message.into() }
}
