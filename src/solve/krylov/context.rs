//! What a method records its steps with.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::formulas::{FORMULAS, Formulas, Operation};
use super::state::{CELLS, Cell, DAMPING, SCALE, X_SCALE};
use super::sums::record_norm;
use super::system::System;
use super::vectors::Factor::Plus;
use super::vectors::Update;
use crate::dense::sums::{dot_shares, share_count};
use crate::gpu::Launch;
use crate::gpu::shader::Variant;
use crate::scalar::is_single;
use crate::solve::basis::total;
use crate::{Array, Gpu, Recorder, Result, Scalar, View};

/// A method's numbers on the device.
pub(super) struct Scalars<T: Scalar> {
    pub(super) state: Array<Cell>,
    /// The shares that `groups` workgroups have of each dot product, in numbered slots.
    pub(super) shares: Array<T>,
    pub(super) groups: usize,
    /// The dot products of a distributed system.
    totals: Option<Array<T>>,
    /// Whether a product has been measured since the start.
    pub(super) has_damping: bool,
}

impl<T: Scalar> Scalars<T> {
    pub(super) fn new(gpu: &Gpu, system: System<'_, T>, slots: usize) -> Result<Self> {
        let groups = share_count::<T>(gpu, system.matrix.rows().max(system.matrix.columns()));
        let totals = system.reducer().map(|_| gpu.zeros(slots)).transpose()?;
        Ok(Self { state: gpu.zeros(CELLS)?, shares: gpu.zeros(slots * groups)?, groups, totals, has_damping: false })
    }
}

/// The lists of operations that have been uploaded. A method has only a few.
pub(super) type Uploaded = HashMap<Vec<Operation>, Array<Operation>>;

pub(super) struct Context<'c, 'e, T: Scalar> {
    pub(super) rec: &'c mut Recorder<'e>,
    pub(super) system: System<'c, T>,
    pub(super) scalars: &'c mut Scalars<T>,
    pub(super) uploaded: &'c mut Uploaded,
    /// The iterations recorded since the start.
    pub(super) step: usize,
}

impl<'e, T: Scalar> Context<'_, 'e, T> {
    /// The preconditioner times x, or x itself if there is no `room` for it.
    pub(super) fn preconditioned<'v>(&mut self, x: View<'v, T>, room: &'v mut Option<Array<T>>) -> Result<View<'v, T>> {
        let Some(z) = room else { return Ok(x) };
        self.system.precondition(self.rec, x, z.view_mut())?;
        Ok(z.view())
    }

    /// Records y = A x, and returns the update that damps it. The first product after a start sets the damping.
    pub(super) fn product<'v>(&mut self, x: View<'_, T>, y: &'v mut Array<T>) -> Result<Update<'v, T>> {
        self.system.multiply(self.rec, x, y.view_mut())?;
        if !std::mem::replace(&mut self.scalars.has_damping, true) {
            self.compute_with_norm(Some(y.view()), |f| {
                (f.norm().or(1.0).inverse_power().store(DAMPING) * f.cell(SCALE)).store(X_SCALE);
            })?;
        }
        Ok(Update::new(Plus(DAMPING), y))
    }

    /// Records leaving conj(x) · y in a slot.
    pub(super) fn dot(&mut self, slot: usize, x: View<'_, T>, y: View<'_, T>) -> Result<()> {
        let Scalars { shares, groups, .. } = self.scalars;
        dot_shares(self.rec, x, y, shares.slice_mut(slot * *groups..(slot + 1) * *groups)?)
    }

    /// Records scalar arithmetic, which does nothing once the solve has stopped.
    pub(super) fn compute(&mut self, write: impl FnOnce(&Formulas)) -> Result<()> {
        self.compute_with_norm(None, write)
    }

    /// Like [`compute`](Self::compute), for formulas that use the norm of a vector, however large or small that is. They
    /// cannot use dot products too.
    pub(super) fn compute_with_norm(&mut self, of: Option<View<'_, T>>, write: impl FnOnce(&Formulas)) -> Result<()> {
        let formulas = Formulas::new(is_single::<T>());
        write(&formulas);
        self.launch_formulas(of, formulas)
    }

    fn launch_formulas(&mut self, norm_of: Option<View<'_, T>>, formulas: Formulas) -> Result<()> {
        let (operations, slots) = formulas.finish();
        let operations = match self.uploaded.entry(operations) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let array = self.rec.gpu().upload(new.key())?;
                new.insert(array)
            }
        };
        let norm = norm_of.map(|x| record_norm(self.rec, x, self.system.reducer())).transpose()?;
        let launch = launch_on_dots(self.rec, self.system, self.scalars, FORMULAS.of::<T>(), slots)?;
        launch.read("operations", &*operations).read_some("norm", norm.as_ref().map(Array::view)).workgroups(1)
    }

    /// Begins a launch of a kernel that writes the state, and uses `read_dots.wgsl` on the first `slots` sums.
    pub(super) fn launch_on_dots(&mut self, variant: Variant, slots: usize) -> Result<Launch<'_, 'e>> {
        launch_on_dots(self.rec, self.system, self.scalars, variant, slots)
    }
}

fn launch_on_dots<'l, 'e, T: Scalar>(
    rec: &'l mut Recorder<'e>,
    system: System<'_, T>,
    scalars: &'l mut Scalars<T>,
    variant: Variant,
    slots: usize,
) -> Result<Launch<'l, 'e>> {
    let mut shares = scalars.shares.slice(..slots * scalars.groups)?;
    if let Some(totals) = scalars.totals.as_mut().filter(|_| slots > 0) {
        total(rec, shares, totals.slice_mut(..slots)?, system.reducer())?;
        shares = totals.slice(..slots)?;
    }
    let launch = rec.launch(variant).param("slots", slots as u32);
    Ok(launch.read("shares", shares).write("state", &mut scalars.state))
}
