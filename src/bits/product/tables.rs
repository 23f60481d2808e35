//! The Method of Four Russians: its tile shapes, and how a product is spread over them.
//!
//! A table of 2ᵏ entries costs as much to build as 2ᵏ rows cost to look up, so a large k needs a tall tile.
//!
//! | Tile | Rows × columns of C on a large GPU | k | For |
//! |---|---|---|---|
//! | Small | 512 × 512 | 6 | Products that would not fill the GPU with large tiles |
//! | Large | 2,048 × 512 | 8 | Most others |
//! | Tall | 8,192 × 128 | 8 | A large A that is known to be dense |

use super::Semiring;
use super::cubic::{self, STORES, adding_to};
use super::passes::Pass;
use super::survey::Survey;
use crate::bits::block::{Area, Pack};
use crate::gpu::{Kernel, Tunable};
use crate::{Gpu, Recorder, Result};

/// The rows whose indices share a pack of selectors are an octet.
const OCTET_ROWS: usize = 8;

/// The packs of one index in all the tables of a round. They cover the banks of workgroup memory once.
const INDEX_PACKS: usize = 8;

/// The most pairs of tables that a workgroup runs, which leave a laptop's submission room for a few waves of workgroups.
const MOST_PAIRS: usize = 2048;

/// Building a pair of tables and looking each row up in them.
const PAIR_STEPS: usize = 6;

/// The pairs whose selectors come from one sector of a row of A.
const SECTOR_PAIRS: usize = 16;

/// The inner dimension is sliced until there are this many workgroups, even if that leaves them few pairs.
static FULL_GROUPS: Tunable = Tunable::new("BITS_FULL_GROUPS", 128, 128);
const FEW_PAIRS: usize = 8;

/// Long work is sliced until there are this many, so that the last wave of them is a small part of it.
static EVEN_GROUPS: Tunable = Tunable::new("BITS_EVEN_GROUPS", 400, 400);
const MANY_PAIRS: usize = 256;

/// The large tile is for products with at least this many pairs.
static LARGE_PAIRS: Tunable = Tunable::new("BITS_LARGE_PAIRS", 16, 16);

/// The tall tile is for those with this many, which outweigh its scattered stores, and for an A of at least this density.
/// It could skip fewer of the empty parts of a sparser one.
static TALL_PAIRS: Tunable = Tunable::new("BITS_TALL_PAIRS", 256, 256);
pub(super) const TALL_DENSITY: f32 = 0.4;

/// A is surveyed if the tiles' pairs add up to this many, which then take far longer than the survey's launches.
static SURVEYED_PAIRS: Tunable = Tunable::new("BITS_SURVEYED_PAIRS", 256, 256);

/// A row of B costs about this many times more through the cache than its share of a table entry does.
static SPARSENESS: Tunable = Tunable::new("BITS_SPARSENESS", 64, 64);

pub(in crate::bits) struct Tile {
    pub(in crate::bits) kernel: Kernel,
    workgroup: &'static Tunable,
    octets: &'static Tunable,
    k: &'static Tunable,
    /// The packs across it, each with an invocation of its own.
    packs: &'static Tunable,
}

