//! Choosing a product's kernel, and cutting the inner dimension into passes.
//!
//! An operand that a kernel cannot read as it is stored is first copied, transposed or masked. A pass is as long as
//! those copies and the kernel's own scratch allow: together they are no larger than the larger operand.

use std::ops::Range;

use super::tables::{self, Tables};
use super::{Method, Product, cubic, tensor};
use crate::bits::block::{Area, Block, PACK_BITS, Source, Target, pitch};
use crate::bits::place::{Operation, Placement};
use crate::bits::sections::row_sections;
use crate::bits::transpose::transpose;
use crate::cuda::product::Kernels;
use crate::cuda::routing::{self, ProductShape};
use crate::{Array, Recorder, Result};

/// Scratch of this many words is always allowed, so that small products take one pass.
const SMALL_SCRATCH: usize = 1 << 18;

/// The operands of one pass. B is transposed for [`Kind::Dots`].
pub(super) struct Pass<'a> {
    pub(super) a: Source<'a>,
    pub(super) b: Source<'a>,
    pub(super) c: Target<'a>,
    /// The row less the column along the diagonal of B, if it is upper triangular.
    pub(super) b_diagonal: Option<isize>,
    /// The kernel's scratch. It is that of the longest pass, so that a short last one takes the same buffer.
    pub(super) scratch_words: usize,
}

#[derive(Clone, Copy)]
enum Kind {
    Rows,
    Dots,
    Tables(Tables),
    Tensor(Kernels),
}

