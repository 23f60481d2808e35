//! The fronts of a factorisation, and the rows of each.
//!
//! A *front* is a dense matrix in which some unknowns, its *pivots*, are eliminated together. Its *border* is the later
//! unknowns that they touch. `shaders/solve/direct/front.wgsl` describes its *panel*, its *remainder* and its *sides*.
//!
//! Fronts are numbered level by level, from the deepest up to the roots, and unknowns follow their fronts. So a run of fronts
//! on one level has a run of pivots, and its children are a run on the level below.

use std::ops::Range;

use rayon::prelude::*;

use super::merging::{Lists, Nodes};
use super::tree::Tree;
use crate::Result;
use crate::error::check_limit;
use crate::sparse::ordering::fill::Adjacency;
use crate::sparse::ordering::inverse;

#[derive(Clone, Copy, Default)]
pub(super) struct Front {
    pub(super) first_pivot: u32,
    pub(super) pivots: u32,
    /// The number of later unknowns that its pivots' columns reach.
    pub(super) border: u32,
    pub(super) border_start: u32,
    /// Its children start where those of the front before it end.
    children_end: u32,
}

impl Front {
    pub(super) fn height(self) -> usize {
        (self.pivots + self.border) as usize
    }

    pub(super) fn pivot_range(self) -> Range<usize> {
        self.first_pivot as usize..(self.first_pivot + self.pivots) as usize
    }

    pub(super) fn border_range(self) -> Range<usize> {
        self.border_start as usize..(self.border_start + self.border) as usize
    }

    /// The numbers of one side's panel.
    pub(super) fn panel_len(self) -> u64 {
        self.height() as u64 * u64::from(self.pivots)
    }

    /// The numbers of one side's remainder.
    pub(super) fn remainder_len(self) -> u64 {
        u64::from(self.border) * u64::from(self.border + 1) / 2
    }
}

pub(super) struct Fronts {
    pub(super) all: Vec<Front>,
    /// The new number of each vertex.
    pub(super) places: Vec<u32>,
    /// The unknowns of each border, ascending, and the row that each has in the parent.
    pub(super) borders: Vec<u32>,
    pub(super) parent_rows: Vec<u32>,
    /// For each unknown, the places in `borders` at which fronts with pivots have it.
    pub(super) appearances: Lists,
}

impl Fronts {
    pub(super) fn new(graph: &Adjacency, tree: &Tree, is_second: &[bool]) -> Result<Self> {
        let nodes = Nodes::new(tree, is_second);
        let (all, front_of_node) = numbered(&nodes);
        let (mut order, mut next) = (tree.order.clone(), Vec::from_iter(all.iter().map(|front| front.first_pivot)));
        // Pairs come first in their front, so that no block ends between the two.
        let is_second = |column: usize| tree.order.get(column).is_some_and(|&vertex| is_second[vertex as usize]);
        for in_pairs in [true, false] {
            for column in (0..order.len()).filter(|&column| (is_second(column) || is_second(column + 1)) == in_pairs) {
                let place = &mut next[front_of_node[nodes.of_columns[column] as usize] as usize];
                order[*place as usize] = tree.order[column];
                *place += 1;
            }
        }
        let (places, appearances) = (inverse(&order), Lists::new(0, std::iter::empty()));
        let mut fronts = Self { all, places, borders: Vec::new(), parent_rows: Vec::new(), appearances };
        fronts.levels().into_iter().try_for_each(|level| fronts.add_borders(graph, &order, level))?;
        let (parent_rows, appearances) = rayon::join(|| fronts.rows_in_parents(), || fronts.appearances());
        Ok(Self { parent_rows, appearances, ..fronts })
    }

    /// The children of a run of fronts.
    pub(super) fn children(&self, fronts: Range<usize>) -> Range<usize> {
        let end_of = |count: usize| count.checked_sub(1).map_or(0, |last| self.all[last].children_end as usize);
        end_of(fronts.start)..end_of(fronts.end)
    }

