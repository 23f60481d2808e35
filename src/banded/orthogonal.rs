//! QR by partitions, as [`Tree`] plans it. It needs nothing of a band but that it be regular.
//!
//! Row exchanges in place of the reflections, as in ScaLAPACK's pdgbtrf, would take half the arithmetic. But their spikes
//! grow exponentially on bands as plain as a shifted Laplacian.

use super::block::Block;
use super::dense::{Copies, Products};
use super::entries::Entries;
use super::exchange::Transforms;
use super::sections::{SegmentEnds, hull};
use super::state::State;
use super::sweep::{Direction, Sides, Sweeps};
use super::table::{Group, Table, TaskSet};
use super::task::Extent;
use super::tree::Tree;
use super::tuning::{QR_PANEL_COLUMNS, SMALL_WORKGROUP};
use super::{Band, Orientation, Solve};
use crate::error::check_limit;
use crate::gpu::{Kernel, Sections, Work};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

pub(super) static PANEL: Kernel = Kernel::new("banded/orthogonal/panel").types(&[SCALARS]).tuning(&[&QR_PANEL_COLUMNS]);
pub(super) static UPDATE: Kernel =
    Kernel::new("banded/orthogonal/update").types(&[SCALARS]).tuning(&[&QR_PANEL_COLUMNS]).workgroup(&SMALL_WORKGROUP);

/// An invocation goes down a whole column twice in one launch.
const MOST_DIAGONALS: u64 = 4096;

/// The factors of a band.
pub(super) struct Orthogonal<T> {
    tree: Tree,
    size: usize,
    table: Table,
    nodes: Array<T>,
    links: Array<T>,
    /// The scale of each column's reflection, or 0 if it has none.
    scales: Array<T>,
    state: Array<u32>,
}

/// The vectors of a solve.
#[derive(Clone, Copy, PartialEq)]
enum Vectors {
    /// The right-hand sides. A transposed solve runs backward, so there this is x and `Solution` is b.
    Given,
    Solution,
    /// Each node's right-hand sides, and then its unknowns.
    Nodes,
    /// Each node's right-hand sides, reflected on the way up.
    Reflected,
}

/// A linear step of a solve, which can also be run transposed.
enum Step<'a> {
    Add(Vectors, Vectors, &'a TaskSet),
    Sweep(Vectors, Direction, &'a TaskSet),
    Couple(&'a TaskSet),
}

impl<T: Scalar> Orthogonal<T> {
    pub(super) fn new(band: &Band<T>, partitions: usize) -> Result<Self> {
        let (gpu, shape) = (band.gpu(), band.shape());
        let what = "diagonals beside the main one, for the orthogonal method";
        check_limit(what, (shape.lower + shape.upper) as u64, MOST_DIAGONALS)?;
        let mut tree = Tree::new::<T>(gpu, shape, partitions);
        check_limit("rows of a band with its separators", tree.rows as u64, super::MOST_ROWS)?;
        Ok(Self {
            size: band.size(),
            table: tree.tasks.upload(gpu)?,
            nodes: gpu.zeros(tree.nodes.len())?,
            links: gpu.zeros(tree.links.len())?,
            scales: gpu.zeros(tree.rows)?,
            state: gpu.zeros(State::WORDS)?,
            tree,
        })
    }

    pub(super) fn partitions(&self) -> usize {
        self.tree.partitions
    }

    /// The words of a [`State`].
    pub(super) fn state(&self) -> View<'_, u32> {
        self.state.view()
    }

    /// Records the factorisation of new values.
    pub(super) fn factor(&mut self, rec: &mut Recorder<'_>, band: &Band<T>) -> Result<()> {
        Entries::Band(band.values()).measure(rec, &mut self.state)?;
        rec.fill(&mut self.nodes, T::ZERO)?;
        let Self { tree, table, nodes, links, scales, state, .. } = self;
        let copies = Copies::new(table, Sides::FIXED);
        copies.record(rec, &tree.nodes_from_band, band.values(), nodes.view_mut())?;
        copies.record(rec, &tree.links_from_band, band.values(), links.view_mut())?;
        for level in &tree.levels {
            for set in &level.assemble {
                Copies { add: true, ..copies }.record(rec, set, links.view(), nodes.view_mut())?;
            }
            for group in &level.factor {
                reflect(rec, table, group, nodes, scales, state)?;
            }
            copies.record(rec, &level.reduce, nodes.view(), links.view_mut())?;
        }
        Ok(())
    }

    /// The steps of a solve: up the tree and down again. The spikes are not kept. So on the way down, the products with
    /// a node's separators are subtracted from its original right-hand sides, which are then reflected a second time.
    fn steps(&self) -> Vec<Step<'_>> {
        use Vectors::{Given, Nodes, Reflected, Solution};
        let Tree { levels, take, .. } = &self.tree;
        let up = levels[..levels.len() - 1].iter().flat_map(|level| {
            let reflect = Step::Sweep(Reflected, Direction::Forward, &level.reflect);
            [Step::Add(Nodes, Reflected, &level.keep), reflect, Step::Add(Reflected, Nodes, &level.pass_up)]
        });
        let down = levels.iter().rev().flat_map(|level| {
            [
                Step::Couple(&level.couple[0]),
                Step::Couple(&level.couple[1]),
                Step::Sweep(Nodes, Direction::Forward, &level.reflect),
                Step::Sweep(Nodes, Direction::Backward, &level.substitute),
                Step::Add(Nodes, Solution, &level.publish),
            ]
        });
        [Step::Add(Given, Nodes, take)].into_iter().chain(up).chain(down).collect()
    }

    fn solve_sides(&self, rec: &mut Recorder<'_>, b: View<'_, T>, mut x: ViewMut<'_, T>, sides: Sides) -> Result<()> {
        let len = self.tree.rows * sides.count;
        let (mut nodes, mut reflected) = (rec.scratch(len)?, rec.scratch(len)?);
        for vectors in [nodes.view_mut(), reflected.view_mut(), x.view_mut()] {
            rec.fill(vectors, T::ZERO)?;
        }
        let reverse = sides.orientation != Orientation::Plain;
        let copies = Copies { add: true, reverse, ..Copies::new(&self.table, sides) };
        let products = Products { left: Some(self.links.view()), ..Products::new(&self.table, sides) };
        let sweeps = Sweeps { table: &self.table, factors: &self.nodes, exchanges: None, sides };
        let mut steps = self.steps();
        if reverse {
            steps.reverse();
        }
        for step in steps {
            match step {
                Step::Add(from, to, set) => match if reverse { (to, from) } else { (from, to) } {
                    (Vectors::Nodes, Vectors::Reflected) => copies.record(rec, set, nodes.view(), reflected.view_mut()),
                    (Vectors::Nodes, _) => copies.record(rec, set, nodes.view(), x.view_mut()),
                    (Vectors::Reflected, _) => copies.record(rec, set, reflected.view(), nodes.view_mut()),
                    _ => copies.record(rec, set, b, nodes.view_mut()),
                },
                Step::Sweep(vectors, direction, set) => {
                    let is_forward = (direction == Direction::Forward) != reverse;
                    let direction = if is_forward { Direction::Forward } else { Direction::Backward };
                    let vectors = if vectors == Vectors::Nodes { &mut nodes } else { &mut reflected };
                    sweeps.sweep_by_columns(
                        rec,
                        set,
                        Transforms::Reflections(&self.scales),
                        direction,
                        vectors.view_mut(),
                    )
                }
                Step::Couple(set) => products.subtract(rec, set, nodes.view_mut()),
            }?;
        }
        Ok(())
    }
}

