//! A matrix of bits on the device: making one, moving it, and entry-by-entry logic.

use std::fmt;

use super::HostBitMatrix;
use super::block::{Area, Block, Source, Target, pitch};
use super::host::checked_words;
use super::place::{Operation, Placement};
use super::sections::row_sections;
use crate::error::check_length;
use crate::primitives::Random;
use crate::primitives::random::split_mix;
use crate::{Array, Error, Gpu, Recorder, Result, View, ViewMut};

/// A matrix of bits on the device.
///
/// A method that takes a [`Recorder`] records its work, and a matrix that it returns is filled once that is submitted.
/// One that returns a number or host data waits for the submitted work.
///
/// ```
/// use lanework::bits::BitMatrix;
///
/// let gpu = lanework::Gpu::open()?;
/// let mut rec = gpu.record();
/// let mut a = BitMatrix::identity(&mut rec, 3)?;
/// a.complement(&mut rec)?;
/// let corner = a.submatrix(&mut rec, ..2, 1..)?;
/// rec.submit()?;
/// assert_eq!(corner.to_host()?.to_string(), "11\n01\n");
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct BitMatrix {
    rows: usize,
    columns: usize,
    /// Padding bits are zero.
    pub(super) words: Array<u32>,
    /// About the share of ones, while the host knows it. It steers the choice of a kernel, and never a result.
    pub(super) density: Option<f32>,
}

/// The share of ones among a few thousand random words.
fn sampled_density(matrix: &HostBitMatrix) -> f32 {
    let (words, samples) = (&matrix.words, matrix.words.len().min(4096));
    let ones: u32 =
        (0..samples).map(|index| words[(split_mix(0, index) % words.len() as u64) as usize].count_ones()).sum();
    ones as f32 / (32 * samples.max(1)) as f32
}

impl BitMatrix {
    /// Uploads a matrix.
    pub fn new(gpu: &Gpu, matrix: &HostBitMatrix) -> Result<Self> {
        let mut uploaded = Self::zeros(gpu, matrix.rows(), matrix.columns())?;
        uploaded.words.write(&matrix.words)?;
        Ok(Self { density: Some(sampled_density(matrix)), ..uploaded })
    }

    /// A matrix of zeros.
    pub fn zeros(gpu: &Gpu, rows: usize, columns: usize) -> Result<Self> {
        checked_words(rows, columns)?;
        Ok(Self { rows, columns, words: gpu.zeros_in_rows(rows, pitch(columns))?, density: None })
    }

    /// Records making the identity matrix.
    pub fn identity(rec: &mut Recorder<'_>, size: usize) -> Result<Self> {
        let mut matrix = Self::zeros(rec.gpu(), size, size)?;
        Placement::new(Operation::Copy).on_diagonal().ones(rec, matrix.target())?;
        Ok(matrix)
    }

