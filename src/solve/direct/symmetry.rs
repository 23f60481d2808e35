//! Checking that values which were not analysed have the symmetry that their factors assume.

use super::Factoring;
use super::factors::key_of;
use super::kernels::ASYMMETRY;
use crate::scalar::epsilon;
use crate::sparse::Csr;
use crate::{Array, Readback, Recorder, Result, Scalar};

/// In roundings of the scaled entries. It is above what an analysis lets pass.
const TOLERANCE: f64 = 2048.0;

/// Whether a matrix is known to have the symmetry of its analysis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    Known,
    Unknown,
}

/// A check that the device makes while the host records the factorisation.
pub(super) struct SymmetryCheck(Option<Readback<u32>>);

impl SymmetryCheck {
    /// Submits the check, if there is anything to check. `exponents` scale the rows and then the columns.
    pub(super) fn start<T: Scalar>(
        rec: &mut Recorder<'_>,
        (matrix, symmetry): (&Csr<T>, Symmetry),
        factoring: Factoring,
        exponents: &Array<i32>,
    ) -> Result<Self> {
        if symmetry == Symmetry::Known || factoring == Factoring::Lu {
            return Ok(Self(None));
        }
        let mut is_asymmetric = rec.filled(0u32, 1)?;
        matrix
            .pattern
            .bind(rec.launch(ASYMMETRY.of::<T>()), "a")
            .flag("conjugates", factoring.conjugates())
            .param("tolerance", key_of::<T>(TOLERANCE * epsilon::<T>()))
            .read("values", matrix.values())
            .read("exponents", exponents)
            .write("is_asymmetric", &mut is_asymmetric)
            .invocations(matrix.entries())?;
        let readback = rec.read(&is_asymmetric)?;
        rec.flush()?;
        Ok(Self(Some(readback)))
    }

    /// Waits to learn whether the factors, which may have read only one triangle, are those of the whole matrix.
    pub(super) fn has_passed(self) -> Result<bool> {
        self.0.map_or(Ok(true), |is_asymmetric| Ok(is_asymmetric.wait()? == [0]))
    }
}