/// Records the reflections of a group of nodes, a panel at a time.
fn reflect<T: Scalar>(
    rec: &mut Recorder<'_>,
    table: &Table,
    group: &Group,
    nodes: &mut Array<T>,
    scales: &mut Array<T>,
    state: &mut Array<u32>,
) -> Result<()> {
    let (gpu, Extent { rows, columns, lower, upper }) = (rec.gpu().clone(), group.extent);
    let (panel_columns, lanes) = (gpu.tuned_for::<T>(&QR_PANEL_COLUMNS), gpu.tuned(&SMALL_WORKGROUP));
    let reach = |[matrix, _, spike]: &[Block; 3]| {
        [hull(&matrix.reach_all(0), &Block { columns: spike.columns.max(1), ..*spike }.reach_all(0))]
    };
    let mut products = rec.scratch::<T>(group.count * panel_columns * panel_columns)?;
    for section in group.sections(table, [&SegmentEnds::of(&*nodes)], reach) {
        let ([bound], each) = (section.ranges.clone(), (upper + columns).div_ceil(lanes));
        for top in (0..rows - columns).step_by(panel_columns) {
            section
                .bind(rec.launch(PANEL.of::<T>()), table, [bound.start, 0, bound.start])?
                .steps(panel_columns * (3 * lower * panel_columns / Kernel::WORKGROUP + 8))
                .param("top", top as u32)
                .write("factors", nodes.slice_mut(bound.clone())?)
                .write("scales", &mut *scales)
                .write("products", &mut products)
                .write("state", &mut *state)
                .workgroups(section.count())?;
            section
                .bind(rec.launch(UPDATE.of::<T>()), table, [bound.start, 0, bound.start])?
                .steps(lower + 4 * panel_columns)
                .work(
                    Work::multiply_add::<T>(&gpu)
                        * section.count()
                        * each
                        * lanes
                        * (lower + panel_columns)
                        * panel_columns
                        * 2,
                )
                .param("top", top as u32)
                .param("groups_per_task", each as u32)
                .write("factors", nodes.slice_mut(bound.clone())?)
                .read("products", &products)
                .workgroups(section.count() * each)?;
        }
    }
    Ok(())
}

impl<T: Scalar> Solve<T> for Orthogonal<T> {
    fn solve(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
        orientation: Orientation,
    ) -> Result<()> {
        Sections::new(b.len() / self.size).of(b, self.size).of(&x, self.size).try_for_each(|run| {
            let sides = Sides { count: run.len(), orientation };
            self.solve_sides(rec, b.rows(&run, self.size)?, x.rows_mut(&run, self.size)?, sides)
        })
    }
}
