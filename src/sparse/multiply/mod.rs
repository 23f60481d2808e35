//! The product of two sparse matrices.
//!
//! A row of A B adds up some rows of B, which are its *ways*. A *light* row is merged from its ways with no scratch, and
//! the others are *heavy*. Each row takes the first method that suits it. Numbers in brackets are for a small adapter.
//!
//! | Row | Method |
//! |---|---|
//! | At most 2,048 products, if no row of A has over 32 (8) entries | One invocation merges the ways, with their cursors in registers. |
//! | At most 2,048 entries in the result, and eight ways for each lane of a subgroup | A subgroup merges them, with the cursors shared out. |
//! | Without subgroups: at most 128 (64) ways and 2,048 entries in the result, whose product is under about 12,000 | One invocation merges them, with the cursors in memory. |
//! | At most 8,192 ways that are not far shorter than the result, and a product for each 512 columns | A bit marks each column that is reached, and a workgroup sums each piece of 1,024 (512) entries. |
//! | Any other | The products are written out, sorted and added up, in batches of 2²³ (2²¹) or of one row. |
//!
//! A row is never merged if one of its ways has at least 64 entries and fills 1/512 of B's width, since marking is then faster.

mod heavy;

use heavy::HeavyRows;
pub(super) use heavy::{EXPAND, LIST, MARK, PIECES};

use super::csr::check_entries_fit;
use super::pattern::Pattern;
use super::{Csr, Value};
use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Launch, Tunable, Work, block_on};
use crate::scalar::VALUES;
use crate::{Array, Error, Recorder, Result};

/// A row with more products, or for the long merger more entries, would take one invocation too long.
const MOST_PRODUCTS: usize = 2048;

/// The kernels that merge up to `ways` rows of B. A row of A with more entries is heavy.
pub(super) struct Merger {
    ways: &'static Tunable,
    cursors: &'static str,
    pub(super) columns: Kernel,
    pub(super) values: Kernel,
}

