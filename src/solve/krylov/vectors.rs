//! Vector operations whose factors are in a solver's state, and whose dot products go back to it.
//!
//! A method that has no fused kernels of its own needs only these and one kernel for its scalars.

use super::state::Cell;
use crate::dense::sums::{dot_shares, share_count, total};
use crate::gpu::{Kernel, Launch};
use crate::primitives::fold::FOLD_ITEMS;
use crate::scalar::SCALARS;
use crate::{Array, Gpu, Operator, Recorder, Reducer, Result, Scalar, View, ViewMut};

pub(super) static UPDATE: Kernel = Kernel::new("solve/krylov/update").types(&[SCALARS]).tuning(&[&FOLD_ITEMS]);

const ABSENT: u32 = u32::MAX;

/// What a vector is multiplied by.
#[derive(Clone, Copy)]
pub(super) enum Factor {
    /// The vector is not read.
    Zero,
    One,
    /// The scalar in this cell of the state.
    Plus(usize),
    /// Its negative.
    Minus(usize),
}

impl Factor {
    fn code(self) -> u32 {
        match self {
            Self::Zero => ABSENT,
            Self::One => ABSENT - 1,
            Self::Plus(cell) => 2 * cell as u32,
            Self::Minus(cell) => 2 * cell as u32 + 1,
        }
    }
}

/// y = `own` · y + the terms. It does nothing once the solve has stopped.
pub(super) struct Update<'v, T> {
    y: ViewMut<'v, T>,
    own: Factor,
    terms: Vec<(Factor, View<'v, T>)>,
    square_slot: Option<usize>,
    dot: Option<(usize, View<'v, T>)>,
    always: bool,
}

impl<'v, T: Scalar> Update<'v, T> {
    pub(super) fn new(own: Factor, y: impl Into<ViewMut<'v, T>>) -> Self {
        Self { y: y.into(), own, terms: Vec::new(), square_slot: None, dot: None, always: false }
    }

    pub(super) fn plus(mut self, factor: Factor, x: impl Into<View<'v, T>>) -> Self {
        self.terms.push((factor, x.into()));
        self
    }

    /// Also leaves the new y · y in a slot.
    pub(super) fn with_square(self, slot: usize) -> Self {
        Self { square_slot: Some(slot), ..self }
    }

    /// Also leaves conj(w) · the new y in a slot.
    pub(super) fn with_dot(self, slot: usize, w: impl Into<View<'v, T>>) -> Self {
        Self { dot: Some((slot, w.into())), ..self }
    }

    /// Makes it run even when the solve has stopped.
    pub(super) fn always(self) -> Self {
        Self { always: true, ..self }
    }

    /// Records a launch for every two terms.
    pub(super) fn record(mut self, rec: &mut Recorder<'_>, state: &Array<Cell>, dots: &mut Dots<'_, T>) -> Result<()> {
        let launches = self.terms.len().div_ceil(2).max(1);
        for index in 0..launches {
            let [(a, x), (c, z)] = [0, 1].map(|term| self.terms.get(2 * index + term).copied().unzip());
            let is_last = index + 1 == launches;
            let (dot_slot, w) = self.dot.filter(|_| is_last).unzip();
            let code = |slot: Option<usize>| slot.filter(|_| is_last).map_or(ABSENT, |slot| slot as u32);
            rec.launch(UPDATE.of::<T>())
                .param("a", a.unwrap_or(Factor::Zero).code())
                .param("b", if index == 0 { self.own } else { Factor::One }.code())
                .param("c", c.unwrap_or(Factor::Zero).code())
                .param("square_slot", code(self.square_slot))
                .param("dot_slot", code(dot_slot))
                .flag("always", self.always)
                .read("state", state)
                .read_some("x", x)
                .read_some("z", z)
                .read_some("w", w)
                .write("y", &mut self.y)
                .write("shares", &mut dots.shares)
                .workgroups(dots.groups)?;
        }
        Ok(())
    }
}

/// The workgroups' shares of a method's dot products, in numbered slots.
pub(super) struct Dots<'a, T: Scalar> {
    shares: Array<T>,
    groups: usize,
    distributed: Option<(&'a dyn Reducer<T::Real>, Array<T>)>,
}

impl<'a, T: Scalar> Dots<'a, T> {
    pub(super) fn new(gpu: &Gpu, matrix: &'a dyn Operator<T>, slots: usize) -> Result<Self> {
        let groups = share_count::<T>(gpu, matrix.rows());
        let distributed =
            matrix.reducer().map(|reducer| gpu.zeros(slots).map(|totals| (reducer, totals))).transpose()?;
        Ok(Self { shares: gpu.zeros(slots * groups)?, groups, distributed })
    }

    /// Records leaving conj(x) · y in a slot.
    pub(super) fn dot(&mut self, rec: &mut Recorder<'_>, slot: usize, x: View<'_, T>, y: View<'_, T>) -> Result<()> {
        dot_shares(rec, x, y, self.shares.slice_mut(slot * self.groups..(slot + 1) * self.groups)?)
    }

    /// Begins a launch of a kernel that uses `read_dots.wgsl` on the first `slots` sums over the whole system.
    pub(super) fn launch<'l, 'e>(
        &'l mut self,
        rec: &'l mut Recorder<'e>,
        kernel: &'static Kernel,
        slots: usize,
    ) -> Result<Launch<'l, 'e>> {
        let mut shares = self.shares.slice(..slots * self.groups)?;
        if let Some((reducer, totals)) = &mut self.distributed {
            for slot in 0..slots {
                let own = shares.slice(slot * self.groups..(slot + 1) * self.groups)?;
                total::<T::Real>(rec, own.cast(), totals.slice_mut(slot..=slot)?.cast())?;
            }
            reducer.sum(rec, totals.slice_mut(..slots)?.cast())?;
            shares = totals.slice(..slots)?;
        }
        Ok(rec.launch(kernel.of::<T>()).param("slots", slots as u32).read("shares", shares))
    }
}
