//! A method with its work vectors and its state, ready to record iterations.

use super::context::{Context, Scalars, Uploaded};
use super::state::{Cell, INVERSE_SCALE, SCALE, SQUARED_TARGET, Snapshot};
use super::system::System;
use super::vectors::Factor::Plus;
use super::vectors::Update;
use crate::operator::Fusion;
use crate::scalar::epsilon;
use crate::solve::Status;
use crate::{Array, Gpu, Recorder, Result, Scalar, View, ViewMut};

/// The steps of a method. `r` is b − A x over a power of two, and its norm starts near 1.
///
/// An [`Update`] and scalar arithmetic do nothing once the solve has stopped, but the operators still run. So x is
/// changed by updates, and before the stopping rules are applied.
pub(super) trait Steps<T: Scalar> {
    /// The slots that its dot products need.
    fn slots(&self) -> usize {
        2
    }

    /// Records a fresh start, after the state has been set to zeros.
    fn start(&mut self, _cx: &mut Context<'_, '_, T>, _r: &mut Array<T>) -> Result<()> {
        Ok(())
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()>;

    /// Records bringing x up to date, for a method that gathers its steps elsewhere. The solve may have stopped.
    fn finish(&mut self, _cx: &mut Context<'_, '_, T>, _x: ViewMut<'_, T>) -> Result<()> {
        Ok(())
    }
}

/// What the driver runs between two true residuals.
pub(super) trait Correction<T: Scalar> {
    /// Records a fresh start from the true residual, whose `norm` is to fall by the factor `reduction`.
    fn start(&mut self, rec: &mut Recorder<'_>, r: &mut Array<T>, norm: f64, reduction: f64) -> Result<()>;

    fn iterate(&mut self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()>;

    /// Records bringing x up to date. It may spoil `r`.
    fn finish(&mut self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()>;

    fn state(&self) -> View<'_, Cell>;

    fn decode(&self, cells: &[Cell]) -> Snapshot;

    /// The iterations to queue before anything is known of their progress.
    fn first_batch(&self) -> usize;

    /// The iterations after which the true residual is due.
    fn most_iterations(&self) -> usize {
        usize::MAX
    }
}

pub(super) struct Engine<'a, T: Scalar> {
    system: System<'a, T>,
    steps: Box<dyn Steps<T>>,
    scalars: Scalars<T>,
    uploaded: Uploaded,
    recorded: usize,
}

impl<'a, T: Scalar> Engine<'a, T> {
    pub(super) fn new(gpu: &Gpu, system: System<'a, T>, steps: Box<dyn Steps<T>>) -> Result<Self> {
        let scalars = Scalars::new(gpu, system, steps.slots())?;
        Ok(Self { system, steps, scalars, uploaded: Uploaded::new(), recorded: 0 })
    }

    fn steps_and_context<'c, 'e>(
        &'c mut self,
        rec: &'c mut Recorder<'e>,
    ) -> (&'c mut dyn Steps<T>, Context<'c, 'e, T>) {
        let Self { system, steps, scalars, uploaded, recorded } = self;
        (steps.as_mut(), Context { rec, system: *system, scalars, uploaded, step: *recorded })
    }

    /// Records a fresh start. The host need not know the residual's norm.
    pub(super) fn begin(&mut self, rec: &mut Recorder<'_>, r: &mut Array<T>, reduction: f64) -> Result<()> {
        (self.recorded, self.scalars.has_damping) = (0, false);
        // The iterations that were queued past the last stop took turns too, and their number depends on the clock.
        if let Some(Fusion::Turn(turn)) = self.system.preconditioner.map(|preconditioner| preconditioner.fusion()) {
            turn.set(0);
        }
        rec.fill(self.scalars.state.view_mut().cast::<u32>(), 0)?;
        let (steps, mut cx) = self.steps_and_context(rec);
        cx.compute_with_norm(Some(r.view()), |f| {
            let norm = f.norm();
            f.constant(0.0).stop_unless_below(norm, Status::Converged);
            norm.power().store(SCALE);
            // Below this the method's residual says nothing of the true one, and it would end by underflowing.
            let reduction = f.constant(reduction.max(epsilon::<T>() / 16.0));
            let target = norm * norm.inverse_power().store(INVERSE_SCALE) * reduction;
            (target * target).store(SQUARED_TARGET);
        })?;
        Update::new(Plus(INVERSE_SCALE), &mut *r).record(&mut cx)?;
        steps.start(&mut cx, r)
    }
}

impl<T: Scalar> Correction<T> for Engine<'_, T> {
    fn start(&mut self, rec: &mut Recorder<'_>, r: &mut Array<T>, _: f64, reduction: f64) -> Result<()> {
        self.begin(rec, r, reduction)
    }

    fn iterate(&mut self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        let (steps, mut cx) = self.steps_and_context(rec);
        steps.iterate(&mut cx, x, r)?;
        self.recorded += 1;
        Ok(())
    }

    fn finish(&mut self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>, _: &mut Array<T>) -> Result<()> {
        let (steps, mut cx) = self.steps_and_context(rec);
        if cx.step == 0 { Ok(()) } else { steps.finish(&mut cx, x) }
    }

    fn state(&self) -> View<'_, Cell> {
        self.scalars.state.view()
    }

    fn decode(&self, cells: &[Cell]) -> Snapshot {
        Snapshot::decode::<T::Real>(cells, 1.0)
    }

    /// A preconditioner that is not a diagonal may be costly and nearly exact.
    fn first_batch(&self) -> usize {
        match self.system.preconditioner.map(|preconditioner| preconditioner.fusion()) {
            None | Some(Fusion::Diagonal(_)) => 4,
            Some(_) => 1,
        }
    }
}