const fn kernel(workgroup: &'static Tunable, tuning: &'static [&'static Tunable]) -> Kernel {
    let choices = &[("semiring", &Semiring::NAMES as &[_]), ("store", &STORES)];
    Kernel::new("bits/product/tables").choices(choices).workgroup(workgroup).tuning(tuning)
}

/// The entries of a table that one invocation builds. It is a power of two.
static RUN: Tunable = Tunable::new("BITS_RUN", 16, 16);

static WIDE: Tunable = Tunable::new("BITS_PACKS", 4, 4);
static NARROW: Tunable = Tunable::new("BITS_PACKS", 1, 1);

static SMALL_WORKGROUP: Tunable = Tunable::new("BITS_SMALL_WORKGROUP", 256, 256);
static SMALL_OCTETS: Tunable = Tunable::new("BITS_OCTETS", 1, 1);
static SMALL_K: Tunable = Tunable::new("BITS_K", 6, 6);
pub(in crate::bits) static SMALL: Tile = Tile {
    kernel: kernel(&SMALL_WORKGROUP, &[&SMALL_OCTETS, &SMALL_K, &WIDE, &RUN]),
    workgroup: &SMALL_WORKGROUP,
    octets: &SMALL_OCTETS,
    k: &SMALL_K,
    packs: &WIDE,
};

static LARGE_WORKGROUP: Tunable = Tunable::new("BITS_LARGE_WORKGROUP", 512, 256);
static LARGE_OCTETS: Tunable = Tunable::new("BITS_OCTETS", 2, 2);
static LARGE_K: Tunable = Tunable::new("BITS_K", 8, 7);
pub(in crate::bits) static LARGE: Tile = Tile {
    kernel: kernel(&LARGE_WORKGROUP, &[&LARGE_OCTETS, &LARGE_K, &WIDE, &RUN]),
    workgroup: &LARGE_WORKGROUP,
    octets: &LARGE_OCTETS,
    k: &LARGE_K,
    packs: &WIDE,
};

pub(in crate::bits) static TALL: Tile = Tile {
    kernel: kernel(&LARGE_WORKGROUP, &[&LARGE_OCTETS, &LARGE_K, &NARROW, &RUN]),
    workgroup: &LARGE_WORKGROUP,
    octets: &LARGE_OCTETS,
    k: &LARGE_K,
    packs: &NARROW,
};

pub(in crate::bits) static SELECTORS: Kernel = Kernel::new("bits/product/selectors");

impl Tile {
    pub(super) fn largest_k(&self, gpu: &Gpu) -> usize {
        gpu.tuned(self.k)
    }

    fn rows(&self, gpu: &Gpu) -> usize {
        gpu.tuned(self.workgroup) / gpu.tuned(self.packs) * gpu.tuned(self.octets) * OCTET_ROWS
    }

    /// The pairs of tables that a round builds.
    fn round_pairs(&self, gpu: &Gpu) -> usize {
        INDEX_PACKS / 2 / gpu.tuned(self.packs)
    }

    /// The tiles that cover C.
    fn count(&self, gpu: &Gpu, c: Area) -> usize {
        c.items * c.rows.div_ceil(self.rows(gpu)) * c.packs().div_ceil(gpu.tuned(self.packs))
    }

    /// The packs that are written and read for each bit of the inner dimension.
    fn cost(&self, gpu: &Gpu, c: Area) -> f64 {
        let k = self.largest_k(gpu);
        self.count(gpu, c) as f64 * ((self.rows(gpu) + (2 << k)) * gpu.tuned(self.packs)) as f64 / k as f64
    }
}

/// Whether C fills enough of its tiles to beat the cubic product.
pub(super) fn are_worth_building(gpu: &Gpu, c: Area) -> bool {
    let tile_packs = SMALL.rows(gpu) * gpu.tuned(SMALL.packs);
    (c.items * c.rows * c.packs()) as f64 * 8.0 > SMALL.count(gpu, c) as f64 * tile_packs as f64
}

/// A tile shape and a k that it has room for.
#[derive(Clone, Copy)]
pub(super) struct Tables {
    tile: &'static Tile,
    k: usize,
    /// Whether the caller asked for tables, so that sparse rows use them too.
    takes_every_row: bool,
    round_pairs: usize,
}

impl Tables {
    /// `is_dense` says that A has few parts to skip.
    pub(super) fn choose(gpu: &Gpu, c: Area, inner: usize, k: Option<usize>, is_dense: bool) -> Self {
        let pairs = inner.div_ceil(2 * LARGE.largest_k(gpu));
        let fills_device = LARGE.count(gpu, c).saturating_mul(2 * (pairs / FEW_PAIRS)) >= gpu.tuned(&FULL_GROUPS);
        let is_large = match k {
            Some(k) => k > SMALL.largest_k(gpu),
            None => fills_device && pairs >= gpu.tuned(&LARGE_PAIRS) && LARGE.cost(gpu, c) < SMALL.cost(gpu, c),
        };
        let is_tall = is_dense && pairs >= gpu.tuned(&TALL_PAIRS) && TALL.cost(gpu, c) < LARGE.cost(gpu, c);
        let tile = match (is_large, is_tall) {
            (false, _) => &SMALL,
            (true, false) => &LARGE,
            (true, true) => &TALL,
        };
        let (takes_every_row, round_pairs) = (k.is_some(), tile.round_pairs(gpu));
        Self { tile, k: k.unwrap_or(usize::MAX).min(tile.largest_k(gpu)), takes_every_row, round_pairs }
    }

    /// The tables for a pass, which may be a short last one: those that suit it, if their selectors fit its scratch.
    pub(super) fn for_pass(self, gpu: &Gpu, pass: &Pass<'_>) -> Self {
        let (c, inner) = (pass.c.area, pass.a.area.columns);
        let suited = Self::choose(gpu, c, inner, self.takes_every_row.then_some(self.k), self.is_tall());
        if c.items.saturating_mul(suited.scratch_words(c.rows, inner)) <= pass.scratch_words { suited } else { self }
    }

    /// Such tables are for a dense A, which is not surveyed.
    pub(super) fn is_tall(self) -> bool {
        std::ptr::eq(self.tile, &TALL)
    }

    /// The pairs of tables that cover the inner dimension, in whole rounds.
    fn pairs(self, inner: usize) -> usize {
        inner.div_ceil(2 * self.k).next_multiple_of(self.round_pairs)
    }

    /// The longest inner dimension of a pass.
    pub(super) fn longest(self) -> usize {
        MOST_PAIRS * 2 * self.k
    }

    /// The size of one item's selectors.
    pub(super) fn scratch_words(self, rows: usize, inner: usize) -> usize {
        (4 * rows.div_ceil(OCTET_ROWS)).saturating_mul(self.pairs(inner))
    }

    pub(super) fn record(self, rec: &mut Recorder<'_>, semiring: Semiring, pass: Pass<'_>) -> Result<()> {
        let Pass { a, b, mut c, b_diagonal, scratch_words } = pass;
        let (area, inner) = (c.area, a.area.columns);
        let (pairs, octets) = (self.pairs(inner), area.rows.div_ceil(OCTET_ROWS));
        let (gpu, tiles) = (rec.gpu().clone(), self.tile.count(rec.gpu(), area));
        let light_limit = if self.takes_every_row { 0 } else { inner / gpu.tuned(&SPARSENESS) + 2 };
        let is_surveyed = !self.is_tall() && tiles.saturating_mul(pairs) >= gpu.tuned(&SURVEYED_PAIRS);
        let survey = is_surveyed.then(|| Survey::new(rec, a, self.tile.rows(&gpu), light_limit)).transpose()?;
        if survey.as_ref().is_some_and(|survey| survey.light_limit() > 0) {
            cubic::by_rows(rec, semiring, Pass { a, b, c: c.target(), b_diagonal, scratch_words }, survey.as_ref())?;
        }

        let mut selectors = rec.scratch::<Pack>(scratch_words / 4)?;
        let run = pairs.min(SECTOR_PAIRS);
        rec.launch(SELECTORS.plain())
            .size("a_rows", area.rows)
            .size("inner", inner)
            .size("k", self.k)
            .size("pairs", pairs)
            .size("round_pairs", self.round_pairs)
            .size("run", run)
            .weights(survey.as_ref())
            .read_words("a", a)
            .write("selectors", &mut selectors)
            .cells(area.items, pairs.div_ceil(run), octets * run)?;

        let slices_for = |groups: &Tunable, least_pairs| (gpu.tuned(groups) / tiles).min(pairs / least_pairs);
        let slices = slices_for(&FULL_GROUPS, FEW_PAIRS).max(slices_for(&EVEN_GROUPS, MANY_PAIRS)).max(1);
        adding_to(rec, &self.tile.kernel, semiring, slices, c)
            .size("rows", area.rows)
            .size("packs", area.packs())
            .size("inner", inner)
            .size("k", self.k)
            .size("rounds", pairs / self.round_pairs)
            .size("slices", slices)
            .flag("b_is_upper", b_diagonal.is_some())
            .param("b_diagonal", b_diagonal.unwrap_or(0) as i32)
            .read_some("spans", survey.as_ref().map(|survey| survey.spans.view()))
            .read("selectors", &selectors)
            .read_packs("b", b)
            .steps(PAIR_STEPS * pairs.div_ceil(slices))
            .workgroups(tiles * slices)
    }
}
