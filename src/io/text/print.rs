//! Printing lines of numbers on all cores.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::Scalar;
use crate::io::is_single;

/// Appends the fewest digits that read back as the same number in the precision of `T`.
pub(crate) fn push_real<T: Scalar>(text: &mut Vec<u8>, value: f64) {
    let mut digits = zmij::Buffer::new();
    let digits = if is_single::<T>() { digits.format(value as f32) } else { digits.format(value) };
    text.extend_from_slice(digits.as_bytes());
}

pub(crate) fn push_integer(text: &mut Vec<u8>, value: impl itoa::Integer) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Writes, in order, what `print` appends for each index below `count`.
pub(crate) fn write_lines(
    out: &mut dyn Write,
    count: usize,
    print: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    const BLOCK_LINES: usize = 4096;
    let mut blocks = vec![Vec::new(); 64];
    for first in (0..count).step_by(BLOCK_LINES * blocks.len()) {
        blocks.par_iter_mut().enumerate().for_each(|(block, text)| {
            text.clear();
            (first..count).skip(block * BLOCK_LINES).take(BLOCK_LINES).for_each(|index| print(index, text));
        });
        blocks.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}