impl Product {
    /// Records the section `c` of the product, which starts at this row and column. `b` has only its columns.
    pub(super) fn add_section(
        &self,
        rec: &mut Recorder<'_>,
        [a, b]: [Source<'_>; 2],
        mut c: Target<'_>,
        first_row: usize,
        first_column: usize,
    ) -> Result<()> {
        let (rows, inner) = (first_row..first_row + c.area.rows, self.a.shape(a).1);
        let kind = self.choose(rec, [a, b, c.source()], inner);
        let by_dots = matches!(kind, Kind::Dots);
        let (turns_a, turns_b) = (self.a.transposed, self.b.transposed != by_dots);
        // A transposed block starts on a word, so a few rows before the range may come along.
        let skipped = if turns_a { rows.start % 32 } else { 0 };
        let taken = rows.start - skipped..rows.end;

        // The scratch of one item, for each pack of the inner dimension.
        let a_words = if turns_a || self.a.upper { 4 * taken.len() } else { 0 };
        let b_words = match (turns_b || self.b.upper || self.b.transposed && b.is_split(), by_dots) {
            (false, _) => 0,
            (true, true) => 4 * c.area.columns,
            (true, false) => PACK_BITS * pitch(c.area.columns),
        };
        let (kernel_words, longest) = match kind {
            Kind::Rows => (0, cubic::longest_for_rows(c.area)),
            Kind::Dots => (0, cubic::longest_for_dots(c.area)),
            Kind::Tables(tables) => {
                (tables.scratch_words(c.area.rows, PACK_BITS), tables.longest().min(cubic::longest_for_rows(c.area)))
            }
            Kind::Tensor(kernels) => {
                (0, kernels.longest(rec.gpu(), c.area.rows, c.area.columns).min(cubic::longest_for_rows(c.area)))
            }
        };
        let words_for_each_pack = c.area.items.saturating_mul(a_words + b_words + kernel_words).max(1);
        // A survey takes a word for each row, and two for each tile.
        let is_surveyed = !matches!(kind, Kind::Tables(tables) if tables.is_tall());
        let survey_words = if is_surveyed { 2 * c.area.items * c.area.rows } else { 0 };
        let room = a.area.words().max(b.area.words()).saturating_sub(survey_words).max(SMALL_SCRATCH);
        let room = room.min(rec.gpu().capabilities().binding_bytes as usize / 4);
        let packs = (room / words_for_each_pack).clamp(1, longest.min(inner).div_ceil(PACK_BITS));
        let (step, items) = (packs * PACK_BITS, c.area.items);
        let words_for = |each_pack: usize| items.saturating_mul(each_pack).saturating_mul(packs);

        for part in self.passes(b, inner, step) {
            let (first, all_columns) = (part.start, 0..c.area.columns);
            let b_diagonal = self.b.upper.then_some(first_column as isize - first as isize);
            let mask = Placement::new(Operation::And);
            let a_mask = self.a.upper.then(|| mask.upper(taken.start as isize - first as isize));
            let b_mask = b_diagonal.map(|diagonal| if by_dots { mask.lower(diagonal) } else { mask.upper(-diagonal) });

            let a_part = stored_block(a, self.a.transposed, taken.clone(), part.clone());
            let b_part = stored_block(b, self.b.transposed, part, all_columns);
            let a_copy = prepare(rec, a_part, turns_a, a_mask, words_for(a_words))?;
            let b_copy = prepare(rec, b_part, turns_b, b_mask, words_for(b_words))?;
            let pass = Pass {
                a: a_copy.as_ref().map_or(a_part, |copy| copy.source().rows(skipped..taken.len())),
                b: b_copy.as_ref().map_or(b_part, |copy| copy.source()),
                c: c.target(),
                b_diagonal,
                scratch_words: words_for(kernel_words),
            };
            match kind {
                Kind::Rows => cubic::by_rows(rec, self.semiring, pass, None),
                Kind::Dots => cubic::by_dots(rec, self.semiring, pass),
                Kind::Tables(tables) => tables.for_pass(rec.gpu(), &pass).record(rec, self.semiring, pass),
                Kind::Tensor(kernels) => tensor::record(rec, kernels, self.semiring, pass),
            }?;
        }
        Ok(())
    }

    /// Parts of the inner dimension that start on packs, and end where a segment of B does if they can.
    fn passes(&self, b: Source<'_>, inner: usize, step: usize) -> Vec<Range<usize>> {
        let mut starts = vec![0];
        if !self.b.transposed {
            starts.extend(row_sections(&[b]).map(|rows| rows.start / PACK_BITS * PACK_BITS));
        }
        starts.push(inner);
        let stretches = starts.windows(2).map(|pair| (pair[0], pair[1]));
        stretches
            .flat_map(|(start, end)| (start..end).step_by(step).map(move |first| first..end.min(first + step)))
            .collect()
    }

    fn choose(&self, rec: &Recorder<'_>, blocks: [Source<'_>; 3], inner: usize) -> Kind {
        let (gpu, c) = (rec.gpu(), blocks[2].area);
        let shape = ProductShape { items: c.items, rows: c.rows, inner, columns: c.columns, density: self.density };
        let [a_words, b_words, c_words] = blocks.map(|block| block.tight());
        if let Method::Automatic = self.method
            && let Some(kernels) = routing::product(rec, shape, [a_words, b_words], c_words)
        {
            return Kind::Tensor(kernels);
        }
        let has_few_columns = c.columns <= cubic::FEW_COLUMNS && inner > PACK_BITS;
        let cubic = if self.b.transposed || has_few_columns { Kind::Dots } else { Kind::Rows };
        let is_dense = !self.a.upper && self.density.is_some_and(|density| density >= tables::TALL_DENSITY);
        match self.method {
            Method::Cubic => cubic,
            Method::Automatic if has_few_columns || !tables::are_worth_building(gpu, c) => cubic,
            Method::Automatic => Kind::Tables(Tables::choose(gpu, c, inner, None, is_dense)),
            Method::FourRussians { k } => Kind::Tables(Tables::choose(gpu, c, inner, Some(k), is_dense)),
        }
    }
}

/// The stored block behind these rows and columns of an operand.
pub(super) fn stored_block(
    stored: Source<'_>,
    transposed: bool,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Source<'_> {
    if transposed { stored.rows(columns).columns(rows) } else { stored.rows(rows).columns(columns) }
}

/// A copy of the block in scratch of so many words, if it must be transposed, masked or joined.
fn prepare(
    rec: &mut Recorder<'_>,
    block: Source<'_>,
    turns: bool,
    mask: Option<Placement>,
    words: usize,
) -> Result<Option<Block<Array<u32>>>> {
    let Area { items, rows, columns, .. } = block.area;
    if !turns && mask.is_none() && !block.is_split() {
        return Ok(None);
    }
    let area = if turns { Area::whole(items, columns, rows) } else { Area::whole(items, rows, columns) };
    let mut copy = area.of(rec.scratch(words.max(area.words()))?);
    if turns {
        transpose(rec, block, copy.target())?;
    } else {
        Placement::new(Operation::Copy).block(rec, block.padded(), copy.target().padded())?;
    }
    if let Some(mask) = mask {
        mask.ones(rec, copy.target())?;
    }
    Ok(Some(copy))
}
