//! Checking that values which were not analysed have the symmetry that their factors assume.

use super::factors::key_of;
use super::kernels::ASYMMETRY;
use super::{Direct, Factoring};
use crate::scalar::epsilon;
use crate::{Result, Scalar};

/// In roundings of the scaled entries. It is above what an analysis lets pass.
const TOLERANCE: f64 = 2048.0;

impl<T: Scalar> Direct<T> {
    /// Waits to learn whether the factors, which may have read only one triangle, are those of the whole matrix.
    pub(super) fn has_assumed_symmetry(&self) -> Result<bool> {
        let (matrix, factoring) = (&self.matrix, self.analysis().factoring());
        if factoring == Factoring::Lu {
            return Ok(true);
        }
        let rec = &mut matrix.gpu().record();
        let mut is_asymmetric = rec.filled(0u32, 1)?;
        matrix
            .pattern
            .bind(rec.launch(ASYMMETRY.of::<T>()), "a")
            .flag("conjugates", factoring.conjugates())
            .param("tolerance", key_of::<T>(TOLERANCE * epsilon::<T>()))
            .read("values", matrix.values())
            .read("exponents", &self.factors()?.exponents)
            .write("is_asymmetric", &mut is_asymmetric)
            .invocations(matrix.entries())?;
        Ok(rec.wait_for(is_asymmetric.view())? == [0])
    }
}
