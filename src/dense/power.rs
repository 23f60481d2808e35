//! Raising a vector's elements to a power.

use super::norms::{variant_for, with_magnitudes};
use crate::gpu::Kernel;
use crate::{Error, Recorder, Result, Value, ViewMut};

pub(super) static POWER: Kernel = with_magnitudes("dense/power");

/// Records `x[i] = x[i]^exponent`, with a complex number on its principal branch.
///
/// A negative real number to a power that is not whole gives NaN, zero to a negative power gives infinity, and
/// anything to the power 0 gives 1. Integers take only whole exponents from 0 up, and wrap.
///
/// It uses only multiplication, division and square roots, since WGSL has no `exp` or `log` for `f64`. An exponent with a
/// long binary fraction, such as 1/3, takes up to 65 roots for each element. In tests with exponents up to 7.3, the error is
/// within 20 units in the last place of `f32`, and within 80 of `f64`, which includes the reference's own error.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let mut diagonal = gpu.upload(&[4.0f64, 0.25])?;
/// let mut rec = gpu.record();
/// lanework::dense::power(&mut rec, &mut diagonal, -0.5)?;
/// rec.submit()?;
/// assert_eq!(diagonal.to_vec()?, [0.5, 2.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn power<'v, T: Value>(rec: &mut Recorder<'_>, x: impl Into<ViewMut<'v, T>>, exponent: f64) -> Result<()> {
    let (x, size, is_integer) = (x.into(), exponent.abs(), T::WGSL.is_i32());
    if !(0.0..=f64::from(u32::MAX)).contains(&size) {
        return Err(Error::invalid(format!("the exponent is {exponent}, but its magnitude must be below 2^32")));
    }
    if is_integer && (exponent < 0.0 || exponent.fract() != 0.0) {
        return Err(Error::invalid(format!("the exponent is {exponent}, but integers take a whole one from 0 up")));
    }
    let (len, mut launch) = (x.len(), rec.launch(variant_for::<T>(&POWER)).param("whole", size as u32));
    if !is_integer {
        let fraction = (size.fract() * 2f64.powi(64)) as u64;
        launch = launch.param("fraction_high", (fraction >> 32) as u32).param("fraction_low", fraction as u32);
        launch = launch.flag("inverts", exponent < 0.0);
    }
    launch.write("x", x).steps(if is_integer { 8 } else { 256 }).invocations(len)
}
