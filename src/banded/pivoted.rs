//! LU with row exchanges over whole systems, which solves whatever LAPACK's gbsv does.

use super::eliminate::{Boost, Elimination};
use super::entries::Entries;
use super::layout::{Form, Layout, Partition};
use super::state::State;
use super::sweep::Sweeps;
use super::table::{Table, TableBuilder};
use super::{Orientation, Shape, Solve};
use crate::{Array, Error, Gpu, Recorder, Result, Scalar, View, ViewMut};

/// The columns that are factored between waits, which keep submissions short.
const COLUMNS_PER_WAIT: usize = 8192;

/// A pivoted factorisation before anything is allocated.
#[derive(Debug)]
pub(crate) struct PivotedPlan {
    tasks: TableBuilder,
    layout: Layout,
    element_bytes: u64,
}

impl PivotedPlan {
    /// Each partition is a system of its own.
    pub(crate) fn new<T: Scalar>(gpu: &Gpu, systems: &[Partition]) -> Result<Self> {
        let mut tasks = TableBuilder::new::<T>(gpu);
        let layout = Layout::new::<T>(gpu, &mut tasks, systems, Form::Exchanges)?;
        Ok(Self { tasks, layout, element_bytes: size_of::<T>() as u64 })
    }

    /// The position of an entry for [`Entries::Sparse`], unless the systems leave it out.
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<u32> {
        self.layout.position(row, column)
    }

    pub(crate) fn device_bytes(&self) -> u64 {
        self.factor_bytes().saturating_add(self.tasks.bytes() + 4 * self.layout.rows as u64)
    }

    pub(crate) fn largest_array_bytes(&self) -> u64 {
        self.factor_bytes().max(self.tasks.bytes())
    }

    fn factor_bytes(&self) -> u64 {
        self.element_bytes.saturating_mul(self.layout.len as u64)
    }
}

/// The factors of some systems.
pub(crate) struct Pivoted<T> {
    layout: Layout,
    table: Table,
    factors: Array<T>,
    exchanges: Array<u32>,
    state: Array<u32>,
}

impl<T: Scalar> Pivoted<T> {
    pub(crate) fn new(gpu: &Gpu, plan: PivotedPlan) -> Result<Self> {
        let PivotedPlan { mut tasks, layout, .. } = plan;
        let (factors, exchanges) = (gpu.zeros(layout.len)?, gpu.zeros(layout.rows)?);
        Ok(Self { table: tasks.upload(gpu)?, layout, factors, exchanges, state: gpu.zeros(State::WORDS)? })
    }

    /// Room for the factors of a band's whole systems.
    pub(super) fn for_shape(gpu: &Gpu, shape: &Shape) -> Result<Self> {
        Self::new(gpu, PivotedPlan::new::<T>(gpu, &shape.partitions(|_| 1))?)
    }

    /// Factors new values and waits. A pivot of exactly zero is [`Error::Singular`].
    pub(crate) fn factor(&mut self, entries: &Entries<'_, T>) -> Result<()> {
        self.factor_watched(entries, &|_| Ok(()))
    }

    /// The same, telling `watch` now and then how many columns of each system are done.
    pub(super) fn factor_watched(
        &mut self,
        entries: &Entries<'_, T>,
        watch: &dyn Fn(usize) -> Result<()>,
    ) -> Result<()> {
        let mut rec = self.factors.gpu().record();
        entries.measure(&mut rec, &mut self.state)?;
        self.layout.fill(&mut rec, &self.table, entries, &mut self.factors)?;
        let longest = self.layout.factor.iter().map(|group| group.extent.rows).max().unwrap_or(0);
        for first in (0..longest).step_by(COLUMNS_PER_WAIT) {
            watch(first)?;
            let Self { layout, table, factors, exchanges, state } = self;
            let mut elimination = Elimination { table, factors, state, boost: Boost::default() };
            elimination.factor_with_exchanges(&mut rec, &layout.factor, exchanges, first..first + COLUMNS_PER_WAIT)?;
            let state = rec.read(&self.state)?;
            rec.flush()?;
            self.check(&State::new::<T>(&state.wait()?))?;
        }
        Ok(())
    }

    fn check(&self, state: &State) -> Result<()> {
        if !state.largest.is_finite() {
            return Err(super::non_finite("the matrix"));
        }
        let Some(row) = state.failed_row else {
            return Ok(());
        };
        let system = self.layout.part_of(row);
        let column = row - self.layout.parts[system].rows.start;
        let matrix = if self.layout.parts.len() == 1 { "the matrix".into() } else { format!("system {system}") };
        Err(Error::Singular {
            message: format!("{matrix} is singular: column {column} (counting from 0) has no pivot"),
        })
    }
}

impl<T: Scalar> Solve<T> for Pivoted<T> {
    fn solve(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
        orientation: Orientation,
    ) -> Result<()> {
        rec.copy(b, &mut x)?;
        self.layout.by_sides(b, x, |b, x| {
            let sides = self.layout.sides(b.len(), orientation);
            let sweeps = Sweeps { table: &self.table, factors: &self.factors, exchanges: Some(&self.exchanges), sides };
            sweeps.solve(rec, &self.layout.sweep, x)
        })
    }
}
