//! Sliced ELL: each 32 rows have a width of their own, and 16-bit columns where those reach.

use super::coo::Coo;
use super::{Bind, Layout};
use crate::gpu::{Kernel, Launch};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::{Array, Recorder, Result, View};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/sell", &rows::LARGE_BATCHES);
pub(in crate::sparse) static SHAPES: Kernel = Kernel::new("sparse/convert/slice_shapes");
pub(in crate::sparse) static COLUMNS: Kernel = Kernel::new("sparse/convert/slice_columns");

/// The rows of a slice.
const SLICE: usize = 32;

/// The most slots of a row. Tiles share out the rest of a longer one better.
const WIDEST: usize = 4096;

/// The shape of each slice, which gives the format's size before any of it is made.
pub(in crate::sparse) struct Slicing {
    widths: Array<u32>,
    least_columns: Array<u32>,
    slot_offsets: Array<u32>,
    word_offsets: Array<u32>,
    pub(in crate::sparse) slots: usize,
    /// The words that hold the columns.
    pub(in crate::sparse) words: usize,
    /// The entries past their slice's width.
    pub(in crate::sparse) overhang: usize,
}

impl Slicing {
    pub(in crate::sparse) async fn new(rec: &mut Recorder<'_>, pattern: &Pattern) -> Result<Self> {
        let (gpu, slices) = (pattern.gpu(), pattern.rows().div_ceil(SLICE));
        let (mut widths, mut word_offsets) = (gpu.zeros(slices + 1)?, gpu.zeros(slices + 1)?);
        let (mut least_columns, mut overhangs) = (gpu.zeros(slices)?, rec.scratch(slices)?);
        let launch = pattern.launch(rec, &SHAPES).param("widest", WIDEST as u32).write("widths", &mut widths);
        let launch = launch.write("least_columns", &mut least_columns).write("word_counts", &mut word_offsets);
        launch.write("overhangs", &mut overhangs).steps(SLICE * SLICE).invocations(slices)?;
        let (overhang, mut slot_offsets) = (rec.total(overhangs.view()).await?, rec.copied(widths.view())?);
        let slots = rec.lengths_to_offsets(&mut slot_offsets).await?.saturating_mul(SLICE);
        let words = rec.lengths_to_offsets(&mut word_offsets).await?.saturating_mul(SLICE / 2);
        Ok(Self { widths, least_columns, slot_offsets, word_offsets, slots, words, overhang })
    }

    /// The slices, and the entries that overhang them.
    pub(in crate::sparse) async fn build(
        &self,
        rec: &mut Recorder<'_>,
        pattern: &Pattern,
    ) -> Result<(Sell, Option<Coo>)> {
        let (gpu, count) = (pattern.gpu(), self.least_columns.len());
        let (mut slices, mut words) = (gpu.zeros(count)?, gpu.zeros(self.words)?);
        let launch = pattern.launch(rec, &COLUMNS).read("least_columns", &self.least_columns);
        let launch = launch.read("slot_offsets", &self.slot_offsets).read("word_offsets", &self.word_offsets);
        launch.write("slices", &mut slices).write("words", &mut words).invocations(self.words.max(count))?;
        let teams = Teams::across_rows(self.slots / (count * SLICE).max(1), pattern.rows());
        let sell = Sell { slices, words, slots: self.slots, teams, longest: pattern.profile.longest_row.min(WIDEST) };
        Ok((sell, if self.overhang > 0 { Coo::overhang(rec, pattern, self.widths.view(), SLICE).await? } else { None }))
    }
}

pub(in crate::sparse) struct Sell {
    /// See `shaders/sparse/layout/slice.wgsl`.
    slices: Array<[u32; 4]>,
    words: Array<u32>,
    slots: usize,
    teams: Teams,
    longest: usize,
}

impl Bind for Sell {
    fn name(&self) -> &'static str {
        "sell"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.read("slices", &self.slices).read("words", &self.words)
    }
}

impl Layout for Sell {
    fn slots(&self) -> usize {
        self.slots
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        vec![self.slices.view().cast(), self.words.view()]
    }

    fn schedule(&self) -> Schedule<'_> {
        Schedule::Rows(Rows { kernel: &PRODUCT, layout: self, teams: self.teams, longest: self.longest })
    }
}
