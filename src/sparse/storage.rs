//! The options of a conversion.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How a [`Matrix`](super::Matrix) is laid out. It prints and parses as its name in lower case.
///
/// Below, n is the number of rows and indices count from 0. A *slot* holds an entry or padding. Padding adds nothing to a
/// product, even where x holds an infinity. [`Matrix::new`](super::Matrix::new) says when a format is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Whichever of the others should multiply fastest, judged by the matrix's structure.
    ///
    /// A matrix with under 2¹⁷ entries or 256 rows stays in CSR. For any other, it picks whichever of CSR, dense, DIA, BCSR
    /// and sliced ELL reads the fewest bytes in a product. A byte of CSR counts as 1.2 and one of BCSR as 1.15, because
    /// their loads are less regular. It times nothing, so a matrix always gets the same format.
    #[default]
    Auto,
    /// Compressed rows: offsets, columns and values, with the columns ascending in each row.
    Csr,
    /// A row and a column for each entry, in the order of CSR.
    Coo,
    /// The diagonal in slots 0 to n − 1, and then the rest in compressed rows.
    /// The matrix is square, with every diagonal entry stored.
    Mcsr,
    /// Compressed rows of d × d blocks. Element (r, c) of block k is in slot k·d² + c·d + r. Zeros fill the gaps and a
    /// ragged edge.
    Bcsr,
    /// Whole diagonals, in ascending order of column − row. A value is in slot diagonal·n + row.
    Dia,
    /// As many slots for every row as the longest has. An entry is in slot position·n + row, and padding has column −1.
    Ell,
    /// ELL as wide as the average row, rounded up, and COO for the rest.
    Hyb,
    /// Sliced ELL, in which each slice of 32 rows has a width of its own. The entries past that width go to COO.
    ///
    /// A slice is as wide as its longest row. If that is over twice its average plus 8, it is as wide as its median row
    /// instead, and it is never wider than 4,096. A slice that spans fewer than 65,535 columns has 16-bit column indices.
    Sell,
    /// Every element, column by column, in blocks of columns that each fit a binding.
    Dense,
}

impl Format {
    /// Every format, with `Auto` first.
    pub const ALL: &[Self] = {
        use Format::*;
        &[Auto, Csr, Coo, Mcsr, Bcsr, Dia, Ell, Hyb, Sell, Dense]
    };

    /// A fixed name for scripts, such as `"csr"`.
    pub fn name(self) -> &'static str {
        ["auto", "csr", "coo", "mcsr", "bcsr", "dia", "ell", "hyb", "sell", "dense"][self as usize]
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::find_by_name("sparse format", name, Self::ALL.iter().copied(), Self::name)
    }
}

/// The precision in which a matrix's values, or their real and imaginary parts, are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// That of the arithmetic.
    #[default]
    Full,
    /// `f32`, with about 7 digits.
    F32,
    /// `f16`, with about 3 digits and magnitudes up to 65,504. It loses digits below 6e-5, and gives 0 below 3e-8.
    F16,
}

/// A [`Format`] with options. A bare format converts into one, as in the example of [`Matrix`](super::Matrix).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Storage {
    pub(crate) format: Format,
    pub(super) block: Option<usize>,
    pub(super) values: Precision,
}

impl Storage {
    /// A format with full values.
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// The side of BCSR's blocks, from 1 to 4,096, which need not divide the matrix's. Other formats ignore it.
    /// The default is the side from 2 to 8 that needs the fewest bytes.
    pub fn block(mut self, side: usize) -> Self {
        self.block = Some(side);
        self
    }

    /// Rounds the values to the nearest of a narrower type, so that a product moves fewer bytes. The arithmetic stays as it is.
    pub fn values(mut self, precision: Precision) -> Self {
        self.values = precision;
        self
    }
}

impl From<Format> for Storage {
    fn from(format: Format) -> Self {
        Self::new(format)
    }
}
