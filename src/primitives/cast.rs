//! Converting between integer types.

use std::ops::{BitAnd, Not};

use crate::error::check_length;
use crate::gpu::{Kernel, Sections};
use crate::scalar::PARTS;
use crate::{Element, Number, Recorder, Result, View, ViewMut};

pub(super) static CAST: Kernel = Kernel::new("primitives/cast").types(&[PARTS]);

/// Records `output[i] = input[i] as U`, from any integer type to one of 32 or 64 bits. What doesn't fit wraps.
///
/// ```
/// use lanework::primitives::cast;
///
/// let gpu = lanework::Gpu::open()?;
/// let (narrow, mut wide) = (gpu.upload(&[-3i8, 100])?, gpu.zeros::<i64>(2)?);
/// let mut rec = gpu.record();
/// cast(&mut rec, &narrow, &mut wide)?;
/// rec.submit()?;
/// assert_eq!(wide.to_vec()?, [-3, 100]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn cast<'v, T: Number + PartialOrd + Not<Output = T>, U: Number + BitAnd>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    output: impl Into<ViewMut<'v, U>>,
) -> Result<()> {
    const { assert!(size_of::<U>() >= 4, "the output of a cast has 32 or 64 bits") };
    let (input, mut output) = (input.into(), output.into());
    check_length("the output of a cast", output.len(), input.len())?;
    // All ones is −1 in a signed type, and the greatest value in an unsigned one.
    let is_signed = !T::ZERO < T::ZERO;
    for section in Sections::new(input.len()).of(input, 1).of(&output, 1) {
        let (input, words) = (input.rows(&section, 1)?, output.rows_mut(&section, 1)?.cast::<u32>());
        let (from, to) = (size_of::<T>(), size_of::<U>());
        match from {
            1 => launch(rec, input.cast::<u8>(), words, from, to, is_signed),
            2 => launch(rec, input.cast::<u16>(), words, from, to, is_signed),
            _ => launch(rec, input.cast::<u32>(), words, from, to, is_signed),
        }?;
    }
    Ok(())
}

fn launch<Part: Element>(
    rec: &mut Recorder<'_>,
    input: View<'_, Part>,
    output: ViewMut<'_, u32>,
    input_bytes: usize,
    output_bytes: usize,
    is_signed: bool,
) -> Result<()> {
    let words = output.len();
    rec.launch(CAST.of::<Part>())
        .param("parts", (input_bytes / size_of::<Part>()) as u32)
        .param("words", (output_bytes / 4) as u32)
        .param("sign_bit", u32::from(is_signed) << (8 * size_of::<Part>() - 1))
        .read("input", input)
        .write("output", output)
        .invocations(words)
}
