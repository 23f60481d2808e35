//! Matrices over GF(2).

use lanework::bits::{BitMatrix, Elimination, Product, Semiring};
use lanework::{Gpu, Result};

use crate::arguments::{Output, not_null, size, upload};
use crate::device::{Device, gpu_of};
use crate::status::{Status, guarded};

fn words_in(rows: usize, columns: usize) -> usize {
    rows.saturating_mul(columns.div_ceil(32))
}

/// # Safety
/// `words` holds a matrix of this shape.
unsafe fn upload_bits(gpu: &Gpu, what: &str, words: *const u32, rows: usize, columns: usize) -> Result<BitMatrix> {
    // SAFETY: the caller's promise.
    let (words, mut rec) = (unsafe { upload(gpu, what, words.cast(), words_in(rows, columns)) }?, gpu.record());
    let matrix = BitMatrix::from_words(&mut rec, rows, columns, &words)?;
    rec.submit().map(|()| matrix)
}

/// C = A B over GF(2), where A is `rows` by `inner` and B is `inner` by `columns`.
///
/// A row of n bits takes (n + 31) / 32 words, and column j is bit j % 32 of word j / 32. Bits past the last column are
/// ignored, and are written as zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_gf2_multiply(
    device: Option<&Device>,
    rows: i64,
    inner: i64,
    columns: i64,
    a: *const u32,
    b: *const u32,
    c: *mut u32,
) -> Status {
    guarded(|| {
        let (rows, inner, columns) = (size("rows", rows)?, size("inner", inner)?, size("columns", columns)?);
        let (gpu, len) = (gpu_of(device)?, words_in(rows, columns));
        // SAFETY: the header's conditions.
        let (a, b, result) = unsafe {
            (
                upload_bits(gpu, "a", a, rows, inner)?,
                upload_bits(gpu, "b", b, inner, columns)?,
                Output::new("c", c.cast(), len)?,
            )
        };
        let (mut product, mut words, mut rec) = (BitMatrix::zeros(gpu, rows, columns)?, gpu.zeros(len)?, gpu.record());
        Product::new(Semiring::Gf2).multiply(&mut rec, &a, &b, &mut product)?;
        product.copy_to_words(&mut rec, &mut words)?;
        rec.submit()?;
        result.receive(&words)
    })
}

/// The rank over GF(2) of a matrix in the same layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_gf2_rank(
    device: Option<&Device>,
    rows: i64,
    columns: i64,
    a: *const u32,
    rank: *mut i64,
) -> Status {
    guarded(|| {
        let rank = not_null("rank", std::ptr::NonNull::new(rank))?;
        // SAFETY: the header's conditions.
        unsafe {
            let a = upload_bits(gpu_of(device)?, "a", a, size("rows", rows)?, size("columns", columns)?)?;
            rank.write(Elimination::new().rank(&a)? as i64);
        }
        Ok(())
    })
}
