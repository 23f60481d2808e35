//! The plan for the reduced system, which links the unknowns on the two sides of each interface.
//!
//! With z the last unknowns before an interface and y the first after it, its equations are
//!
//! ```text
//! z + V y + W' z_previous = g_z
//! y + W z + V' y_next     = g_y
//! ```
//!
//! Eliminating an interface factors S = I − W V. Truncation drops the far tips W' and V', so all go at once.
//! The exact method eliminates every other one, which merges neighbouring partitions, and repeats.

use super::block::{Block, Shelf, Square};
use super::table::{TableBuilder, TaskSet};
use super::task::{Task, TaskList};

/// One interface's unknowns, and its tips as they stand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interface {
    pub(super) z: Block,
    pub(super) y: Block,
    pub(super) v: Block,
    pub(super) w: Block,
    /// W', unless the previous interface doesn't reach this one.
    pub(super) far_w: Option<Block>,
    /// V', likewise.
    pub(super) far_v: Option<Block>,
}

/// The elimination of some interfaces that are not neighbours. Their unknowns become
/// y = y₀ − Y (z_previous, y_next) and z = z₀ − Z (z_previous, y_next).
#[derive(Debug)]
pub(super) struct Level<B = TaskSet> {
    pub(super) form_s: B,
    pub(super) factor_s: B,
    pub(super) start_y: B,
    pub(super) sweep_y: B,
    pub(super) find_z: B,
    pub(super) merge_tips: B,
}

/// A step of a solve. No two of its tasks share an operand, so it can also be run transposed.
#[derive(Debug)]
pub(super) enum Step {
    Product(TaskSet),
    Sweep(TaskSet),
}

#[derive(Debug, Default)]
pub(super) struct Reduction {
    pub(super) levels: Vec<Level>,
    pub(super) solve: Vec<Step>,
    /// Holds each S.
    pub(super) systems: Shelf,
}

/// The tasks of one level.
struct Lists {
    level: Level<TaskList>,
    to_y: TaskList,
    sweep: TaskList,
    to_z: TaskList,
    to_neighbours: TaskList,
    from_neighbours: [TaskList; 2],
}

impl Reduction {
    /// Plans the elimination of every interface. `tips` holds the blocks that this makes.
    pub(super) fn new(tasks: &mut TableBuilder, mut interfaces: Vec<Interface>, tips: &mut Shelf) -> Self {
        let (mut plan, mut back) = (Self::default(), Vec::new());
        while !interfaces.is_empty() {
            let mut lists = Lists::new();
            let mut kept: Vec<Interface> = Vec::new();
            let mut follows_eliminated = false;
            for index in 0..interfaces.len() {
                let own = interfaces[index];
                if follows_eliminated {
                    kept.push(own);
                    follows_eliminated = false;
                    continue;
                }
                let previous = kept.last_mut().filter(|_| own.far_w.is_some());
                let next = interfaces.get_mut(index + 1).filter(|_| own.far_v.is_some());
                follows_eliminated = next.is_some();
                lists.eliminate(own, previous, next, tips, &mut plan.systems);
            }
            interfaces = kept;

            let Lists { level, to_y, sweep, to_z, to_neighbours, from_neighbours } = lists;
            let Level { form_s, factor_s, start_y, sweep_y, find_z, merge_tips } = level;
            let [form_s, factor_s, start_y, sweep_y, find_z, merge_tips] =
                [form_s, factor_s, start_y, sweep_y, find_z, merge_tips].map(|list| tasks.add_list(list));
            plan.levels.push(Level { form_s, factor_s, start_y, sweep_y, find_z, merge_tips });
            plan.solve.extend([Step::Product(tasks.add_list(to_y)), Step::Sweep(tasks.add_list(sweep))]);
            plan.solve.extend([to_z, to_neighbours].map(|list| Step::Product(tasks.add_list(list))));
            back.extend(from_neighbours.map(|list| Step::Product(tasks.add_list(list))));
        }
        plan.solve.extend(back.into_iter().rev());
        plan
    }
}

impl Lists {
    fn new() -> Self {
        let [form_s, factor_s, start_y, sweep_y, find_z, merge_tips] = Default::default();
        let [to_y, sweep, to_z, to_neighbours] = Default::default();
        let level = Level { form_s, factor_s, start_y, sweep_y, find_z, merge_tips };
        Self { level, to_y, sweep, to_z, to_neighbours, from_neighbours: Default::default() }
    }

    /// Eliminates `own`, which leaves its neighbours' far tips linking them to each other.
    fn eliminate(
        &mut self,
        own: Interface,
        previous: Option<&mut Interface>,
        next: Option<&mut Interface>,
        tips: &mut Shelf,
        systems: &mut Shelf,
    ) {
        let (Interface { z, y, v, w, far_w, far_v }, level) = (own, &mut self.level);
        // S has half as many rows as the interface has unknowns.
        let s = Square::dense(systems.take(v.rows, v.rows), z.base as usize / 2);
        level.form_s.push(Task::product(w, v, s.block));
        level.factor_s.push(Task::factor(s));
        self.to_y.push(Task::product(w, z, y));
        self.sweep.push(Task::sweep(s, y));
        self.to_z.push(Task::product(v, y, z));

        // The columns of Y and Z for each neighbour. One of each pair takes the place of a far tip.
        let before = far_w.zip(previous.as_deref()).map(|(far_w, previous)| {
            let y_part = tips.take(far_w.rows, far_w.columns);
            level.start_y.push(Task::product(w, far_w, y_part));
            self.from_neighbours[0].push(Task::product(y_part, previous.z, y));
            self.from_neighbours[1].push(Task::product(far_w, previous.z, z));
            (y_part, far_w)
        });
        let after = far_v.zip(next.as_deref()).map(|(far_v, next)| {
            let z_part = tips.take(far_v.rows, far_v.columns);
            self.from_neighbours[0].push(Task::product(z_part, next.y, z));
            self.from_neighbours[1].push(Task::product(far_v, next.y, y));
            (far_v, z_part)
        });
        for (y_part, z_part) in before.into_iter().chain(after) {
            level.sweep_y.push(Task::sweep(s, y_part));
            level.find_z.push(Task::product(v, y_part, z_part));
        }

        // A neighbour's far tip `link` brings its own columns into its near tip, and the others into a new far tip.
        let mut merge = |link: Option<Block>, own: Option<Block>, near: Block, other: Option<Block>| {
            let link = link?;
            level.merge_tips.push(Task::product(link, own?, near));
            let far = tips.take(link.rows, other?.columns);
            level.merge_tips.push(Task::product(link, other?, far));
            Some(far)
        };
        let ((y_before, z_before), (y_after, z_after)) = (before.unzip(), after.unzip());
        if let Some(previous) = previous {
            self.to_neighbours.extend(previous.far_v.map(|link| Task::product(link, y, previous.y)));
            previous.far_v = merge(previous.far_v, y_before, previous.w, y_after);
        }
        if let Some(next) = next {
            self.to_neighbours.extend(next.far_w.map(|link| Task::product(link, z, next.z)));
            next.far_w = merge(next.far_w, z_after, next.v, z_before);
        }
    }
}