    pub(super) fn roots(&self) -> Range<usize> {
        self.children(0..self.all.len()).end..self.all.len()
    }

    /// The fronts of each level, from the deepest up.
    fn levels(&self) -> Vec<Range<usize>> {
        let below = |level: &Range<usize>| Some(self.children(level.clone())).filter(|children| !children.is_empty());
        let mut levels = Vec::from_iter(std::iter::successors(Some(self.roots()), below));
        levels.reverse();
        levels
    }

    /// A border is the later unknowns among the pivots' neighbours and the children's borders.
    fn add_borders(&mut self, graph: &Adjacency, order: &[u32], level: Range<usize>) -> Result<()> {
        let border_of = |seen: &mut Vec<u32>, index: usize| {
            let pivots = self.all[index].pivot_range();
            let adjacent = order[pivots.clone()].iter().flat_map(|&vertex| graph.row(vertex));
            let inherited =
                self.all[self.children(index..index + 1)].iter().flat_map(|child| &self.borders[child.border_range()]);
            let unknowns = inherited.copied().chain(adjacent.map(|&vertex| self.places[vertex as usize]));
            seen.clear();
            unknowns.filter(|&unknown| unknown as usize >= pivots.end).for_each(|unknown| seen.push(unknown));
            seen.sort();
            seen.dedup();
            seen.clone()
        };
        let borders: Vec<_> = level.clone().into_par_iter().map_init(Vec::new, border_of).collect();
        let total = self.borders.len() as u64 + borders.iter().map(|border| border.len() as u64).sum::<u64>();
        check_limit("rows in all the fronts of a factorisation", total, i32::MAX as u64)?;
        for (front, border) in self.all[level].iter_mut().zip(borders) {
            (front.border_start, front.border) = (self.borders.len() as u32, border.len() as u32);
            self.borders.extend(border);
        }
        Ok(())
    }

    fn rows_in_parents(&self) -> Vec<u32> {
        let of_children = |(index, parent): (usize, &Front)| {
            let (parent, border) = (*parent, &self.borders[parent.border_range()]);
            self.all[self.children(index..index + 1)].iter().flat_map(move |child| {
                let mut passed = 0;
                self.borders[child.border_range()].iter().map(move |&unknown| {
                    if unknown < parent.first_pivot + parent.pivots {
                        return unknown - parent.first_pivot;
                    }
                    if border[passed] != unknown {
                        passed += border[passed..].partition_point(|&other| other < unknown);
                    }
                    passed += 1;
                    parent.pivots + passed as u32 - 1
                })
            })
        };
        self.all.par_iter().enumerate().flat_map_iter(of_children).collect()
    }

    fn appearances(&self) -> Lists {
        let places = self.all.iter().filter(|front| front.pivots > 0).flat_map(|front| front.border_range());
        Lists::new(self.places.len(), places.map(|place| (self.borders[place] as usize, place as u32)))
    }
}

/// The fronts without their borders, and the front of each node.
fn numbered(nodes: &Nodes) -> (Vec<Front>, Vec<u32>) {
    let mut from_top = nodes.children.of(nodes.pivots.len()).to_vec();
    let mut visited = 0;
    while let Some(&node) = from_top.get(visited) {
        from_top.extend(nodes.children.of(node as usize));
        visited += 1;
    }
    let (mut fronts, mut front_of_node, mut last) = (Vec::new(), vec![0; nodes.pivots.len()], Front::default());
    for node in from_top.into_iter().rev().map(|node| node as usize) {
        let children_end = last.children_end + nodes.children.of(node).len() as u32;
        last = Front { first_pivot: last.first_pivot + last.pivots, pivots: nodes.pivots[node], children_end, ..last };
        front_of_node[node] = fronts.len() as u32;
        fronts.push(last);
    }
    (fronts, front_of_node)
}
