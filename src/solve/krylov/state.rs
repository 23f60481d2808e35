//! A solver's state on the device, as `shaders/solve/krylov/state.wgsl` lays it out.

use crate::solve::Status;
use crate::{Array, Real, Recorder, Result, View};

/// Sixteen bytes, which hold any scalar.
pub(super) type Cell = [u32; 4];

/// The cells that every method has. Its own follow them.
pub(super) const SHARED_CELLS: usize = 2;

/// The word that is not 0 once the solve has stopped.
pub(super) fn stop_flag(state: &Array<Cell>) -> Result<View<'_, u32>> {
    state.view().cast().slice(..1)
}

/// Records setting the status to running and the count of iterations to 0.
pub(super) fn reset(rec: &mut Recorder<'_>, state: &mut Array<Cell>) -> Result<()> {
    rec.fill(state.view_mut().cast::<u32>(), 0)
}

/// The shared cells, read back.
#[derive(Clone, Copy, Default)]
pub(super) struct Snapshot {
    /// `None` while running. `Converged` is only the method's own claim.
    pub(super) status: Option<Status>,
    /// Since the last start.
    pub(super) iterations: usize,
    /// The norm of the scaled residual that the method keeps.
    pub(super) residual: f64,
}

impl Snapshot {
    pub(super) fn decode<R: Real>(cells: &[Cell]) -> Self {
        let [status, iterations, ..] = cells[0];
        let squared: R = bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&cells[1])[..size_of::<R>()]);
        let status = match status {
            0 => None,
            1 => Some(Status::Converged),
            2 => Some(Status::Breakdown),
            3 => Some(Status::Diverged),
            _ => Some(Status::NonFinite),
        };
        Self { status, iterations: iterations as usize, residual: squared.into().sqrt() }
    }
}
