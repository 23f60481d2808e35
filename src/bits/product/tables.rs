//! The Method of Four Russians: its tile shapes, and how a product is spread over them.
//!
//! A table of 2ᵏ entries costs as much to build as 2ᵏ rows cost to look up, so a large k needs a tall tile.

use super::Semiring;
use super::cubic::{self, STORES, adding_to};
use super::passes::Pass;
use super::survey::Survey;
use crate::bits::block::{Area, Pack};
use crate::gpu::{Kernel, Tunable};
use crate::{Gpu, Recorder, Result};

/// The rows whose indices share a pack of selectors.
const STRIP_ROWS: usize = 8;

/// The packs across a tile, each with an invocation of its own.
const TILE_PACKS: usize = 4;

/// The most rounds that a workgroup runs, which leave a laptop's submission room for a few waves of workgroups.
const MOST_ROUNDS: usize = 2048;

/// A round builds two tables and looks each row up in them.
const ROUND_STEPS: usize = 6;

/// The rounds whose selectors come from one sector of a row of A.
const SECTOR_ROUNDS: usize = 16;

/// The inner dimension is sliced until there are this many workgroups, even if that leaves them few rounds.
static FULL_GROUPS: Tunable = Tunable::new("BITS_FULL_GROUPS", 128, 128);
const FEW_ROUNDS: usize = 8;

/// Long work is sliced until there are this many, so that the last wave of them is a small part of it.
static EVEN_GROUPS: Tunable = Tunable::new("BITS_EVEN_GROUPS", 400, 400);
const MANY_ROUNDS: usize = 256;

/// The large tile is for products with at least this many rounds.
static LARGE_ROUNDS: Tunable = Tunable::new("BITS_LARGE_ROUNDS", 16, 16);

/// A is surveyed if the tiles' rounds add up to this many, which then take far longer than the survey's launches.
static SURVEYED_ROUNDS: Tunable = Tunable::new("BITS_SURVEYED_ROUNDS", 256, 256);

/// A row of B costs about this many times more through the cache than its share of a table entry does.
static SPARSENESS: Tunable = Tunable::new("BITS_SPARSENESS", 64, 64);

pub(in crate::bits) struct Tile {
    pub(in crate::bits) kernel: Kernel,
    workgroup: &'static Tunable,
    strips: &'static Tunable,
    k: &'static Tunable,
}

