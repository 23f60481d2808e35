//! The plan of a QR factorisation whose partitions share their columns, after S. J. Wright, *Stable parallel algorithms
//! for two-point boundary value problems*, 1992.
//!
//! With w the sum of the two bandwidths, the rows on each side of a cut have w columns in common: a separator. A node is a
//! run of rows that reaches its own columns and two separators,
//!
//! ```text
//! left   own   right
//! [ E  |  *  |  0 ]     the first w rows
//! [ 0  |  *  |  F ]     the last w rows
//! ```
//!
//! It has w more rows than columns of its own, which are independent if the matrix is regular, wherever the cuts fall.
//! Reflections make those columns triangular, and leave w equations E' left + F' right. Two neighbours' equations make a
//! node whose own columns are the separator between them. The separator at the start of the matrix and the one at its
//! end have w real columns between them, so they count as one, which the root solves for.

use std::ops::Range;

use super::block::{Block, Shelf, Square};
use super::table::{TableBuilder, TaskSet};
use super::task::{Task, TaskList};
use super::{Shape, automatic_partitions};
use crate::{Gpu, Scalar};

/// The tasks of the nodes that don't depend on each other.
#[derive(Debug, Default)]
pub(super) struct Level<B = TaskSet> {
    /// Adds the blocks of links to the nodes, in two steps because the root adds two blocks to the same entries.
    pub(super) assemble: [B; 2],
    pub(super) factor: B,
    /// Copies what is left of each node to its link.
    pub(super) reduce: B,
    /// Copies each node's rows of a vector.
    pub(super) keep: B,
    pub(super) reflect: B,
    /// Copies the right-hand sides of each link to its parent's rows.
    pub(super) pass_up: B,
    /// Subtracts the products with E, and with F.
    pub(super) couple: [B; 2],
    pub(super) substitute: B,
    /// Copies each node's own unknowns to the solution.
    pub(super) publish: B,
}

/// The equations that are left between two separators.
#[derive(Clone, Copy)]
struct Link {
    /// E' and F'.
    blocks: [Block; 2],
    /// The partitions at which its two separators stand.
    ends: [usize; 2],
    /// The rows of the vectors that its right-hand sides come out in.
    sides: Block,
}

#[derive(Debug)]
pub(super) struct Tree {
    pub(super) tasks: TableBuilder,
    /// From the partitions up to the root.
    pub(super) levels: Vec<Level>,
    /// The matrices and their spikes.
    pub(super) nodes: Shelf,
    /// The blocks E and F, and E' and F'.
    pub(super) links: Shelf,
    pub(super) nodes_from_band: TaskSet,
    pub(super) links_from_band: TaskSet,
    /// Copies a right-hand side to the partitions' rows.
    pub(super) take: TaskSet,
    /// The rows of all the nodes.
    pub(super) rows: usize,
    pub(super) partitions: usize,
}

/// The partitions that suit a band, unless it has too few rows or diagonals for any. Each is longer than the two
/// bandwidths together, and by default 16 to 64 times that.
pub(super) fn partitions(gpu: &Gpu, shape: &Shape, wanted: Option<usize>) -> Option<usize> {
    /// About what fills a large GPU. Beyond it, longer partitions save memory.
    const ENOUGH: usize = 512;
    let (rows, width) = (shape.rows(), shape.lower + shape.upper);
    let [many, few] = [2, 4].map(|factor| automatic_partitions(gpu, rows, factor * width));
    (width > 0 && rows > width).then(|| wanted.unwrap_or(many.min(few.max(ENOUGH))).min(rows / (width + 1)))
}

struct Builder<'a> {
    shape: &'a Shape,
    width: usize,
    /// The first row of each partition, and then the number of rows.
    starts: Vec<usize>,
    tree: Tree,
    /// The first row of the next node.
    next_row: usize,
    levels: Vec<Level<TaskList>>,
    /// Where the unknowns of each separator come out.
    separators: Vec<Block>,
    couplings: Vec<NodeCoupling>,
}

/// A node's products with its two separators. They are planned last, when the place of every separator is known.
struct NodeCoupling {
    level: usize,
    e: Block,
    f: Block,
    /// The node's rows of the vectors.
    sides: Block,
    /// The partitions at which its two separators stand.
    ends: [usize; 2],
}

