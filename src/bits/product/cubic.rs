//! The cubic products, for shapes too thin or too small to repay tables.

use super::Semiring;
use super::passes::Pass;
use super::survey::Survey;
use crate::bits::block::{Area, MOST_CELLS, PACK_BITS, Target};
use crate::gpu::{Kernel, Launch, Tunable};
use crate::{Recorder, Result};

/// With no more columns than this, C has one word in each row, and dot products are cheapest.
pub(super) const FEW_COLUMNS: usize = 32;

/// The most packs of a row of A that an invocation walks, with an iteration for each one in them.
const LONGEST_SLICE: usize = 128;

/// The inner dimension is sliced until there are this many invocations.
static FULL_INVOCATIONS: Tunable = Tunable::new("BITS_FULL_INVOCATIONS", 1 << 17, 1 << 15);

/// The values of a shader's `$store`.
pub(super) const STORES: [&str; 2] = ["alone", "shared"];

pub(in crate::bits) static ROWS: Kernel =
    Kernel::new("bits/product/rows").choices(&[("semiring", &Semiring::NAMES), ("store", &STORES)]);
pub(in crate::bits) static DOTS: Kernel = Kernel::new("bits/product/dots").choices(&[("semiring", &Semiring::NAMES)]);

/// Begins the launch of a kernel that adds to C, by atomics if the inner dimension is in several slices.
pub(super) fn adding_to<'a, 'e>(
    rec: &'a mut Recorder<'e>,
    kernel: &'static Kernel,
    semiring: Semiring,
    slices: usize,
    c: Target<'a>,
) -> Launch<'a, 'e> {
    let launch =
        rec.launch(kernel.plain().with("semiring", semiring.name()).with("store", STORES[usize::from(slices > 1)]));
    if slices > 1 { launch.write_words("c", c) } else { launch.write_packs("c", c) }
}

/// The longest inner dimension of a pass of [`by_rows`].
pub(super) fn longest_for_rows(c: Area) -> usize {
    (MOST_CELLS / (c.items * c.rows * c.packs())).saturating_mul(LONGEST_SLICE * PACK_BITS)
}

/// The longest inner dimension of a pass of [`by_dots`].
pub(super) fn longest_for_dots(c: Area) -> usize {
    (MOST_CELLS / (c.items * c.rows * c.columns.div_ceil(32))).saturating_mul(4 * PACK_BITS)
}

/// With a survey, it takes only the light rows.
pub(super) fn by_rows(
    rec: &mut Recorder<'_>,
    semiring: Semiring,
    pass: Pass<'_>,
    survey: Option<&Survey>,
) -> Result<()> {
    let Pass { a, b, c, .. } = pass;
    let (area, packs) = (c.area, a.area.packs());
    let to_fill = rec.gpu().tuned(&FULL_INVOCATIONS) / (area.items * area.rows * area.packs());
    let slices = to_fill.clamp(packs.div_ceil(LONGEST_SLICE), packs);
    let most_ones = survey.map_or(a.area.columns, Survey::light_limit);
    adding_to(rec, &ROWS, semiring, slices, c)
        .size("packs", area.packs())
        .size("inner_packs", packs)
        .size("slice_packs", packs.div_ceil(slices))
        .weights(survey)
        .read_packs("a", a)
        .read_packs("b", b)
        .steps((packs + most_ones).div_ceil(slices))
        .cells(area.items, area.rows, area.packs() * slices)
}

pub(super) fn by_dots(rec: &mut Recorder<'_>, semiring: Semiring, Pass { a, b, c, .. }: Pass<'_>) -> Result<()> {
    let area = c.area;
    rec.launch(DOTS.plain().with("semiring", semiring.name()))
        .size("columns", area.columns)
        .size("inner_packs", a.area.packs())
        .read_packs("a", a)
        .read_packs("b", b)
        .write_words("c", c)
        .steps(4 * area.columns.min(32))
        .cells(area.items, area.rows, area.columns.div_ceil(32) * a.area.packs().div_ceil(4))
}
