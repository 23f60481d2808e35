//! Everything about a partitioned factorisation that follows from its shape. It is made on the host.

use super::block::{Block, Shelf, Square};
use super::layout::{Form, Layout, Part, Partition};
use super::reduction::{Interface, Reduction};
use super::table::{TableBuilder, TaskSet};
use super::task::{Task, TaskList};
use super::tips::{End, Spike, TipPlan};
use super::tuning::PARTITION_LENGTH;
use super::{Method, Tips};
use crate::{Gpu, Result, Scalar};

/// The position of the first element of the coupling blocks. No array that is filled by positions is longer.
pub(crate) const FIRST_COUPLING: u32 = 1 << 31;

/// The number of partitions that suits one system.
pub(crate) fn automatic_partitions(gpu: &Gpu, rows: usize, bandwidth: usize) -> usize {
    /// About what fills a large GPU when each takes an invocation.
    const MOST: usize = 16_384;
    /// Spikes cost more than this few partitions save.
    const TOO_FEW: usize = 3;
    // This many fill it when each takes a workgroup. The largest windows take all the registers of a multiprocessor.
    let enough = if (49..=112).contains(&bandwidth) { 128 } else { 256 };
    let long = rows / (gpu.tuned(&PARTITION_LENGTH) * bandwidth.max(8));
    let count = long.max((2 * long).min(enough)).min(MOST);
    if count <= TOO_FEW { 1 } else { count }
}

/// How the partitions' solutions are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coupling {
    /// Not at all.
    None,
    Truncated(Tips),
    Exact,
    /// Exactly, with row exchanges in the partitions and in the reduced system.
    Pivoted,
}

impl Coupling {
    /// `None` for the methods that are not SPIKE.
    pub(crate) fn of(method: Method, tips: Tips) -> Option<Self> {
        match method {
            Method::BlockDiagonal => Some(Self::None),
            Method::Truncated => Some(Self::Truncated(tips)),
            Method::Auto | Method::Exact => Some(Self::Exact),
            Method::PivotedPartitions => Some(Self::Pivoted),
            Method::Orthogonal | Method::Pivoted => None,
        }
    }
}

/// Where a partition meets the next.
#[derive(Debug)]
pub(super) struct Joint {
    /// The partition before it.
    part: usize,
    /// That partition's last rows, in the columns of the next.
    b: Block,
    /// The next one's first rows, in that partition's columns.
    c: Block,
}

impl Joint {
    /// The task that fills B from a whole band.
    fn copy_of_b(&self, before: &Part) -> Task {
        let (end, width) = (before.rows.end, self.b.rows);
        let [upper, side] = [before.given.upper, width].map(|count| count as i32);
        Task::copy(before.in_band(end - width, end, width), self.b).only_diagonals(-side..=upper - side)
    }

    fn copy_of_c(&self, before: &Part) -> Task {
        let (end, width) = (before.rows.end, self.c.rows);
        let [lower, side] = [before.given.lower, width].map(|count| count as i32);
        Task::copy(before.in_band(end, end - width, width), self.c).only_diagonals(side - lower..=side)
    }
}

/// The diagonal blocks and the coupling blocks.
#[derive(Debug)]
pub(super) struct Blocks {
    pub(super) tasks: TableBuilder,
    pub(super) layout: Layout,
    pub(super) places: Option<Vec<u32>>,
    /// Moves every right-hand side into the order of `places`.
    pub(super) permute: TaskSet,
    joints: Vec<Joint>,
    pub(super) couplings: Shelf,
    pub(super) couplings_from_band: TaskSet,
}

impl Blocks {
    fn new<T: Scalar>(
        gpu: &Gpu,
        partitions: &[Partition],
        places: Option<Vec<u32>>,
        coupled: bool,
        form: Form,
    ) -> Result<Self> {
        let mut tasks = TableBuilder::new::<T>(gpu);
        let layout = Layout::new::<T>(gpu, &mut tasks, partitions, form)?;
        let vectors = Block::of_vectors(0, layout.rows, layout.rows);
        let permute = tasks.add(places.as_slice(), |_| Task::copy(vectors, vectors).scattering(0, vectors));

        let (mut couplings, mut joints) = (Shelf::default(), Vec::with_capacity(layout.parts.len()));
        for (index, part) in layout.parts.iter().enumerate().filter(|(_, part)| coupled && part.given.coupling > 0) {
            let width = part.given.coupling;
            debug_assert!(width <= part.rows.len().min(layout.parts[index + 1].rows.len()));
            joints.push(Joint { part: index, b: couplings.take(width, width), c: couplings.take(width, width) });
        }
        let mut copies = TaskList::of(&joints, |joint| joint.copy_of_b(&layout.parts[joint.part]));
        copies.0.extend(TaskList::of(&joints, |joint| joint.copy_of_c(&layout.parts[joint.part])).0);
        let couplings_from_band = tasks.add_list(copies);
        Ok(Self { tasks, layout, places, permute, joints, couplings, couplings_from_band })
    }