const fn kernel(workgroup: &'static Tunable, tuning: &'static [&'static Tunable]) -> Kernel {
    let choices = &[("semiring", &Semiring::NAMES as &[_]), ("store", &STORES)];
    Kernel::new("bits/product/tables").choices(choices).workgroup(workgroup).tuning(tuning)
}

/// The entries of a table that one invocation builds. It is a power of two.
static RUN: Tunable = Tunable::new("BITS_RUN", 16, 16);

static SMALL_WORKGROUP: Tunable = Tunable::new("BITS_SMALL_WORKGROUP", 256, 256);
static SMALL_STRIPS: Tunable = Tunable::new("BITS_STRIPS", 1, 1);
static SMALL_K: Tunable = Tunable::new("BITS_K", 6, 6);
pub(in crate::bits) static SMALL: Tile = Tile {
    kernel: kernel(&SMALL_WORKGROUP, &[&SMALL_STRIPS, &SMALL_K, &RUN]),
    workgroup: &SMALL_WORKGROUP,
    strips: &SMALL_STRIPS,
    k: &SMALL_K,
};

static LARGE_WORKGROUP: Tunable = Tunable::new("BITS_LARGE_WORKGROUP", 512, 256);
static LARGE_STRIPS: Tunable = Tunable::new("BITS_STRIPS", 2, 2);
static LARGE_K: Tunable = Tunable::new("BITS_K", 8, 7);
pub(in crate::bits) static LARGE: Tile = Tile {
    kernel: kernel(&LARGE_WORKGROUP, &[&LARGE_STRIPS, &LARGE_K, &RUN]),
    workgroup: &LARGE_WORKGROUP,
    strips: &LARGE_STRIPS,
    k: &LARGE_K,
};

pub(in crate::bits) static SELECTORS: Kernel = Kernel::new("bits/product/selectors");

impl Tile {
    pub(super) fn largest_k(&self, gpu: &Gpu) -> usize {
        gpu.tuned(self.k)
    }

    fn rows(&self, gpu: &Gpu) -> usize {
        gpu.tuned(self.workgroup) / TILE_PACKS * gpu.tuned(self.strips) * STRIP_ROWS
    }

    /// The tiles that cover C.
    fn count(&self, gpu: &Gpu, c: Area) -> usize {
        c.items * c.rows.div_ceil(self.rows(gpu)) * c.packs().div_ceil(TILE_PACKS)
    }

    /// The entries that are written and read for each bit of the inner dimension.
    fn cost(&self, gpu: &Gpu, c: Area) -> f64 {
        let k = self.largest_k(gpu);
        self.count(gpu, c) as f64 * (self.rows(gpu) + (2 << k)) as f64 / k as f64
    }
}

/// Whether C fills enough of its tiles to beat the cubic product.
pub(super) fn are_worth_building(gpu: &Gpu, c: Area) -> bool {
    (c.items * c.rows * c.packs()) as f64 * 8.0 > SMALL.count(gpu, c) as f64 * (SMALL.rows(gpu) * TILE_PACKS) as f64
}

/// A tile shape and a k that it has room for.
#[derive(Clone, Copy)]
pub(super) struct Tables {
    tile: &'static Tile,
    k: usize,
    /// Whether the caller asked for tables, so that sparse rows use them too.
    takes_every_row: bool,
}

impl Tables {
    pub(super) fn choose(gpu: &Gpu, c: Area, inner: usize, k: Option<usize>) -> Self {
        let rounds = inner.div_ceil(2 * LARGE.largest_k(gpu));
        let fills_device = LARGE.count(gpu, c).saturating_mul(2 * (rounds / FEW_ROUNDS)) >= gpu.tuned(&FULL_GROUPS);
        let is_large = match k {
            Some(k) => k > SMALL.largest_k(gpu),
            None => fills_device && rounds >= gpu.tuned(&LARGE_ROUNDS) && LARGE.cost(gpu, c) < SMALL.cost(gpu, c),
        };
        let tile = if is_large { &LARGE } else { &SMALL };
        Self { tile, k: k.unwrap_or(usize::MAX).min(tile.largest_k(gpu)), takes_every_row: k.is_some() }
    }

    /// The tables for a pass, which may be a short last one: those that suit it, if their selectors fit its scratch.
    pub(super) fn for_pass(self, gpu: &Gpu, pass: &Pass<'_>) -> Self {
        let (c, inner) = (pass.c.area, pass.a.area.columns);
        let suited = Self::choose(gpu, c, inner, self.takes_every_row.then_some(self.k));
        if c.items.saturating_mul(suited.scratch_words(c.rows, inner)) <= pass.scratch_words { suited } else { self }
    }

    /// A round takes two tables' worth of the inner dimension.
    fn rounds(self, inner: usize) -> usize {
        inner.div_ceil(2 * self.k)
    }

    /// The longest inner dimension of a pass.
    pub(super) fn longest(self) -> usize {
        MOST_ROUNDS * 2 * self.k
    }

    /// The size of one item's selectors.
    pub(super) fn scratch_words(self, rows: usize, inner: usize) -> usize {
        (4 * rows.div_ceil(STRIP_ROWS)).saturating_mul(self.rounds(inner))
    }

    pub(super) fn record(self, rec: &mut Recorder<'_>, semiring: Semiring, pass: Pass<'_>) -> Result<()> {
        let Pass { a, b, mut c, b_diagonal, scratch_words } = pass;
        let (area, inner) = (c.area, a.area.columns);
        let (rounds, strips) = (self.rounds(inner), area.rows.div_ceil(STRIP_ROWS));
        let (gpu, tiles) = (rec.gpu().clone(), self.tile.count(rec.gpu(), area));
        let light_limit = if self.takes_every_row { 0 } else { inner / gpu.tuned(&SPARSENESS) + 2 };
        let is_large = tiles.saturating_mul(rounds) >= gpu.tuned(&SURVEYED_ROUNDS);
        let survey = is_large.then(|| Survey::new(rec, a, self.tile.rows(&gpu), light_limit)).transpose()?;
        if survey.as_ref().is_some_and(|survey| survey.light_limit() > 0) {
            cubic::by_rows(rec, semiring, Pass { a, b, c: c.target(), b_diagonal, scratch_words }, survey.as_ref())?;
        }

        let mut selectors = rec.scratch::<Pack>(scratch_words / 4)?;
        let run = rounds.min(SECTOR_ROUNDS);
        rec.launch(SELECTORS.plain())
            .size("a_rows", area.rows)
            .size("inner", inner)
            .size("k", self.k)
            .size("rounds", rounds)
            .size("run", run)
            .weights(survey.as_ref())
            .read_words("a", a)
            .write("selectors", &mut selectors)
            .cells(area.items, rounds.div_ceil(run), strips * run)?;

        let slices_for = |groups: &Tunable, least_rounds| (gpu.tuned(groups) / tiles).min(rounds / least_rounds);
        let slices = slices_for(&FULL_GROUPS, FEW_ROUNDS).max(slices_for(&EVEN_GROUPS, MANY_ROUNDS)).max(1);
        adding_to(rec, &self.tile.kernel, semiring, slices, c)
            .size("rows", area.rows)
            .size("packs", area.packs())
            .size("inner", inner)
            .size("k", self.k)
            .size("rounds", rounds)
            .size("slices", slices)
            .flag("b_is_upper", b_diagonal.is_some())
            .param("b_diagonal", b_diagonal.unwrap_or(0) as i32)
            .read_some("spans", survey.as_ref().map(|survey| survey.spans.view()))
            .read("selectors", &selectors)
            .read_packs("b", b)
            .steps(ROUND_STEPS * rounds.div_ceil(slices))
            .workgroups(tiles * slices)
    }
}
