//! Cutting a product into sections of C, so that each launch binds one segment of every matrix.

use super::Product;
use super::passes::stored_block;
use crate::bits::block::{PACK_BITS, Source, Target};
use crate::bits::sections::{item_sections, row_sections};
use crate::gpu::{Sections, Tunable, resolve};
use crate::{Gpu, Recorder, Result};

/// The scratch for each row of a section, in a pass of one pack.
const ROW_SCRATCH_BYTES: usize = 32;

/// The base-2 logarithm of the fewest bits that are updated by strips, and the widest of those.
static STRIPS_FROM: Tunable = Tunable::new("BITS_STRIPS_FROM", 30, 30);
static WIDEST_STRIP: Tunable = Tunable::new("BITS_WIDEST_STRIP", 4096, 4096);

/// The inner dimension of the products by which an elimination or a closure updates a large or split matrix.
/// It is whole packs, and at most `fitting` if that has room for one.
pub(in crate::bits) fn strip_width(gpu: &Gpu, updated: Source<'_>, is_needed: bool, fitting: usize) -> Option<usize> {
    let is_large = (updated.area.rows as u64 * updated.area.columns as u64) >> gpu.tuned(&STRIPS_FROM) > 0;
    // Work within a strip grows with its width, and is felt more in a smaller matrix.
    let widest = gpu.tuned(&WIDEST_STRIP).min((updated.area.rows / 16).max(2048));
    let width = (widest.min(fitting) / PACK_BITS).max(1) * PACK_BITS;
    (is_needed || is_large || updated.is_split()).then_some(width)
}

impl Product {
    /// Records C += A B on blocks that start on packs. Their shapes have been checked.
    pub(in crate::bits) fn add_blocks(
        &self,
        rec: &mut Recorder<'_>,
        a: Source<'_>,
        b: Source<'_>,
        mut c: Target<'_>,
    ) -> Result<()> {
        let (rows, inner) = (resolve(self.rows, c.area.rows, "rows")?, self.a.shape(a).1);
        if c.area.is_empty() || inner == 0 {
            return Ok(());
        }
        let binding = rec.gpu().capabilities().binding_bytes as usize;
        // A pass takes 128 rows of B, which may have to be copied into one binding.
        let column_sections =
            Sections::new(c.area.columns).at_most((binding / (PACK_BITS * PACK_BITS / 8)).max(1) * PACK_BITS);
        for items in item_sections(&[c.source(), a, b]) {
            let (a, b, mut c) = (a.items(items.clone()), b.items(items.clone()), c.target().items(items));
            let own_rows = c.source().rows(rows.clone());
            let a_rows = if self.a.transposed { own_rows } else { a.rows(rows.clone()) };
            for section in row_sections(&[own_rows, a_rows]).at_most(binding / ROW_SCRATCH_BYTES) {
                let section = rows.start + section.start..rows.start + section.end;
                for columns in column_sections.clone() {
                    let b = stored_block(b, self.b.transposed, 0..inner, columns.clone());
                    let c = c.target().rows(section.clone()).columns(columns.clone());
                    self.add_section(rec, [a, b], c, section.start, columns.start)?;
                }
            }
        }
        Ok(())
    }
}