    fn position(&self, row: usize, column: usize) -> Option<u32> {
        let [row_part, column_part] = [row, column].map(|index| self.layout.part_of(index));
        if row_part == column_part {
            let placed = |index| self.places.as_ref().map_or(Some(index), |places| Some(*places.get(index)? as usize));
            return self.layout.position(placed(row)?, placed(column)?);
        }
        let joint = self.joints.binary_search_by_key(&row_part.min(column_part), |joint| joint.part).ok()?;
        let Joint { part, b, c } = self.joints[joint];
        let end = self.layout.parts[part].rows.end;
        let (before, after) = ((row.min(column) + b.rows).checked_sub(end)?, row.max(column) - end);
        let place = if row < column { b.place(before, after) } else { c.place(after, before) };
        (after < b.rows).then_some(FIRST_COUPLING | place as u32)
    }
}

/// The spike tips and the reduced system.
#[derive(Debug)]
pub(super) struct ReducedPlan {
    pub(super) tasks: TableBuilder,
    /// The UL factorisations that `top` uses, if it uses any.
    pub(super) factor_ul: Option<TaskSet>,
    pub(super) top: TipPlan,
    pub(super) bottom: TipPlan,
    pub(super) tips: Shelf,
    pub(super) reduction: Reduction,
    /// The length of the reduced system.
    pub(super) unknowns: usize,
    /// Copies a vector's rows at each end of the partitions to the reduced system. The two ends are separate steps if
    /// they overlap in some short partition. Otherwise the first step does both.
    pub(super) gather: [TaskSet; 2],
    /// From the reduced system back to each end, through the coupling blocks.
    pub(super) couple: [TaskSet; 2],
}

impl ReducedPlan {
    pub(super) fn new<T: Scalar>(gpu: &Gpu, blocks: &Blocks, coupling: Coupling) -> Self {
        let (Blocks { layout, joints, .. }, mut tasks) = (blocks, TableBuilder::new::<T>(gpu));
        let (exact, permuted) = (matches!(coupling, Coupling::Exact | Coupling::Pivoted), blocks.places.is_some());
        let mut tips = Shelf::default();
        let (interfaces, unknowns) = interfaces(joints, exact, &mut tips);

        let (mut w, mut v) = (Vec::with_capacity(joints.len()), Vec::with_capacity(joints.len()));
        for (index, (&Joint { part, b, c }, own)) in joints.iter().zip(&interfaces).enumerate() {
            let (before, after) = (&layout.parts[part], &layout.parts[part + 1]);
            let far_v = index.checked_sub(1).and_then(|previous| interfaces[previous].far_v);
            let far_w = interfaces.get(index + 1).and_then(|next| next.far_w);
            v.push(Spike { part: before, coupling: b, near: own.v, far: far_v });
            w.push(Spike { part: after, coupling: c, near: own.w, far: far_w });
        }
        let joined = Vec::from_iter(joints.iter().zip(&interfaces));
        let rows_from = |row: usize, joint: &Joint| Block::of_vectors(row, joint.b.rows, layout.rows);
        let last = |joint: &Joint| rows_from(layout.parts[joint.part].rows.end - joint.b.rows, joint);
        let first = |joint: &Joint| rows_from(layout.parts[joint.part].rows.end, joint);
        let mut gather = [
            TaskList::of(&joined, |(joint, own)| Task::copy(last(joint), own.z)),
            TaskList::of(&joined, |(joint, own)| Task::copy(first(joint), own.y)),
        ];
        let mut couple = [
            TaskList::of(&joined, |(joint, own)| Task::product(joint.b, own.y, last(joint))),
            TaskList::of(&joined, |(joint, own)| Task::product(joint.c, own.z, first(joint))),
        ];

        let is_inner =
            |index: usize| index > 0 && layout.parts[index - 1..=index].iter().all(|part| part.given.coupling > 0);
        let is_truncated = |part: &Part| {
            let index = layout.part_of(part.rows.start);
            is_inner(index) || is_inner(index - 1)
        };
        let ul = |spike: &Spike<'_>, block: Square| ul_of(block, spike.near.rows, is_truncated(spike.part));
        let factor =
            |spike: &Spike<'_>| Task::factor_from(ul(spike, spike.part.stored), ul(spike, spike.part.source()).block);
        let uses_ul = coupling == Coupling::Truncated(Tips::LuUl) && !permuted;
        let factor_ul = uses_ul.then(|| tasks.add(&w, factor));
        let top = match uses_ul {
            true => TipPlan::corner(&mut tasks, &w, End::Top, |spike| ul(spike, spike.part.stored)),
            false => TipPlan::whole(&mut tasks, &w, End::Top, permuted, layout.form),
        };
        let bottom = match exact || permuted {
            true => TipPlan::whole(&mut tasks, &v, End::Bottom, permuted, layout.form),
            false => TipPlan::corner(&mut tasks, &v, End::Bottom, |spike| spike.part.stored),
        };
        let reduction = Reduction::new(&mut tasks, interfaces, &mut tips);
        if layout.parts.windows(2).all(|pair| pair[0].given.coupling + pair[1].given.coupling <= pair[1].given.rows) {
            for [first, second] in [&mut gather, &mut couple] {
                first.0.append(&mut second.0);
            }
        }
        let (gather, couple) = (gather.map(|list| tasks.add_list(list)), couple.map(|list| tasks.add_list(list)));
        Self { tasks, factor_ul, top, bottom, tips, reduction, unknowns, gather, couple }
    }

