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
pub(super) struct Level {
    pub(super) form_s: TaskSet,
    pub(super) factor_s: TaskSet,
    pub(super) start_y: TaskSet,
    pub(super) sweep_y: TaskSet,
    pub(super) find_z: TaskSet,
    pub(super) merge_tips: TaskSet,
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

/// The tasks of one level that link its interfaces to their neighbours.
#[derive(Default)]
struct Links {
    start_y: TaskList,
    sweep_y: TaskList,
    find_z: TaskList,
    merge_tips: TaskList,
    to_neighbours: TaskList,
    from_neighbours: [TaskList; 2],
}

impl Reduction {
    /// Plans the elimination of every interface. `tips` holds the blocks that this makes.
    pub(super) fn new(tasks: &mut TableBuilder, mut interfaces: Vec<Interface>, tips: &mut Shelf) -> Self {
        let (mut plan, mut back) = (Self::default(), Vec::new());
        while !interfaces.is_empty() {
            let (mut links, mut kept, mut eliminated) = (Links::default(), Vec::new(), Vec::new());
            let mut rest = interfaces.iter_mut();
            while let Some(own) = rest.next() {
                let own = &*own;
                // S has half as many rows as the interface has unknowns.
                let s = Square::dense(plan.systems.take(own.v.rows, own.v.rows), own.z.base as usize / 2);
                let previous = kept.last_mut().filter(|_| own.far_w.is_some());
                let mut next = own.far_v.and_then(|_| rest.next());
                links.eliminate(own, s, previous, next.as_deref_mut(), tips);
                kept.extend(next.copied());
                eliminated.push((own, s));
            }

            let Links { start_y, sweep_y, find_z, merge_tips, to_neighbours, from_neighbours } = links;
            plan.levels.push(Level {
                form_s: tasks.add(&eliminated, |(own, s)| Task::product(own.w, own.v, s.block)),
                factor_s: tasks.add(&eliminated, |&(_, s)| Task::factor(s)),
                start_y: tasks.add_list(start_y),
                sweep_y: tasks.add_list(sweep_y),
                find_z: tasks.add_list(find_z),
                merge_tips: tasks.add_list(merge_tips),
            });
            plan.solve.extend([
                Step::Product(tasks.add(&eliminated, |(own, _)| Task::product(own.w, own.z, own.y))),
                Step::Sweep(tasks.add(&eliminated, |&(own, s)| Task::sweep(s, own.y))),
                Step::Product(tasks.add(&eliminated, |(own, _)| Task::product(own.v, own.y, own.z))),
                Step::Product(tasks.add_list(to_neighbours)),
            ]);
            back.extend(from_neighbours.map(|list| Step::Product(tasks.add_list(list))));
            interfaces = kept;
        }
        plan.solve.extend(back.into_iter().rev());
        plan
    }
}

impl Links {
    /// Eliminates `own`, which leaves its neighbours' far tips linking them to each other.
    fn eliminate(
        &mut self,
        own: &Interface,
        s: Square,
        previous: Option<&mut Interface>,
        next: Option<&mut Interface>,
        tips: &mut Shelf,
    ) {
        let Interface { z, y, v, w, far_w, far_v } = *own;

        // The columns of Y and Z for each neighbour. One of each pair takes the place of a far tip.
        let before = far_w.zip(previous.as_deref()).map(|(far_w, previous)| {
            let y_part = tips.take(far_w.rows, far_w.columns);
            self.start_y.push(Task::product(w, far_w, y_part));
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
            self.sweep_y.push(Task::sweep(s, y_part));
            self.find_z.push(Task::product(v, y_part, z_part));
        }

        // A neighbour's far tip `link` brings its own columns into its near tip, and the others into a new far tip.
        let mut merge = |link: Option<Block>, own: Option<Block>, near: Block, other: Option<Block>| {
            let link = link?;
            self.merge_tips.push(Task::product(link, own?, near));
            let far = tips.take(link.rows, other?.columns);
            self.merge_tips.push(Task::product(link, other?, far));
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
