//! What a launch costs, so that no dispatch or submission runs long enough for a display's watchdog.
//!
//! The unit is the time that an H200 takes. Each rate is on the slow side of what lanework's kernels reach there, which
//! `lanework bench --profile` shows. Stating too much only costs a few more submissions.

use std::ops::{Add, AddAssign, Mul};
use std::time::Duration;

use super::Gpu;
use crate::{Element, WgslType};

/// One step of one invocation, and its share of a device that is full of them.
const STEP_SECONDS: f64 = 5e-7;
const STEP_SHARE_SECONDS: f64 = 5e-12;

/// How much longer a kernel on `f64` takes in software, if it mostly waits for memory and if it mostly computes.
const SOFTWARE_FACTOR: usize = 4;
const SOFTWARE_ARITHMETIC_FACTOR: usize = 16;

/// An amount of work. Multiply one of the units by counts, in any order: the product cannot overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    /// Seconds that shrink with the number of workgroups, so that the runtime bounds them by slicing a launch.
    shared: f64,
    /// Seconds that even one workgroup takes. A kernel's host code bounds them with [`Gpu::most_steps`].
    serial: f64,
}

impl Work {
    /// A byte that is read or written in order.
    pub const BYTE: Self = Self::shared(1e-12);

    /// An access to memory far from the last.
    pub const JUMP: Self = Self::shared(5e-11);

    /// An operation on a word in a register or in workgroup memory.
    pub const OPERATION: Self = Self::shared(2e-13);

    /// A byte that is copied to the host.
    pub(super) const TRANSFERRED_BYTE: Self = Self::shared(5e-11);

    /// Starting a dispatch after the one before it.
    pub(super) const DISPATCH: Self = Self { shared: 0.0, serial: 5e-6 };

    const fn shared(seconds: f64) -> Self {
        Self { shared: seconds, serial: 0.0 }
    }

    /// A product of two `T` that is added to a third, with its operands in a cache.
    pub fn multiply_add<T: Element>(gpu: &Gpu) -> Self {
        let parts = size_of::<T>() / T::WGSL.real_part().bytes;
        Self::shared(2.5e-12) * parts * parts * if gpu.emulates(T::WGSL) { SOFTWARE_ARITHMETIC_FACTOR } else { 1 }
    }

    /// One step of each of so many workgroups of this `size`. See [`Launch::steps`](super::Launch::steps).
    pub(super) fn step(groups: usize, size: usize) -> Self {
        Self { serial: STEP_SECONDS, ..Self::shared(STEP_SHARE_SECONDS) * groups * size }
    }

    /// The same work in a kernel whose first slot holds `element`.
    pub(super) fn on(self, gpu: &Gpu, element: Option<WgslType>) -> Self {
        self * if element.is_some_and(|element| gpu.emulates(element)) { SOFTWARE_FACTOR } else { 1 }
    }

    /// The time that it takes on an H200.
    pub fn time(self) -> Duration {
        Duration::try_from_secs_f64(self.shared + self.serial).unwrap_or(Duration::MAX)
    }

    /// The most of a launch's `groups` workgroups that one dispatch can run within `budget`, and at least one.
    /// Slices are about equal. They get a sixth of the budget whatever the serial part, which each of them repeats.
    pub(super) fn groups_within(self, groups: usize, budget: Duration) -> usize {
        let budget = budget.as_secs_f64();
        let room = (budget - self.serial).max(budget / 6.0);
        if self.shared <= room {
            return groups;
        }
        let most = ((groups as f64 * room / self.shared) as usize).max(1);
        groups.div_ceil(groups.div_ceil(most))
    }

    /// The work of `part` of a launch's `groups` workgroups.
    pub(super) fn of_slice(self, part: usize, groups: usize) -> Self {
        Self { shared: self.shared * part as f64 / groups as f64, ..self }
    }
}

impl Gpu {
    pub(super) fn submission_budget(&self) -> Duration {
        Duration::from_micros(self.capabilities().submission_microseconds)
    }

    /// The most [steps](super::Launch::steps) of an invocation in one launch of a kernel on `T`. They leave a sixth of
    /// the budget for the work that is shared.
    pub(crate) fn most_steps<T: Element>(&self) -> usize {
        self.fitting(Work::step(0, 0).on(self, Some(T::WGSL))) / 6 * 5
    }

    /// How many times `work` fits in a submission.
    pub(crate) fn fitting(&self, work: Work) -> usize {
        self.submission_budget().div_duration_f64(work.time()) as usize
    }

    fn emulates(&self, element: WgslType) -> bool {
        element.real_part() == f64::WGSL && !self.capabilities().native_f64
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { shared: self.shared + other.shared, serial: self.serial + other.serial }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<usize> for Work {
    type Output = Self;

    fn mul(self, times: usize) -> Self {
        Self { shared: self.shared * times as f64, serial: self.serial * times as f64 }
    }
}
