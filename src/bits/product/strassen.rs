//! Strassen's seven products in place of eight, for large dense matrices over GF(2).
//!
//! Each level needs a quarter of A, of B and of C as scratch. The first takes half of C's columns at a time, so that all
//! levels together take two thirds of an operand.

use std::ops::Range;

use super::{Method, Product, Semiring};
use crate::bits::block::{Block, PACK_BITS, Source, Target};
use crate::bits::sections::sections;
use crate::gpu::{Kernel, Tunable, resolve};
use crate::{Array, Gpu, Recorder, Result};

pub(in crate::bits) static SUM: Kernel = Kernel::new("bits/product/sum");

/// The fewest rows, and the shortest inner dimension, that are halved. Below that, the sums cost what is saved.
static LEAST_SIDE: Tunable = Tunable::new("BITS_STRASSEN_SIDE", 1 << 15, 1 << 15);

/// The plain product skips the zeros of a sparser A, which the sums would fill.
const LEAST_DENSITY: f32 = 1.0 / 32.0;

/// The quarters of A and of B that each product sums, and those of C that it adds to. They are numbered row by row.
const PRODUCTS: [[&[usize]; 3]; 7] = [
    [&[0, 3], &[0, 3], &[0, 3]],
    [&[2, 3], &[0], &[2, 3]],
    [&[0], &[1, 3], &[1, 3]],
    [&[3], &[0, 2], &[0, 2]],
    [&[0, 1], &[3], &[0, 1]],
    [&[0, 2], &[0, 1], &[3]],
    [&[1, 3], &[2, 3], &[0]],
];

/// Half a length, in whole packs.
fn half(len: usize) -> usize {
    len / 2 / PACK_BITS * PACK_BITS
}

fn quarter<Words>(block: Block<Words>, number: usize) -> Block<Words> {
    let part = |len: usize, index: usize| index * half(len)..(index + 1) * half(len);
    let (rows, columns) = (part(block.area.rows, number / 2), part(block.area.columns, number % 2));
    block.rows(rows).columns(columns)
}

fn is_worth_halving(gpu: &Gpu, a: Source<'_>, columns: usize) -> bool {
    a.area.rows.min(a.area.columns).min(2 * columns) >= gpu.tuned(&LEAST_SIDE).max(4 * PACK_BITS)
}

/// Records sum = x + y, or sum += x if there is no y.
fn add(rec: &mut Recorder<'_>, x: Source<'_>, y: Option<Source<'_>>, mut sum: Target<'_>) -> Result<()> {
    for section in sections(&[sum.source(), x, y.unwrap_or(x)]) {
        let (x, sum) = (x.section(&section), sum.target().section(&section));
        let launch = rec.launch(SUM.plain()).read_packs("x", x).write_packs("sum", sum);
        let launch = match y {
            Some(y) => launch.read_packs("y", y.section(&section)),
            None => launch.area("y", x.area).unused("y"),
        };
        launch.cells(x.area.items, x.area.rows, x.area.packs())?;
    }
    Ok(())
}

/// One quarter of a block as it is, or the sum of two in `spare`.
fn operand<'a>(
    rec: &mut Recorder<'_>,
    block: Source<'a>,
    quarters: &[usize],
    spare: &'a mut Block<Array<u32>>,
) -> Result<Source<'a>> {
    let &[first, second] = quarters else { return Ok(quarter(block, quarters[0])) };
    add(rec, quarter(block, first), Some(quarter(block, second)), spare.target())?;
    Ok(spare.source())
}

impl Product {
    /// Records C += A B by Strassen's method if that pays, and otherwise as it stands.
    pub(super) fn add_halved(
        &self,
        rec: &mut Recorder<'_>,
        a: Source<'_>,
        b: Source<'_>,
        mut c: Target<'_>,
    ) -> Result<()> {
        let is_plain = [self.a, self.b].iter().all(|operand| !operand.transposed && !operand.upper)
            && matches!((self.semiring, self.method), (Semiring::Gf2, Method::Automatic))
            && resolve(self.rows, c.area.rows, "rows")?.len() == c.area.rows
            && self.density.is_some_and(|density| density >= LEAST_DENSITY);
        let (columns, middle) = (c.area.columns, half(c.area.columns));
        if !is_plain || rec.gpu().cuda().is_ok() || !is_worth_halving(rec.gpu(), a, middle) {
            return self.add_blocks(rec, a, b, c);
        }
        let whole_rows = self.clone().rows(..);
        let add_part =
            |part: Range<usize>| whole_rows.add_by_quarters(rec, a, b.columns(part.clone()), c.target().columns(part));
        [0..middle, middle..columns].into_iter().try_for_each(add_part)
    }

    fn add_by_quarters(&self, rec: &mut Recorder<'_>, a: Source<'_>, b: Source<'_>, mut c: Target<'_>) -> Result<()> {
        if !is_worth_halving(rec.gpu(), a, c.area.columns) {
            return self.add_blocks(rec, a, b, c);
        }
        let (items, sides) = (c.area.items, [c.area.rows, a.area.columns, c.area.columns]);
        let [rows, inner, columns] = sides.map(half);
        let mut a_sum = Block::scratch(rec, items, rows, inner)?;
        let mut b_sum = Block::scratch(rec, items, inner, columns)?;
        let mut product = Block::scratch(rec, items, rows, columns)?;
        for [of_a, of_b, of_c] in PRODUCTS {
            let (a, b) = (operand(rec, a, of_a, &mut a_sum)?, operand(rec, b, of_b, &mut b_sum)?);
            if let &[only] = of_c {
                self.add_by_quarters(rec, a, b, quarter(c.target(), only))?;
            } else {
                rec.fill(product.target().tight(), 0)?;
                self.add_by_quarters(rec, a, b, product.target())?;
                of_c.iter().try_for_each(|&number| add(rec, product.source(), None, quarter(c.target(), number)))?;
            }
        }

        // What the quarters leave: the end of the inner dimension, the last columns, and the last rows.
        let [(top, bottom), (_, last_inner), (left, right)] = sides.map(|len| (0..2 * half(len), 2 * half(len)..len));
        let (a_top, b_left) = (a.rows(top.clone()), b.columns(left.clone()));
        let top_left = c.target().rows(top.clone()).columns(left);
        self.add_blocks(rec, a_top.columns(last_inner.clone()), b_left.rows(last_inner), top_left)?;
        self.add_blocks(rec, a_top, b.columns(right.clone()), c.target().rows(top).columns(right))?;
        self.add_blocks(rec, a.rows(bottom.clone()), b, c.rows(bottom))
    }
}
