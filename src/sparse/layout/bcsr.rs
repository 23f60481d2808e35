//! BCSR: square blocks in compressed rows.

use std::sync::Arc;

use super::{Bind, Layout, Request, Size};
use crate::gpu::{Kernel, Launch};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::sparse::{Assembly, Format};
use crate::{Array, Recorder, Result, View};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/bcsr", &rows::SMALL_BATCHES);
pub(in crate::sparse) static LEADERS: Kernel = Kernel::new("sparse/convert/block_leaders");
pub(in crate::sparse) static PLACES: Kernel = Kernel::new("sparse/convert/block_places");

/// The sides that are tried when none is given.
const SIDES: std::ops::RangeInclusive<usize> = 2..=8;

/// The entries that an estimate looks at.
const SAMPLE: usize = 1 << 14;

pub(in crate::sparse) struct Bcsr {
    blocks: Arc<Pattern>,
    side: usize,
    teams: Teams,
}

/// Flags the entries that lead a block, as `block_leaders.wgsl` defines them. With a `count` below the number of entries,
/// it looks at a random sample.
fn leaders(rec: &mut Recorder<'_>, pattern: &Pattern, side: usize, count: usize) -> Result<Array<u32>> {
    let mut flags = rec.scratch(count)?;
    pattern.launch(rec, &LEADERS).param("side", side as u32).write("flags", &mut flags).invocations(count)?;
    Ok(flags)
}

/// The side that needs the fewest bytes, and an estimate of those bytes. It errs upwards if blocks have gaps.
pub(in crate::sparse) async fn best_side(rec: &mut Recorder<'_>, request: Request<'_>) -> Result<(usize, f64)> {
    let Request { pattern, value_bytes } = request;
    let sample = pattern.entries().min(SAMPLE);
    let mut best = (0, f64::INFINITY);
    for side in SIDES {
        let flags = leaders(rec, pattern, side, sample)?;
        let blocks = rec.total(flags.view()).await? as f64 / sample.max(1) as f64 * pattern.entries() as f64;
        let bytes = blocks * (side * side * value_bytes + 4) as f64;
        if bytes < best.1 {
            best = (side, bytes);
        }
    }
    Ok(best)
}

impl Bcsr {
    pub(in crate::sparse) async fn new(rec: &mut Recorder<'_>, request: Request<'_>, side: usize) -> Result<Self> {
        let (pattern, gpu) = (request.pattern, request.pattern.gpu());
        let flags = leaders(rec, pattern, side, pattern.entries())?;
        let entries = rec.flagged(flags.view(), 0).await?;
        let (mut rows, mut columns) = (gpu.zeros(entries.len())?, gpu.zeros(entries.len())?);
        let launch = pattern.launch(rec, &PLACES).param("side", side as u32).read("entries", &entries);
        launch.write("rows", &mut rows).write("columns", &mut columns).invocations(entries.len())?;
        let shape = (pattern.rows().div_ceil(side), pattern.width.div_ceil(side));
        let blocks = Assembly::sort(rec, shape, rows.view(), columns.view()).await?.pattern;

        let count = blocks.entries() as u64;
        let slots = count.saturating_mul((side as u64).pow(2));
        let size = Size { format: Format::Bcsr, slots, index_bytes: 0, allowance: 1 << 24 };
        request.check(size, || format!("the entries lie in {count} blocks of {side} x {side}"))?;
        let teams = Teams::over_blocks(gpu, side, blocks.mean_row(), pattern.rows());
        Ok(Self { blocks, side, teams })
    }
}

impl Bind for Bcsr {
    fn name(&self) -> &'static str {
        "bcsr"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        let (along, across) = self.teams.along_and_across();
        let launch = Pattern::bind(&self.blocks, launch, "block").param("side", self.side as u32);
        let launch = launch.param("along", along as u32).param("across", across as u32);
        launch.param("across_reciprocal", rows::reciprocal(across))
    }
}

impl Layout for Bcsr {
    fn slots(&self) -> usize {
        self.blocks.entries().saturating_mul(self.side).saturating_mul(self.side)
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        vec![self.blocks.offsets.view(), self.blocks.columns.view()]
    }

    fn schedule(&self) -> Schedule<'_> {
        Schedule::Rows(Rows {
            kernel: &PRODUCT,
            layout: self,
            teams: self.teams,
            longest: self.blocks.profile.longest_row,
        })
    }

    fn pads_with_zeros(&self) -> bool {
        true
    }
}