/// The choice of where the cursors are, with its one value.
type Cursors = [(&'static str, &'static [&'static str]); 1];

const IN_REGISTERS: Cursors = [("cursors", &["registers"])];
const SPREAD: Cursors = [("cursors", &["long"])];

impl Merger {
    /// The first tunable is the ways.
    const fn new(tuning: &'static [&'static Tunable], cursors: &'static Cursors) -> Self {
        let columns = Kernel::new("sparse/multiply/columns").choices(cursors).tuning(tuning);
        let values = Kernel::new("sparse/multiply/values").types(&[VALUES]).choices(cursors).tuning(tuning);
        Self { ways: tuning[0], cursors: cursors[0].1[0], columns, values }
    }
}

static FEW_WAYS: Tunable = Tunable::new("MERGE_WAYS", 8, 4);
static MANY_WAYS: Tunable = Tunable::new("MERGE_WAYS", 32, 8);
static MOST_WAYS: Tunable = Tunable::new("MERGE_WAYS", 128, 64);
/// It divides the most ways.
static WAYS_AT_ONCE: Tunable = Tunable::new("MERGE_BATCH", 8, 1);
/// With subgroups, the ways of each lane, and the rows of a workgroup.
static LANE_WAYS: Tunable = Tunable::new("MERGE_LANE_WAYS", 8, 8);
static GROUP_ROWS: Tunable = Tunable::new("MERGE_GROUP_ROWS", 32, 32);

pub(super) static NARROW: Merger = Merger::new(&[&FEW_WAYS], &IN_REGISTERS);
pub(super) static WIDE: Merger = Merger::new(&[&MANY_WAYS], &IN_REGISTERS);
pub(super) static LONG: Merger = Merger::new(&[&MOST_WAYS, &WAYS_AT_ONCE, &LANE_WAYS, &GROUP_ROWS], &SPREAD);

/// The patterns of A and B.
struct Factors<'a> {
    a: &'a Pattern,
    b: &'a Pattern,
    merger: &'static Merger,
    /// A row that adds a row of B with this many entries is heavy.
    long_row: usize,
    may_be_heavy: bool,
}

impl<'a> Factors<'a> {
    fn new(a: &'a Pattern, b: &'a Pattern) -> Self {
        let longest = a.profile.longest_row;
        let in_registers = [&NARROW, &WIDE].into_iter().find(|merger| longest <= a.gpu().tuned(merger.ways));
        let long_row = heavy::long_row(b.width).min(MOST_PRODUCTS + 1);
        let may_be_heavy = in_registers.is_none()
            || b.profile.longest_row >= long_row
            || longest * b.profile.longest_row > MOST_PRODUCTS;
        Self { a, b, merger: in_registers.unwrap_or(&LONG), long_row, may_be_heavy }
    }

    /// Begins a launch of one of the merger's kernels.
    fn launch<'l, 'e>(&'l self, rec: &'l mut Recorder<'e>, variant: Variant) -> Launch<'l, 'e> {
        let launch = rec.launch(variant.with("cursors", self.merger.cursors)).param("long_row", self.long_row as u32);
        // Each entry of the result looks at every way.
        let (ways, products) = (self.most_ways(), self.most_products());
        let launch = launch.steps(products).work(Work::OPERATION * ways * products * self.rows());
        self.b.bind(self.a.bind(launch, "a"), "b").param("most_products", MOST_PRODUCTS as u32)
    }

    /// The most ways of a light row.
    fn most_ways(&self) -> usize {
        self.a.profile.longest_row.min(self.a.gpu().tuned(self.merger.ways))
    }

    fn most_products(&self) -> usize {
        self.most_ways().saturating_mul(self.b.profile.longest_row).min(MOST_PRODUCTS)
    }

    /// Without entries in both, there is nothing to merge.
    fn rows(&self) -> usize {
        if self.a.entries() == 0 || self.b.entries() == 0 { 0 } else { self.a.rows() }
    }

    fn groups(&self) -> usize {
        let by_subgroups = std::ptr::eq(self.merger, &LONG) && self.a.gpu().capabilities().subgroups;
        self.rows().div_ceil(if by_subgroups { self.a.gpu().tuned(&GROUP_ROWS) } else { Kernel::WORKGROUP })
    }

    /// The lengths of the light rows and a spare word, and the list of heavy rows if there may be any.
    fn measure(&self, rec: &mut Recorder<'_>) -> Result<(Array<u32>, Option<Array<u32>>)> {
        let mut lengths = rec.filled(0, self.a.rows() + 1)?;
        let mut flags = self.may_be_heavy.then(|| rec.scratch(self.rows())).transpose()?;
        let launch = self.launch(rec, self.merger.columns.plain()).unused("c_offsets").unused("c_columns");
        let launch = launch.write("lengths", &mut lengths).write_some("heavy", flags.as_mut().map(Array::view_mut));
        launch.workgroups(self.groups())?;
        Ok((lengths, flags.map(|flags| block_on(rec.flagged(flags.view(), 0))).transpose()?))
    }

    fn write_columns(&self, rec: &mut Recorder<'_>, offsets: &Array<u32>, columns: &mut Array<u32>) -> Result<()> {
        let launch = self.launch(rec, self.merger.columns.plain()).unused("lengths").unused("heavy");
        launch.read("c_offsets", offsets).write("c_columns", columns).workgroups(self.groups())
    }
}

impl<T: Value> Csr<T> {
    /// The product A B. Rows may have any length, and an entry whose terms cancel stays as a stored zero.
    ///
    /// Short rows need no scratch. Long rows that are fairly dense take 2 bits for each of their columns, up to 256 MiB at a
    /// time. Long and very sparse rows are many times slower: they take about 80 bytes for each product in a batch of up to
    /// 2²³, and a second copy of their result. The products of one such row must fit in a binding.
    ///
    /// ```
    /// use lanework::sparse::{Csr, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::new(&gpu, &Stencil::Poisson2d.triplets::<f32>(2)?)?;
    /// assert_eq!(a.multiply(&a)?.values().slice(..4)?.to_vec()?, [18.0, -8.0, -8.0, 2.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn multiply(&self, b: &Self) -> Result<Self> {
        if self.columns() != b.rows() {
            let (left, right) = ((self.rows(), self.columns()), (b.rows(), b.columns()));
            return Err(Error::shape(format!(
                "a {} x {} matrix cannot multiply a {} x {} one: its columns must match the other's rows",
                left.0, left.1, right.0, right.1
            )));
        }
        let (gpu, factors) = (self.gpu(), Factors::new(&self.pattern, &b.pattern));
        let mut rec = gpu.record();
        let (mut offsets, heavy) = factors.measure(&mut rec)?;
        let heavy = heavy.filter(|rows| !rows.is_empty());
        let heavy = heavy.map(|rows| HeavyRows::measure(&mut rec, self, b, rows, &mut offsets)).transpose()?;
        let entries = block_on(rec.lengths_to_offsets(&mut offsets))?;
        check_entries_fit::<T>(gpu, entries)?;

        let mut columns = rec.unwritten(entries)?;
        factors.write_columns(&mut rec, &offsets, &mut columns)?;
        // The device works on the columns while the host allocates.
        rec.flush()?;
        let mut values = rec.unwritten(entries)?;
        let launch = factors.launch(&mut rec, factors.merger.values.of::<T>()).read("c_offsets", &offsets);
        let launch = launch.read("a_values", &self.values).read("b_values", &b.values);
        let launch = launch.work(Work::multiply_add::<T>(gpu) * factors.most_products() * factors.rows());
        launch.write("c_values", &mut values).workgroups(factors.groups())?;
        if let Some(heavy) = heavy {
            heavy.write(&mut rec, &offsets, &mut columns, &mut values)?;
        }
        Ok(Self { pattern: block_on(Pattern::measured(&mut rec, b.columns(), offsets, columns))?, values })
    }
}
