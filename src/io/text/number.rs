//! The spellings of one number, and what to say about a field that is none.

use crate::Scalar;
use crate::io::is_single;

/// The value and the count of the digits, up to 15, that `text` starts with. The first eight are converted
/// together in one word, because a loop over an index of unforeseeable length costs a missed branch.
#[inline(always)]
pub(super) fn leading_digits(text: &[u8]) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let (mut value, mut length) = (0, 0);
    if let Some(&bytes) = text.first_chunk() {
        // Digits become 0 to 9. Any other byte has its top bit set, at the latest once 0x76 is added.
        let word = u64::from_le_bytes(bytes) ^ (0x30 * EACH_BYTE);
        let others = (word | word.wrapping_add(0x76 * EACH_BYTE)) & (0x80 * EACH_BYTE);
        length = others.trailing_zeros() as usize / 8;
        // The shift drops what follows and brings in leading zeros. Then neighbours join into 2, 4 and 8 digits.
        value = word.unbounded_shl(64 - 8 * length as u32);
        value = (value * 10 + (value >> 8)) & 0x00ff_00ff_00ff_00ff;
        value = (value * 100 + (value >> 16)) & 0x0000_ffff_0000_ffff;
        value = (value * 10_000 + (value >> 32)) & 0xffff_ffff;
        if length < 8 {
            return (value, length);
        }
    }
    while let (Some(digit @ b'0'..=b'9'), ..15) = (text.get(length), length) {
        (value, length) = (value * 10 + u64::from(digit - b'0'), length + 1);
    }
    (value, length)
}

/// The number that `text` starts with, rounded once to the precision of `T`, and its length.
#[inline(always)]
pub(super) fn leading_real<T: Scalar>(text: &[u8]) -> Option<(f64, usize)> {
    if is_single::<T>() {
        fast_float2::parse_partial::<f32, _>(text).ok().map(|(value, length)| (value.into(), length))
    } else {
        fast_float2::parse_partial(text).ok()
    }
}

fn real<T: Scalar>(field: &str) -> Option<f64> {
    let all_of = |text: &str| leading_real::<T>(text.as_bytes()).filter(|&(_, length)| length == text.len());
    // Fortran writes the exponent of a double with a D, and typeset text has its own minus sign.
    all_of(field).or_else(|| all_of(&field.replace(['d', 'D'], "e").replace('\u{2212}', "-"))).map(|(value, _)| value)
}

pub(crate) fn is_number(field: &str) -> bool {
    real::<f64>(field).is_some()
}

/// Parses a real number to the precision of `T`. Infinities and NaNs are read where the text spells them.
pub(crate) fn parse_real<T: Scalar>(field: &str) -> Result<f64, String> {
    match real::<T>(field) {
        Some(value) if value.is_infinite() && field.contains(|character: char| character.is_ascii_digit()) => {
            let fits_f64 = real::<f64>(field).is_some_and(f64::is_finite);
            Err(format!("{} is too large for {}", quote(field), if fits_f64 { "f32; use f64" } else { "f64" }))
        }
        Some(value) => Ok(value),
        None if field.contains(',') => {
            Err(format!("{} has a comma; write numbers with a decimal point and no thousands separator", quote(field)))
        }
        None => Err(format!("{} is not a number", quote(field))),
    }
}

/// Parses a count or an index, also where it is written as `3.0` or `3e0`.
pub(crate) fn parse_whole(field: &str, what: &str) -> Result<u64, String> {
    let fault = match real::<f64>(field) {
        Some(value) if value < 0.0 => "is negative",
        Some(value) if value >= 2f64.powi(53) => "is too large",
        // `1.000` may be one or a thousand.
        Some(_) if field.split_once('.').is_some_and(|(_, after)| after == "000") => "may have a thousands separator",
        Some(value) if value.fract() == 0.0 => return Ok(value as u64),
        None if field.contains([',', ';']) => "is not a whole number; separate fields with spaces",
        _ => "is not a whole number",
    };
    Err(format!("the {what} {} {fault}", quote(field)))
}

/// A piece of a file for a message: short, and with control characters escaped.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown = String::new();
    for character in text.chars().take(SHOWN) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "..." } else { "" })
}
