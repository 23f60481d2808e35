//! Bringing the counts of a well-mixed model back to the host.

use super::Cohort;
use crate::gpu::Kernel;
use crate::lattice::counts::Samples;
use crate::lattice::ranks::Ranks;
use crate::{Result, View};

pub(in crate::lattice) static NARROW: Kernel = Kernel::new("lattice/narrow");

/// Fewer counts than this come back sooner than another launch does.
const WORTH_NARROWING: usize = 1 << 16;

/// The samples of all ranks, by step, replicate and species. `set_bits` has every bit that one of this rank's has.
pub(super) async fn read(
    cohorts: &[Cohort],
    [steps, replicates, species]: [usize; 3],
    set_bits: u32,
    ranks: &dyn Ranks,
) -> Result<Samples> {
    let mut parts = Vec::new();
    for Cohort { samples, counts, .. } in cohorts {
        let samples = samples.slice(..steps * counts.len())?;
        if cohorts.len() == 1 && ranks.count() == 1 && samples.len() >= WORTH_NARROWING && set_bits < 1 << 16 {
            return narrowed(samples, if set_bits < 1 << 8 { 8 } else { 16 }).await;
        }
        parts.push(samples.to_vec_async().await?);
    }
    let own = by_step(parts, steps);
    if ranks.count() == 1 {
        return Ok(own.into());
    }
    let mut all = ranks.join(own)?.into_iter();
    let of_rank = |rank| all.by_ref().take(steps * ranks.share(rank, replicates).len() * species).collect();
    Ok(by_step((0..ranks.count()).map(of_rank).collect(), steps).into())
}

/// Copying to the host takes far longer than simulating a small model, so small counts travel in few bits.
async fn narrowed(counts: View<'_, u32>, bits: usize) -> Result<Samples> {
    let (mut rec, len) = (counts.gpu().record(), counts.len().div_ceil(32 / bits));
    let mut packed = rec.unwritten::<u32>(len)?;
    let launch = rec.launch(NARROW.plain()).param("bits", bits as u32);
    launch.read("counts", counts).write("packed", &mut packed).invocations(len)?;
    Ok(Samples { words: rec.wait_for_async(packed.view()).await?, bits })
}

/// Joins the samples of several ranges of replicates, each of which is by step.
fn by_step(mut parts: Vec<Vec<u32>>, steps: usize) -> Vec<u32> {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let rows = |step: usize| parts.iter().map(move |part| &part[step * (part.len() / steps)..][..part.len() / steps]);
    Vec::from_iter((0..steps).flat_map(rows)).concat()
}
