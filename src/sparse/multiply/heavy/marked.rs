//! Heavy rows that are dense enough for a bit for each column. The bits give the pattern, and the values are then summed
//! in workgroup memory, a piece of a row at a time.

use std::ops::Range;

use super::expansion::{Expansion, Row};
use super::{ListedRows, WHOLE_BATCH, share};
use crate::gpu::{Kernel, Tunable, Work};
use crate::primitives::{Scan, Sum};
use crate::scalar::VALUES;
use crate::sparse::{Csr, Value};
use crate::{Array, Gpu, Recorder, Result};

/// The products that one invocation marks.
static PRODUCTS: Tunable = Tunable::new("MARK_PRODUCTS", 16, 16);
/// The words of marks in a batch.
static BATCH_WORDS: Tunable = Tunable::new("MARK_BATCH_WORDS", 1 << 24, 1 << 22);
static WORKGROUP: Tunable = Tunable::new("PIECE_WORKGROUP", 128, 128);
/// The entries of a piece for each invocation.
static STEPS: Tunable = Tunable::new("PIECE_STEPS", 8, 4);
/// The most entries in a row of A. A workgroup takes them in turn, within Mesa's loop budget.
static WAYS: Tunable = Tunable::new("PIECE_WAYS", 8192, 8192);

pub(in crate::sparse) static MARK: Kernel = Kernel::new("sparse/multiply/mark").tuning(&[&PRODUCTS]);
pub(in crate::sparse) static LIST: Kernel = Kernel::new("sparse/multiply/list");
pub(in crate::sparse) static PIECES: Kernel =
    Kernel::new("sparse/multiply/pieces").types(&[VALUES]).workgroup(&WORKGROUP).tuning(&[&STEPS, &WAYS]);

/// A row may have this many words of marks, and this many searches of a row of B, for each of its products.
/// So the work grows only with the products.
const WORDS_PER_PRODUCT: u64 = 16;
const SEARCHES_PER_PRODUCT: u64 = 4;

/// A shorter row of B leaves most of a workgroup idle.
const LEAST_LONG_ROW: usize = 64;

/// The entries of a row of B that make this method quicker than merging, for any row that adds it.
pub(in crate::sparse::multiply) fn long_row(width: usize) -> usize {
    width.div_ceil(32 * WORDS_PER_PRODUCT as usize).max(LEAST_LONG_ROW)
}

fn piece_length(gpu: &Gpu) -> usize {
    gpu.tuned(&WORKGROUP) * gpu.tuned(&STEPS)
}

/// The share of a batch that each row takes, if this method suits it.
pub(super) fn shares<T: Value>(b: &Csr<T>) -> impl Fn(&Row) -> Option<u64> {
    let (gpu, width, words) = (b.gpu(), b.columns(), b.columns().div_ceil(32));
    let (binding, piece, most_ways) = (gpu.capabilities().binding_bytes as usize, piece_length(gpu), gpu.tuned(&WAYS));
    let of_marks = share(words, gpu.tuned(&BATCH_WORDS).min(binding / 4 - 1));
    move |row| {
        let (ways, longest, products) = (row.entries.len(), row.products.min(width), row.products as u64);
        let share = of_marks.max(share(row.products, 1 << 31));
        let is_cheap = (1..=WORDS_PER_PRODUCT * products).contains(&(words as u64))
            && ways as u64 * longest.div_ceil(piece) as u64 <= SEARCHES_PER_PRODUCT * products;
        (is_cheap && ways <= most_ways && share <= WHOLE_BATCH).then_some(share)
    }
}

/// The places that a batch of rows reaches.
pub(super) struct Marks {
    batch: Range<usize>,
    row_words: usize,
    bits: Array<u32>,
    /// The bits before each word, and then all of them.
    counts: Array<u32>,
}

impl Marks {
    pub(super) fn new<T: Value>(
        rec: &mut Recorder<'_>,
        expansion: &Expansion<'_, T>,
        batch: &Range<usize>,
    ) -> Result<Self> {
        let (b, products) = (expansion.b, expansion.products(batch));
        let row_words = b.columns().div_ceil(32);
        let words = batch.len() * row_words;
        let (mut bits, mut counts) = (rec.filled(0u32, words)?, rec.unwritten::<u32>(words + 1)?);
        (expansion.launch(rec, &MARK, batch))
            .param("products", products as u32)
            .param("row_words", row_words as u32)
            .read("b_columns", b.column_indices())
            .write("marks", &mut bits)
            .work(Work::JUMP * products)
            .invocations(products.div_ceil(b.gpu().tuned(&PRODUCTS)))?;
        let launch = rec.launch(LIST.plain()).param("row_words", row_words as u32).read("marks", &bits);
        launch.write("counts", &mut counts).unused("starts").unused("columns").invocations(words)?;
        Scan::exclusive(Sum).record_in_place(rec, &mut counts)?;
        Ok(Self { batch: batch.clone(), row_words, bits, counts })
    }

    /// The offsets of the rows, if they stood alone.
    pub(super) fn offsets(&self, rec: &mut Recorder<'_>) -> Result<Array<u32>> {
        let first_words = rec.strided(0, self.row_words, self.batch.len() + 1)?;
        rec.gathered(self.counts.view(), first_words.view())
    }

    /// Records writing the rows into the result, and waits to learn where they are.
    pub(super) fn write<T: Value>(
        mut self,
        rec: &mut Recorder<'_>,
        expansion: &Expansion<'_, T>,
        &ListedRows { offsets, rows }: &ListedRows<'_>,
        columns: &mut Array<u32>,
        values: &mut Array<T>,
    ) -> Result<()> {
        let (a, b) = (&expansion.a, expansion.b);
        let (starts, ends) = (rec.gathered(offsets, rows)?, rec.gathered(offsets.slice(1..)?, rows)?);
        let on_host = (rec.read(&starts)?, rec.read(&ends)?);
        rec.flush()?;
        let launch = rec.launch(LIST.plain()).param("row_words", self.row_words as u32).read("marks", &self.bits);
        let launch = launch.write("counts", &mut self.counts).read("starts", &starts);
        launch.write("columns", &mut *columns).invocations(self.bits.len())?;
        // The device lists the columns while the host cuts the rows.
        rec.flush()?;
        let ranges = on_host.0.wait()?.into_iter().zip(on_host.1.wait()?).map(|(start, end)| start..end);
        let most_ways = expansion.rows[self.batch.clone()].iter().map(|row| row.entries.len()).max().unwrap_or(0);
        let pieces = b.gpu().upload(&pieces(&expansion.rows[self.batch], ranges, piece_length(b.gpu())))?;
        (b.pattern.bind(rec.launch(PIECES.of::<T>()), "b"))
            .read("pieces", &pieces)
            .read("a_columns", a.column_indices())
            .read("a_values", a.values())
            .read("b_values", b.values())
            .read("c_columns", &*columns)
            .write("c_values", values)
            .steps(most_ways)
            .workgroups(pieces.len())
    }
}

/// The table of `sparse/multiply/pieces`, for rows that have these entries in the result.
fn pieces(rows: &[Row], results: impl Iterator<Item = Range<u32>>, length: usize) -> Vec<[u32; 4]> {
    let mut table = Vec::new();
    for (row, result) in rows.iter().zip(results) {
        let end_from = |first: u32| result.end.min(first.saturating_add(length as u32));
        table.extend(
            result.clone().step_by(length).map(|first| [row.entries.start, row.entries.end, first, end_from(first)]),
        );
    }
    table
}
