//! The host's side of `shaders/lib/look_back.wgsl`.

use crate::gpu::Tunable;
use crate::{Array, Recorder, Result};

/// The earlier tiles that are polled at once.
pub(super) static WINDOW: Tunable = Tunable::new("LOOK_BACK_WINDOW", 32, 32);
/// The polls of a silent tile before its total is computed again.
pub(super) static POLLS: Tunable = Tunable::new("LOOK_BACK_POLLS", 64, 16);
/// Tiles whose number has one of these bits never publish. Only tests set it.
pub(super) static SILENT_TILES: Tunable = Tunable::new("LOOK_BACK_SILENT_TILES", 0, 0);

/// Records clearing the states of `tiles` tiles whose totals have the type `V`.
pub(super) fn states<V>(rec: &mut Recorder<'_>, tiles: usize) -> Result<Array<u32>> {
    let mut states = rec.scratch((tiles + 1) * size_of::<V>().div_ceil(2))?;
    rec.fill(&mut states, 0)?;
    Ok(states)
}
