//! SPIKE: the diagonal blocks are factored side by side, and a reduced system joins them.

use super::dense::{Copies, Products};
use super::eliminate::{Boost, Elimination};
use super::entries::Entries;
use super::layout::Form;
use super::plan::{Blocks, Coupling, FIRST_COUPLING, Plan, ReducedPlan};
use super::reduction::Step;
use super::state::State;
use super::sweep::{Sides, Sweeps};
use super::table::Table;
use super::{Orientation, Solve};
use crate::scalar::epsilon;
use crate::{Array, Gpu, Recorder, Result, Scalar, View, ViewMut};

fn exchanges_for(gpu: &Gpu, form: Form, rows: usize) -> Result<Option<Array<u32>>> {
    (form == Form::Exchanges).then(|| gpu.zeros(rows)).transpose()
}

/// The reduced system on the device.
struct Reduced<T> {
    plan: ReducedPlan,
    table: Table,
    tips: Array<T>,
    systems: Array<T>,
    exchanges: Option<Array<u32>>,
}

impl<T: Scalar> Reduced<T> {
    fn new(gpu: &Gpu, mut plan: ReducedPlan, form: Form) -> Result<Self> {
        let (tips, systems) = (gpu.zeros(plan.tips.len())?, gpu.zeros(plan.reduction.systems.len())?);
        let exchanges = exchanges_for(gpu, form, plan.unknowns / 2)?;
        Ok(Self { table: plan.tasks.upload(gpu)?, plan, tips, systems, exchanges })
    }

    /// Records eliminating the interfaces, once the tips are there.
    fn factor(&mut self, rec: &mut Recorder<'_>, state: &mut Array<u32>) -> Result<()> {
        let Self { plan, table, tips, systems, exchanges } = self;
        let (in_place, boost) =
            (Products::new(table, Sides::FIXED), Boost { threshold: epsilon::<T>(), relative: false });
        for level in &plan.reduction.levels {
            let from_tips = Products { left: Some(tips.view()), right: Some(tips.view()), identity: true, ..in_place };
            from_tips.subtract(rec, &level.form_s, systems.view_mut())?;
            Elimination { table, factors: systems, state, boost }.factor(rec, &level.factor_s, exchanges.as_mut())?;
            in_place.subtract(rec, &level.start_y, tips.view_mut())?;
            let sweeps = Sweeps { table, factors: systems, exchanges: exchanges.as_ref(), sides: Sides::FIXED };
            sweeps.solve(rec, &level.sweep_y, tips.view_mut())?;
            in_place.subtract(rec, &level.find_z, tips.view_mut())?;
            in_place.subtract(rec, &level.merge_tips, tips.view_mut())?;
        }
        Ok(())
    }

    fn solve(&self, rec: &mut Recorder<'_>, sides: Sides, unknowns: &mut Array<T>) -> Result<()> {
        let products = Products { left: Some(self.tips.view()), ..Products::new(&self.table, sides) };
        let sweeps = Sweeps { table: &self.table, factors: &self.systems, exchanges: self.exchanges.as_ref(), sides };
        let take = |step: &Step| match step {
            Step::Product(set) => products.subtract(rec, set, unknowns.view_mut()),
            Step::Sweep(set) => sweeps.solve(rec, set, unknowns.view_mut()),
        };
        let mut steps = self.plan.reduction.solve.iter();
        if sides.orientation == Orientation::Plain { steps.try_for_each(take) } else { steps.rev().try_for_each(take) }
    }
}

/// The factors of a partitioned matrix. They apply its inverse as nearly as their coupling allows.
pub(crate) struct Partitioned<T> {
    plan: Blocks,
    table: Table,
    places: Option<Array<u32>>,
    factors: Array<T>,
    exchanges: Option<Array<u32>>,
    couplings: Array<T>,
    state: Array<u32>,
    pub(super) threshold: f64,
    /// The reduced system that was planned, and then the exact one once [`Self::make_exact`] has made it.
    reduced: Vec<Reduced<T>>,
    in_use: usize,
}

