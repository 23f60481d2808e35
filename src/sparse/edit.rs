//! Changing a matrix's values in place.

use super::{Csr, Value};
use crate::error::check_length;
use crate::gpu::Kernel;
use crate::scalar::VALUES;
use crate::{Error, Recorder, Result, View};

pub(super) static CHANGE: Kernel = Kernel::new("sparse/edit/change").types(&[VALUES]);

/// A part of a matrix, by its place against the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Region {
    /// Everything.
    All,
    /// The diagonal.
    Diagonal,
    /// Everything but the diagonal.
    OffDiagonal,
    /// The lower triangle with the diagonal.
    Lower,
    /// The lower triangle without the diagonal.
    StrictlyLower,
    /// The upper triangle with the diagonal.
    Upper,
    /// The upper triangle without the diagonal.
    StrictlyUpper,
}

impl Region {
    /// The word that `shaders/sparse/edit/region.wgsl` has a table of.
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::All => 0b111,
            Self::Diagonal => 0b010,
            Self::OffDiagonal => 0b101,
            Self::Lower => 0b011,
            Self::StrictlyLower => 0b001,
            Self::Upper => 0b110,
            Self::StrictlyUpper => 0b100,
        }
    }
}

enum Change<'a, T> {
    Add(T),
    Multiply(T),
    MultiplyRows(View<'a, T>),
    MultiplyColumns(View<'a, T>),
}

impl<T: Value> Csr<T> {
    /// Records multiplying the entries in a region by `factor`.
    ///
    /// ```
    /// use lanework::sparse::{Csr, Region, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let mut a = Csr::new(&gpu, &Stencil::Poisson2d.triplets::<f32>(2)?)?;
    /// let (mut first_row, mut rec) = (gpu.zeros(4)?, gpu.record());
    /// a.scale(&mut rec, Region::OffDiagonal, 2.0)?;
    /// a.shift(&mut rec, Region::Diagonal, 1.0)?;
    /// a.row(&mut rec, 0, &mut first_row)?;
    /// rec.submit()?;
    /// assert_eq!(first_row.to_vec()?, [5.0, -2.0, -2.0, 0.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn scale(&mut self, rec: &mut Recorder<'_>, region: Region, factor: T) -> Result<()> {
        self.change(rec, region, Change::Multiply(factor))
    }

    /// Records adding `amount` to the stored entries in a region.
    ///
    /// For [`Region::Diagonal`] that is A + amount · I, and it is an error if a diagonal entry is not stored.
    /// [`add`](Self::add) with the [`identity`](Self::identity) stores them.
    pub fn shift(&mut self, rec: &mut Recorder<'_>, region: Region, amount: T) -> Result<()> {
        if let Some(row) = self.pattern.profile.gap_in_diagonal.filter(|_| region == Region::Diagonal) {
            return Err(Error::invalid(format!(
                "row {row} (counting from 0) has no diagonal entry to shift; add a multiple of the identity instead"
            )));
        }
        self.change(rec, region, Change::Add(amount))
    }

    /// Records A = D A, where D has `factors` on its diagonal.
    pub fn scale_rows<'v>(&mut self, rec: &mut Recorder<'_>, factors: impl Into<View<'v, T>>) -> Result<()> {
        let factors = factors.into();
        check_length("the array of the rows' factors", factors.len(), self.rows())?;
        self.change(rec, Region::All, Change::MultiplyRows(factors))
    }

    /// Records A = A D, where D has `factors` on its diagonal.
    pub fn scale_columns<'v>(&mut self, rec: &mut Recorder<'_>, factors: impl Into<View<'v, T>>) -> Result<()> {
        let factors = factors.into();
        check_length("the array of the columns' factors", factors.len(), self.columns())?;
        self.change(rec, Region::All, Change::MultiplyColumns(factors))
    }

    fn change(&mut self, rec: &mut Recorder<'_>, region: Region, change: Change<'_, T>) -> Result<()> {
        let (amount, by_row, by_column) = match change {
            Change::Add(amount) | Change::Multiply(amount) => (amount, None, None),
            Change::MultiplyRows(factors) => (T::ONE, Some(factors), None),
            Change::MultiplyColumns(factors) => (T::ONE, None, Some(factors)),
        };
        (self.pattern.bind(rec.launch(CHANGE.of::<T>()), "a"))
            .param("region", region.bits())
            .flag("adds", matches!(change, Change::Add(_)))
            .param("amount", amount)
            .read_some("row_amounts", by_row)
            .read_some("column_amounts", by_column)
            .write("values", &mut self.values)
            .invocations(self.pattern.entries())
    }
}
