//! Telling apart the builds of PETSc whose values have the same size, from their bits.
//!
//! | Build | Has the size of | Shown by |
//! |---|---|---|
//! | Complex, single precision | Real double | A purely imaginary value, 20 different imaginary parts, or real values of several sizes that use all their digits |
//! | Real, quadruple precision | Complex double | A value whose second half would be an imaginary part above 1e70 |
//!
//! Doubles don't have these patterns by chance. A file with only a few short numbers, such as a stencil's 4 and −1, shows
//! none of them, and is read as doubles.

use std::collections::HashSet;

/// Whether these doubles are really pairs of singles.
pub(super) fn is_complex_single(doubles: &[f64]) -> bool {
    // A double's low half is random, and passes for an imaginary part this near the real one in one case of four.
    const NEAR_EXPONENTS: u32 = 32;
    const ENOUGH_IMAGINARY_PARTS: usize = 20;
    // Whole numbers and fixed-point ones fill exactly the high half at only one exponent.
    const ENOUGH_EXPONENTS: usize = 4;

    let exponent = |single: u32| single >> 23 & 0xff;
    let (mut imaginary_parts, mut full_exponents, mut has_pure_imaginary) = (HashSet::new(), HashSet::new(), false);
    for bits in doubles.iter().map(|double| double.to_bits()) {
        match ((bits >> 32) as u32 & !(1 << 31), bits as u32 & !(1 << 31)) {
            (real, 0) if real & 1 == 1 && bits as u32 == 0 => {
                full_exponents.insert(real >> 20);
            }
            (_, 0) => {}
            // As a double, this would be below 1e-313.
            (0, imaginary) if exponent(imaginary) > 0 => has_pure_imaginary = true,
            (real, imaginary) if exponent(real).abs_diff(exponent(imaginary)) <= NEAR_EXPONENTS => {
                imaginary_parts.insert(imaginary);
            }
            _ => return false,
        }
    }
    has_pure_imaginary || imaginary_parts.len() >= ENOUGH_IMAGINARY_PARTS || full_exponents.len() >= ENOUGH_EXPONENTS
}

/// Whether these real and imaginary parts are really the halves of numbers in quadruple precision.
///
/// With its wider exponent, a number from 1e-38 to 1e38 has a high half that reads as a double near 1. The low half
/// is random, and often reads as a vast one.
pub(super) fn is_real_quadruple(parts: &[f64]) -> bool {
    let is_near_one = |high: f64| high == 0.0 || (1.0 / 128.0..512.0).contains(&high.abs());
    let is_vast = |low: f64| low.is_finite() && low.abs() > 1e70;
    parts.chunks(2).all(|pair| is_near_one(pair[0])) && parts.chunks(2).any(|pair| is_vast(pair[1]))
}