impl<T: Scalar> Partitioned<T> {
    pub(crate) fn new(gpu: &Gpu, plan: Plan) -> Result<Self> {
        let Plan { blocks: mut plan, links, .. } = plan;
        Ok(Self {
            factors: gpu.zeros(plan.layout.len)?,
            exchanges: exchanges_for(gpu, plan.layout.form, plan.layout.rows)?,
            couplings: gpu.zeros(plan.couplings.len())?,
            table: plan.tasks.upload(gpu)?,
            places: plan.places.as_deref().map(|places| gpu.upload(places)).transpose()?,
            state: gpu.zeros(State::WORDS)?,
            threshold: epsilon::<T>(),
            reduced: vec![Reduced::new(gpu, links, plan.layout.form)?],
            in_use: 0,
            plan,
        })
    }

    /// Records the factorisation of new values.
    pub(crate) fn factor(&mut self, rec: &mut Recorder<'_>, entries: &Entries<'_, T>) -> Result<()> {
        self.start(rec, entries)?;
        self.finish(rec, entries)
    }

    /// Records the first few launches of a factorisation, which keep the device busy while the rest are recorded.
    pub(super) fn start(&mut self, rec: &mut Recorder<'_>, entries: &Entries<'_, T>) -> Result<()> {
        self.in_use = 0;
        let Self { plan, table, factors, state, reduced, threshold, .. } = self;
        entries.measure(rec, state)?;
        // UL is needed only for its tips, so it goes first and LU then takes its place.
        let Some(set) = reduced[0].plan.factor_ul.as_ref().filter(|set| !set.is_empty()) else { return Ok(()) };
        let (band, boost) =
            (plan.layout.stage(rec, table, entries, factors)?, Boost { threshold: *threshold, relative: true });
        Elimination { table: &reduced[0].table, factors, state, boost }.factor_from(rec, set, band)
    }

    /// Records the rest of the factorisation that [`Self::start`] began.
    pub(super) fn finish(&mut self, rec: &mut Recorder<'_>, entries: &Entries<'_, T>) -> Result<()> {
        let Self { plan, table, factors, exchanges, couplings, state, .. } = self;
        let (reduced, boost) = (&mut self.reduced[0], Boost { threshold: self.threshold, relative: true });
        // The other entries of the coupling blocks stay zero.
        entries.place(rec, Copies::new(table, Sides::FIXED), &plan.couplings_from_band, FIRST_COUPLING, couplings)?;
        if reduced.plan.factor_ul.is_some() {
            let sweeps = Sweeps { table: &reduced.table, factors, exchanges: None, sides: Sides::FIXED };
            reduced.plan.top.record(rec, &sweeps, None, couplings, &mut reduced.tips, 0)?;
            // Only the factors that are kept count in what is reported.
            rec.fill(state.slice_mut(1..)?, 0)?;
        } else {
            rec.fill(&mut reduced.tips, T::ZERO)?;
        }
        let band = plan.layout.stage(rec, table, entries, factors)?;
        let mut elimination = Elimination { table, factors, state, boost };
        match exchanges {
            Some(exchanges) => elimination.factor(rec, &plan.layout.factor, Some(exchanges)),
            None => elimination.factor_from(rec, &plan.layout.factor, band),
        }?;
        self.link(rec)
    }

    /// Records replacing the coupling by the exact one, with the same diagonal blocks.
    pub(super) fn make_exact(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        if self.reduced.len() == 1 {
            self.reduced.push(Reduced::new(
                rec.gpu(),
                ReducedPlan::new::<T>(rec.gpu(), &self.plan, Coupling::Exact),
                self.plan.layout.form,
            )?);
        }
        self.in_use = 1;
        rec.fill(&mut self.reduced[1].tips, T::ZERO)?;
        self.link(rec)
    }