impl Tree {
    pub(super) fn new<T: Scalar>(gpu: &Gpu, shape: &Shape, partitions: usize) -> Self {
        let (size, width) = (shape.rows(), shape.lower + shape.upper);
        let (levels, nodes, links, nodes_from_band, links_from_band, take) = Default::default();
        let (tasks, rows) = (TableBuilder::new::<T>(gpu), size + (2 * partitions - 1) * width);
        let mut builder = Builder {
            shape,
            width,
            starts: (0..=partitions).map(|index| size / partitions * index + index.min(size % partitions)).collect(),
            tree: Self { tasks, levels, nodes, links, nodes_from_band, links_from_band, take, rows, partitions },
            next_row: 0,
            levels: Vec::new(),
            separators: vec![Block::of_vectors(0, width, rows); partitions],
            couplings: Vec::new(),
        };
        let mut links = builder.leaves();
        while links.len() > 1 {
            builder.levels.push(Level::default());
            let merge =
                |pair: &[Link]| if let [before, after] = *pair { builder.merge(before, after) } else { pair[0] };
            links = links.chunks(2).map(merge).collect();
        }
        builder.root(links[0]);
        builder.finish()
    }
}

impl Builder<'_> {
    fn level(&mut self) -> &mut Level<TaskList> {
        let last = self.levels.len() - 1;
        &mut self.levels[last]
    }

    /// Room for a node's matrix, and its rows of the vectors.
    fn allocate(&mut self, rows: usize, is_banded: bool) -> (Square, Block) {
        let (origin, nodes) = (self.next_row, &mut self.tree.nodes);
        self.next_row += rows;
        let matrix = match is_banded {
            true => Square::band(nodes.take(2 * self.width + 1, rows), self.width, origin),
            false => Square::dense(nodes.take(rows, rows), origin),
        };
        (matrix.by_rows(), Block::of_vectors(origin, rows, self.tree.rows))
    }

    /// Plans solving for a node's own unknowns, which are these runs of the matrix's columns.
    fn solve(&mut self, matrix: Square, sides: Block, own: &[Range<usize>]) {
        let (size, level, mut done) = (self.shape.rows(), self.level(), 0);
        for columns in own.iter().filter(|columns| !columns.is_empty()) {
            done += columns.len();
            let solution = Block::of_vectors(columns.start, columns.len(), size);
            level.publish.push(Task::copy(sides.top(done).bottom(columns.len()), solution));
        }
        level.reflect.push(Task::sweep(matrix, sides));
        level.substitute.push(Task::sweep(matrix.leading(done), sides.top(done)));
    }

    /// Plans reducing a node with this E and F to a link.
    fn reduce(&mut self, matrix: Square, sides: Block, [e, f]: [Block; 2], ends: [usize; 2]) -> Link {
        let width = self.width;
        let spike = self.tree.nodes.take(matrix.lower.max(width), width).by_rows();
        let blocks = [self.tree.links.take(width, width), self.tree.links.take(width, width)];
        self.couplings.push(NodeCoupling { level: self.levels.len() - 1, e, f, sides, ends });
        let (level, corner) = (self.level(), matrix.trailing(width).block);
        level.assemble[0].extend([Task::copy(e, spike), Task::copy(f, corner)]);
        level.factor.push(Task::sweep(matrix, spike));
        level.reduce.extend([Task::copy(spike.top(width), blocks[0]), Task::copy(corner, blocks[1])]);
        level.keep.push(Task::copy(sides, sides));
        Link { blocks, ends, sides: sides.bottom(width) }
    }

    /// A partition's matrix starts at its first own column, so it is lower triangular until reflections fill it.
    fn leaves(&mut self) -> Vec<Link> {
        let (&Shape { lower, upper, .. }, size, width) = (self.shape, self.shape.rows(), self.width);
        let in_band = |row: usize, column: usize, columns: usize| {
            Block::new((upper + row) as u64 + column as u64 * width as u64, width, width, columns)
        };
        let [mut nodes, mut blocks, mut take] = <[TaskList; 3]>::default();
        self.levels.push(Level::default());
        let mut links = Vec::new();
        for index in 0..self.tree.partitions {
            let (start, end) = (self.starts[index], self.starts[index + 1]);
            let ((matrix, sides), own) = (self.allocate(end - start, true), start + upper..end - lower);
            let source = Block::new(own.start as u64 * (width as u64 + 1), width + 1, width + 1, own.len());
            let diagonals = Block { across: matrix.block.down + matrix.block.across, ..matrix.block };
            let ranges = self.tree.tasks.small_ranges(2 * width + 1, own.len());
            nodes.extend(ranges.map(|range| Task::copy(source.columns(&range), diagonals.columns(&range))));

            // The first separator's first columns don't exist, and nor do the last one's last.
            let (e, f) = (self.tree.links.take(width, width), self.tree.links.take(width, width));
            let (missing, present) = (if start == 0 { lower } else { 0 }, if end == size { lower } else { width });
            if missing < width {
                let copy =
                    Task::copy(in_band(start, start + missing - lower, width - missing), e.columns(&(missing..width)));
                blocks.push(copy.only_diagonals(-(missing as i32)..=i32::MAX));
            }
            if present > 0 {
                blocks.push(Task::copy(in_band(end - width, own.end, present), f).only_diagonals(i32::MIN..=0));
            }
            take.push(Task::copy(Block::of_vectors(start, end - start, size), sides));
            self.solve(matrix, sides, &[own]);
            links.push(self.reduce(matrix, sides, [e, f], [index, index + 1]));
        }
        let tree = &mut self.tree;
        [tree.nodes_from_band, tree.links_from_band, tree.take] =
            [nodes, blocks, take].map(|list| tree.tasks.add_list(list));
        links
    }

    /// Plans passing a link's right-hand sides on, at the end of the level before this one.
    fn receive(&mut self, link: &Link, sides: Block) {
        let before = self.levels.len() - 2;
        self.levels[before].pass_up.push(Task::copy(link.sides, sides));
    }

    fn merge(&mut self, before: Link, after: Link) -> Link {
        let (width, middle) = (self.width, after.ends[0]);
        let (matrix, sides) = self.allocate(2 * width, false);
        // The separator between the two links is the right one of the first, and the left one of the second.
        self.level().assemble[1].push(Task::copy(before.blocks[1], matrix.block.top(width)));
        self.level().assemble[1].push(Task::copy(after.blocks[0], matrix.block.bottom(width)));
        self.receive(&before, sides.top(width));
        self.receive(&after, sides.bottom(width));
        self.separators[middle] = sides.top(width);
        let own = self.starts[middle] - self.shape.lower..self.starts[middle] + self.shape.upper;
        self.solve(matrix, sides, &[own]);
        self.reduce(matrix, sides, [before.blocks[0], after.blocks[1]], [before.ends[0], after.ends[1]])
    }

    fn root(&mut self, link: Link) {
        self.levels.push(Level::default());
        let ((matrix, sides), size) = (self.allocate(self.width, false), self.shape.rows());
        self.receive(&link, sides);
        self.separators[0] = sides;
        self.solve(matrix, sides, &[size - self.shape.lower..size, 0..self.shape.upper]);
        let level = self.level();
        for (list, block) in level.assemble.iter_mut().zip(link.blocks) {
            list.push(Task::copy(block, matrix.block));
        }
        level.factor.push(Task::sweep(matrix, Block { columns: 0, ..matrix.block }));
    }

    fn finish(self) -> Tree {
        let Self { mut tree, mut levels, separators, couplings, width, .. } = self;
        for NodeCoupling { level, e, f, sides, ends } in couplings {
            let [left, right] = ends.map(|end| separators[end % tree.partitions]);
            levels[level].couple[0].push(Task::product(e, left, sides.top(width)));
            levels[level].couple[1].push(Task::product(f, right, sides.bottom(width)));
        }
        let mut add = |list| tree.tasks.add_list(list);
        let levels = levels.into_iter().map(|level| Level {
            assemble: level.assemble.map(&mut add),
            factor: add(level.factor),
            reduce: add(level.reduce),
            keep: add(level.keep),
            reflect: add(level.reflect),
            pass_up: add(level.pass_up),
            couple: level.couple.map(&mut add),
            substitute: add(level.substitute),
            publish: add(level.publish),
        });
        tree.levels = levels.collect();
        tree
    }
}
