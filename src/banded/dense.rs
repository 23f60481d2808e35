//! Launching copies and products of small dense blocks.

use super::eliminate::Sides;
use super::tasks::{Batch, Group, Table};
use super::tuning::TERMS;
use crate::gpu::{Kernel, Launch};
use crate::scalar::SCALARS;
use crate::{Recorder, Result, Scalar, View, ViewMut};

pub(super) static COPY: Kernel = Kernel::new("banded/copy").types(&[SCALARS]);
pub(super) static PRODUCT: Kernel = Kernel::new("banded/product").types(&[SCALARS]).tuning(&[&TERMS]);

/// Records a kernel that uses `shaders/banded/lib/entries.wgsl`.
fn for_each_entry<'a>(
    launch: Launch<'a, '_>,
    table: &'a Table,
    group: &Group,
    sides: Sides,
    together: usize,
) -> Result<()> {
    let (rows, columns) = (group.extent.rows, sides.columns(group));
    let together = if group.count < together { 1 } else { together };
    let launch = group.bind(launch, table).param("rows", rows as u32).param("columns", columns as u32);
    launch.param("interleaving", together.ilog2()).invocations(group.count.next_multiple_of(together) * rows * columns)
}

/// How the tasks of a copy are run.
#[derive(Clone, Copy)]
pub(super) struct Copies<'a> {
    pub(super) table: &'a Table,
    pub(super) sides: Sides,
    /// The permutation that tasks gather or scatter through.
    pub(super) places: Option<View<'a, u32>>,
    /// Whether each task's source and destination change places.
    pub(super) reverse: bool,
    pub(super) add: bool,
    /// How many destinations may be interleaved, a power of two.
    pub(super) together: usize,
}

impl<'a> Copies<'a> {
    pub(super) fn new(table: &'a Table, sides: Sides) -> Self {
        Self { table, sides, places: None, reverse: false, add: false, together: 1 }
    }

    pub(super) fn record<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        batch: &Batch,
        source: View<'_, T>,
        mut destination: ViewMut<'_, T>,
    ) -> Result<()> {
        batch.iter().try_for_each(|group| {
            let launch = rec.launch(COPY.of::<T>()).flag("reverse", self.reverse).flag("add", self.add);
            let launch = launch.read_some("places", self.places).read("source", source);
            for_each_entry(launch.write("destination", &mut destination), self.table, group, self.sides, self.together)
        })
    }
}

/// How the tasks of a product are run. An operand that is `None` is in the result's array.
#[derive(Clone, Copy)]
pub(super) struct Products<'a, T> {
    pub(super) table: &'a Table,
    pub(super) sides: Sides,
    pub(super) left: Option<View<'a, T>>,
    pub(super) right: Option<View<'a, T>>,
    /// Whether the result starts as the identity.
    pub(super) identity: bool,
}

impl<'a, T: Scalar> Products<'a, T> {
    pub(super) fn new(table: &'a Table, sides: Sides) -> Self {
        Self { table, sides, left: None, right: None, identity: false }
    }

    /// Records result -= left * right. For a transposed solve, `right` and `result` change places in each task.
    pub(super) fn subtract(&self, rec: &mut Recorder<'_>, batch: &Batch, mut result: ViewMut<'_, T>) -> Result<()> {
        batch.iter().try_for_each(|group| {
            let launch = rec.launch(PRODUCT.of::<T>()).param("orientation", self.sides.orientation as u32);
            let launch = launch.flag("identity", self.identity).read_some("left", self.left);
            let launch = launch.read_some("right", self.right).write("result", &mut result);
            for_each_entry(launch, self.table, group, self.sides, 1)
        })
    }
}