    /// Records finding the tips that come from LU, and factoring the reduced system.
    fn link(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        let reduced = &mut self.reduced[self.in_use];
        let Reduced { plan, table, tips, .. } = reduced;
        let sweeps = Sweeps { table, factors: &self.factors, exchanges: self.exchanges.as_ref(), sides: Sides::FIXED };
        let places = self.places.as_ref().map(Array::view);
        if plan.factor_ul.is_none() {
            plan.top.record(rec, &sweeps, places, &self.couplings, tips, plan.scratch_len())?;
        }
        plan.bottom.record(rec, &sweeps, places, &self.couplings, tips, plan.scratch_len())?;
        reduced.factor(rec, &mut self.state)
    }

    pub(super) fn form(&self) -> Form {
        self.plan.layout.form
    }

    /// The words of a [`State`].
    pub(super) fn state(&self) -> View<'_, u32> {
        self.state.view()
    }

    /// The pivots that the submitted factorisation replaced. It waits.
    pub(crate) fn boosted_pivots(&self) -> Result<usize> {
        Ok(State::new::<T>(&self.state.to_vec()?).boosted_pivots)
    }

    fn solve_sides(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
        orientation: Orientation,
    ) -> Result<()> {
        let (sides, reduced) = (self.plan.layout.sides(b.len(), orientation), &self.reduced[self.in_use]);
        rec.copy(b, &mut x)?;
        self.solve_blocks(rec, sides, x.view_mut())?;
        let ReducedPlan { unknowns, gather, couple, .. } = &reduced.plan;
        if *unknowns == 0 {
            return Ok(());
        }
        let mut unknowns = rec.scratch(unknowns * sides.count)?;
        // The transpose takes the same steps in the opposite order.
        let reverse = orientation != Orientation::Plain;
        if reverse {
            rec.fill(&mut unknowns, T::ZERO)?;
        }
        let copies = Copies { add: reverse, reverse, ..Copies::new(&reduced.table, sides) };
        let products = Products { left: Some(self.couplings.view()), ..Products::new(&reduced.table, sides) };
        let copy_ends = |rec: &mut Recorder<'_>, source: View<'_, T>, mut sum: ViewMut<'_, T>| {
            gather.iter().try_for_each(|end| copies.record(rec, end, source, sum.view_mut()))
        };
        let couple_ends = |rec: &mut Recorder<'_>, source: View<'_, T>, mut sum: ViewMut<'_, T>| {
            let products = Products { right: Some(source), ..products };
            couple.iter().try_for_each(|end| products.subtract(rec, end, sum.view_mut()))
        };
        if reverse {
            couple_ends(rec, x.view(), unknowns.view_mut())?;
        } else {
            copy_ends(rec, x.view(), unknowns.view_mut())?;
        }
        reduced.solve(rec, sides, &mut unknowns)?;
        rec.copy(b, &mut x)?;
        if reverse {
            copy_ends(rec, unknowns.view(), x.view_mut())?;
        } else {
            couple_ends(rec, unknowns.view(), x.view_mut())?;
        }
        self.solve_blocks(rec, sides, x)
    }

    /// Records solving with each diagonal block, in place.
    fn solve_blocks(&self, rec: &mut Recorder<'_>, sides: Sides, x: ViewMut<'_, T>) -> Result<()> {
        let (sweeps, set) = (
            Sweeps { table: &self.table, factors: &self.factors, exchanges: self.exchanges.as_ref(), sides },
            &self.plan.layout.sweep,
        );
        let Some(places) = &self.places else {
            return sweeps.solve(rec, set, x);
        };
        let copies = Copies { places: Some(places.view()), ..Copies::new(&self.table, sides) };
        let mut permuted = rec.scratch(x.len())?;
        copies.record(rec, &self.plan.permute, x.view(), permuted.view_mut())?;
        sweeps.solve(rec, set, permuted.view_mut())?;
        Copies { reverse: true, ..copies }.record(rec, &self.plan.permute, permuted.view(), x)
    }
}

impl<T: Scalar> Solve<T> for Partitioned<T> {
    fn solve(&self, rec: &mut Recorder<'_>, b: View<'_, T>, x: ViewMut<'_, T>, orientation: Orientation) -> Result<()> {
        self.plan.layout.by_sides(b, x, |b, x| self.solve_sides(rec, b, x, orientation))
    }
}
