//! What each workgroup of a batch's launches does.

use std::ops::Range;

use super::fronts::{Front, Fronts};

/// As in `shaders/solve/direct`: the pivots of a step, the side of a product's tile, and the workgroups' sizes.
pub(super) const BLOCK: usize = 32;
const TILE: usize = 64;
pub(super) const SWEEP_LANES: usize = 128;
const ASSEMBLY_LANES: usize = 256;

/// A strip of a parent has about this many entries, and at least so many columns.
const STRIP_ENTRIES: usize = 4096;
const STRIP_COLUMNS: usize = 4;

/// The work of one workgroup: a front, and which piece of it. Each shader says what its second word holds.
pub(super) type Task = [u32; 2];

/// The launches for one block of pivots of each front that has so many. Each is a range of the batch's tasks.
pub(super) struct Step {
    /// The block's first pivot in its front.
    pub(super) first: usize,
    pub(super) blocks: Range<usize>,
    pub(super) below_blocks: Range<usize>,
    pub(super) panels: Range<usize>,
    pub(super) forward: Range<usize>,
    pub(super) backward: Range<usize>,
}

impl Step {
    /// The finished columns that the panels are updated with after this step, and those that are updated. They are as many as
    /// the largest power of two that divides the count of finished ones, which makes the products as deep as in a recursion.
    pub(super) fn panel_update(&self) -> [Range<usize>; 2] {
        let done = self.first + BLOCK;
        let width = 1 << done.trailing_zeros();
        [done - width..done, done..done + width]
    }
}

/// One launch that adds remainders to their parents.
pub(super) struct Round {
    pub(super) strips: Range<usize>,
    pub(super) visits: Range<usize>,
    /// The most turns of an invocation.
    pub(super) turns: usize,
}

/// A round while its tasks are being listed.
#[derive(Default)]
struct OpenRound {
    strips: Vec<Task>,
    visits: Vec<Task>,
    turns: usize,
}

/// Adding the columns of one child's remainder that fall in one strip of its parent.
struct Visit {
    strip: u32,
    task: Task,
    turns: usize,
}

/// The tasks of all the launches of one batch. The other fields hold ranges of `list`.
pub(super) struct Tasks {
    pub(super) list: Vec<Task>,
    pub(super) steps: Vec<Step>,
    pub(super) remainders: Range<usize>,
    pub(super) rounds: Vec<Round>,
}

/// The tiles of a region that reach the diagonal or lie below it.
fn lower_tiles(rows: usize, columns: usize) -> impl Iterator<Item = usize> {
    let (rows, columns) = (rows.div_ceil(TILE), columns.div_ceil(TILE));
    (0..columns).flat_map(move |column| (column..rows).map(move |row| row << 16 | column))
}

impl Tasks {
    /// For the fronts `own`, whose parents are among `parents`. An invocation may take `most_turns` in a launch.
    pub(super) fn new(fronts: &Fronts, own: Range<usize>, parents: Range<usize>, most_turns: usize) -> Self {
        let mut tasks = Self { list: Vec::new(), steps: Vec::new(), remainders: 0..0, rounds: Vec::new() };
        let mut open = Vec::from_iter(own.clone().map(|index| (index as u32, fronts.all[index])));
        open.retain(|(_, front)| front.pivots > 0);
        tasks.remainders = tasks.add(&open, |front| lower_tiles(front.border as usize, front.border as usize));
        for first in (0..).step_by(BLOCK) {
            open.retain(|(_, front)| front.pivots as usize > first);
            if open.is_empty() {
                break;
            }
            let below = |front: Front| front.height() - (first + BLOCK).min(front.pivots as usize);
            let mut step = Step {
                first,
                blocks: tasks.add(&open, |_| 0..1),
                below_blocks: tasks.add(&open, |front| lower_tiles(below(front), 1)),
                panels: 0..0,
                forward: tasks.add(&open, |front| 0..below(front).div_ceil(SWEEP_LANES).max(1)),
                backward: tasks.add(&open, |_| 0..first.div_ceil(SWEEP_LANES).max(1)),
            };
            let [_, updated] = step.panel_update();
            let columns = |front: Front| updated.end.min(front.pivots as usize).saturating_sub(updated.start);
            step.panels = tasks.add(&open, |front| lower_tiles(below(front), columns(front)));
            tasks.steps.push(step);
        }
        tasks.add_rounds(fronts, own, parents, most_turns);
        tasks
    }

    /// Lists a task for each piece of each front, and returns their range.
    fn add<P: Iterator<Item = usize>>(&mut self, fronts: &[(u32, Front)], pieces: impl Fn(Front) -> P) -> Range<usize> {
        let start = self.list.len();
        for &(index, front) in fronts {
            self.list.extend(pieces(front).map(|piece| [index, piece as u32]));
        }
        start..self.list.len()
    }

    /// Lists the launches that add the remainders to their parents. A strip whose visits take more than `most_turns` goes
    /// on in the next round.
    fn add_rounds(&mut self, fronts: &Fronts, own: Range<usize>, parents: Range<usize>, most_turns: usize) {
        let (mut rounds, mut visits) = (Vec::<OpenRound>::new(), Vec::new());
        for parent in parents {
            let children = fronts.children(parent..parent + 1);
            let width = (STRIP_ENTRIES / fronts.all[parent].height()).max(STRIP_COLUMNS) as u32;
            visits.clear();
            for child in children.start.max(own.start)..children.end.min(own.end) {
                let mut rows = &fronts.parent_rows[fronts.all[child].border_range()];
                while let Some(strip) = rows.first().map(|row| row / width) {
                    let columns = rows.iter().take_while(|&&row| row < (strip + 1) * width).count();
                    let first = fronts.all[child].border as usize - rows.len();
                    let turns = 1 + (columns * rows.len()).div_ceil(ASSEMBLY_LANES);
                    visits.push(Visit { strip, task: [child as u32, (first << 16 | columns) as u32], turns });
                    rows = &rows[columns..];
                }
            }
            visits.sort_by_key(|visit| visit.strip);
            for of_strip in visits.chunk_by(|one, other| one.strip == other.strip) {
                let (mut used, mut taken) = (0, usize::MAX);
                for &Visit { task, turns, .. } in of_strip {
                    let is_new = taken.saturating_add(turns) > most_turns;
                    (used, taken) = if is_new { (used + 1, turns) } else { (used, taken + turns) };
                    rounds.resize_with(rounds.len().max(used), Default::default);
                    let round = &mut rounds[used - 1];
                    if is_new {
                        round.strips.push([parent as u32, round.visits.len() as u32]);
                    }
                    round.visits.push(task);
                    round.turns = round.turns.max(taken);
                }
            }
        }
        for OpenRound { mut strips, visits, turns } in rounds {
            strips.push([0, visits.len() as u32]);
            let [strips, visits] = [strips, visits].map(|tasks| {
                self.list.extend(&tasks);
                self.list.len() - tasks.len()..self.list.len()
            });
            self.rounds.push(Round { strips, visits, turns });
        }
    }
}