    /// Both ends ask for this much, so that one buffer serves them in turn.
    pub(super) fn scratch_len(&self) -> usize {
        self.top.scratch_len().max(self.bottom.scratch_len())
    }
}

/// The part of a block whose UL gives the top of W. The second half of a block affects that tip only through terms that
/// decay all the way down to it and back. Those are no larger than what truncation drops anyway, so it is left out.
fn ul_of(block: Square, width: usize, is_truncated: bool) -> Square {
    let rows = block.rows();
    block.leading(if is_truncated { (rows + width).div_ceil(2) } else { rows }).reversed()
}

/// The interfaces, and the number of their unknowns.
fn interfaces(joints: &[Joint], exact: bool, tips: &mut Shelf) -> (Vec<Interface>, usize) {
    let unknowns = joints.iter().map(|joint| 2 * joint.b.rows).sum();
    let mut first = 0;
    let interface = |(index, joint): (usize, &Joint)| {
        let width = joint.b.rows;
        let [z, y] = [first, first + width].map(|row| Block::of_vectors(row, width, unknowns));
        first += 2 * width;
        let [far_w, far_v] = [index.wrapping_sub(1), index + 1].map(|neighbour| {
            let neighbour = joints.get(neighbour).filter(|other| exact && other.part.abs_diff(joint.part) == 1);
            neighbour.map(|other| tips.take(width, other.b.rows))
        });
        Interface { z, y, v: tips.take(width, width), w: tips.take(width, width), far_w, far_v }
    };
    (joints.iter().enumerate().map(interface).collect(), unknowns)
}

/// A partitioned factorisation before anything is allocated.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(super) blocks: Blocks,
    pub(super) links: ReducedPlan,
    element_bytes: u64,
}

impl Plan {
    /// Row and column i go to `places[i]`, which is in the same partition.
    pub(crate) fn new<T: Scalar>(
        gpu: &Gpu,
        partitions: &[Partition],
        places: Option<Vec<u32>>,
        coupling: Coupling,
    ) -> Result<Self> {
        Self::with_form::<T>(gpu, partitions, places, coupling, Form::Lu)
    }

    /// The same for diagonal blocks of this form, unless the coupling is pivoted.
    pub(super) fn with_form<T: Scalar>(
        gpu: &Gpu,
        partitions: &[Partition],
        places: Option<Vec<u32>>,
        coupling: Coupling,
        form: Form,
    ) -> Result<Self> {
        let form = if coupling == Coupling::Pivoted { Form::Exchanges } else { form };
        let blocks = Blocks::new::<T>(gpu, partitions, places, coupling != Coupling::None, form)?;
        Ok(Self { links: ReducedPlan::new::<T>(gpu, &blocks, coupling), blocks, element_bytes: size_of::<T>() as u64 })
    }

    /// The position of an entry for [`super::Entries::Sparse`], unless the partitions leave it out.
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<u32> {
        self.blocks.position(row, column)
    }

    fn array_bytes(&self) -> impl Iterator<Item = u64> {
        let Self { blocks, links, element_bytes } = self;
        let places = blocks.places.as_ref().map_or(0, Vec::len);
        let exchanges = if blocks.layout.form == Form::Exchanges { blocks.layout.rows + links.unknowns / 2 } else { 0 };
        let held = [blocks.layout.len, blocks.couplings.len(), links.tips.len(), links.reduction.systems.len()];
        let scratch = [links.scratch_len(), links.unknowns, places];
        let numbers = held.into_iter().chain(scratch).map(move |len| element_bytes.saturating_mul(len as u64));
        numbers.chain([blocks.tasks.bytes(), links.tasks.bytes(), 4 * places as u64, 4 * exchanges as u64])
    }

    /// The most memory that factoring and solving for one right-hand side take.
    pub(crate) fn device_bytes(&self) -> u64 {
        self.array_bytes().fold(0, u64::saturating_add)
    }

    pub(crate) fn largest_array_bytes(&self) -> u64 {
        self.array_bytes().max().unwrap_or(0)
    }
}