    /// Records making a matrix whose entries are ones with probability `density`, rounded to a multiple of 2⁻³².
    /// It is the same on every adapter.
    pub fn random(
        rec: &mut Recorder<'_>,
        rows: usize,
        columns: usize,
        density: f64,
        random: &mut Random,
    ) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("the density is {density}, but it must be from 0 to 1")));
        }
        let mut matrix = Self::zeros(rec.gpu(), rows, columns)?;
        let digits = (density * 2f64.powi(32)).round() as u64;
        let mut coins = Block::scratch(rec, 1, rows, columns)?;
        // From the density's last binary digit to its first, AND with a fair coin halves the chance of a one,
        // and OR halves it and adds a half.
        for digit in digits.trailing_zeros()..32 {
            for rows in row_sections(&[coins.source()]) {
                random.bits(rec, coins.target().rows(rows).tight())?;
            }
            let operation = if digits >> digit & 1 == 1 { Operation::Or } else { Operation::And };
            Placement::new(operation).block(rec, coins.source(), matrix.target())?;
        }
        if digits >> 32 == 1 {
            matrix.complement(rec)?;
        }
        Ok(Self { density: Some(density as f32), ..matrix })
    }

    /// Records making a matrix from rows of `columns.div_ceil(32)` words each, lowest bit first.
    /// Bits past the last column are ignored.
    pub fn from_words<'v>(
        rec: &mut Recorder<'_>,
        rows: usize,
        columns: usize,
        words: impl Into<View<'v, u32>>,
    ) -> Result<Self> {
        let (mut matrix, words) = (Self::zeros(rec.gpu(), rows, columns)?, words.into());
        Placement::new(Operation::Copy).block(rec, matrix.unpadded(words.len())?.of(words), matrix.target())?;
        Ok(matrix)
    }

    /// Records copying the rows to `words`, in the layout of [`BitMatrix::from_words`].
    pub fn copy_to_words<'v>(&self, rec: &mut Recorder<'_>, words: impl Into<ViewMut<'v, u32>>) -> Result<()> {
        let words = words.into();
        let mut area = self.unpadded(words.len())?;
        area.columns = self.columns.next_multiple_of(32);
        Placement::new(Operation::Copy).block(rec, self.source().padded().columns(0..area.columns), area.of(words))
    }

    fn unpadded(&self, words: usize) -> Result<Area> {
        let area = Area::pitched(1, self.rows, self.columns, self.columns.div_ceil(32));
        check_length("the array of words", words, area.words())?;
        Ok(area)
    }

    /// Waits for the submitted work and reads the matrix back.
    pub fn to_host(&self) -> Result<HostBitMatrix> {
        let mut matrix = HostBitMatrix::zeros(self.rows, self.columns)?;
        self.words.read_into(&mut matrix.words)?;
        Ok(matrix)
    }

    /// The device that holds the matrix.
    pub fn gpu(&self) -> &Gpu {
        self.words.gpu()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Records making a copy.
    pub fn copy(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let mut copy = Self::zeros(rec.gpu(), self.rows, self.columns)?;
        rec.copy(&self.words, &mut copy.words)?;
        Ok(Self { density: self.density, ..copy })
    }

    /// Records `self = self AND other`.
    pub fn and(&mut self, rec: &mut Recorder<'_>, other: &Self) -> Result<()> {
        self.combine(rec, Operation::And, other)
    }

    /// Records `self = self OR other`, which is the Boolean sum.
    pub fn or(&mut self, rec: &mut Recorder<'_>, other: &Self) -> Result<()> {
        self.combine(rec, Operation::Or, other)
    }

    /// Records `self = self XOR other`, which is the sum over GF(2).
    pub fn xor(&mut self, rec: &mut Recorder<'_>, other: &Self) -> Result<()> {
        self.combine(rec, Operation::Xor, other)
    }

    /// Records `self = NOT self`.
    pub fn complement(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        Placement::new(Operation::Xor).ones(rec, self.target())
    }

    fn combine(&mut self, rec: &mut Recorder<'_>, operation: Operation, other: &Self) -> Result<()> {
        other.check_shape("the other matrix", self.rows, self.columns)?;
        Placement::new(operation).block(rec, other.source(), self.target())
    }

    /// Fails unless the matrix that `what` describes has this shape.
    pub(super) fn check_shape(&self, what: &str, rows: usize, columns: usize) -> Result<()> {
        if (self.rows, self.columns) == (rows, columns) {
            return Ok(());
        }
        Err(Error::shape(format!("{what} is {} x {}, but {rows} x {columns} is needed", self.rows, self.columns)))
    }

    /// The side of a square matrix, for the work that `what` describes.
    pub(super) fn side(&self, what: &str) -> Result<usize> {
        let Self { rows, columns, .. } = *self;
        if rows == columns {
            return Ok(rows);
        }
        Err(Error::shape(format!("{what} needs a square matrix, but this one is {rows} x {columns}")))
    }

    pub(super) fn source(&self) -> Source<'_> {
        Area::whole(1, self.rows, self.columns).of(self.words.view())
    }

    pub(super) fn target(&mut self) -> Target<'_> {
        self.density = None;
        Area::whole(1, self.rows, self.columns).of(self.words.view_mut())
    }
}

impl fmt::Debug for BitMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BitMatrix[{} x {}]", self.rows, self.columns)
    }
}
