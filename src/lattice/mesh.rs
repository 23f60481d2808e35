//! Closed surfaces of triangles.

use rayon::prelude::*;

use super::check_positive;
use crate::error::check_limit;
use crate::{Error, Result};

pub(super) const MOST_TRIANGLES: u64 = 1 << 24;

/// The steps of the grid along each side of a mesh's box. The determinant of three differences then fits in 63 bits.
const STEPS: f64 = (1 << 20) as f64;

/// A point of that grid. Each coordinate runs from 1 at the box's low side to `STEPS + 1`.
pub(super) type Corner = [u32; 3];

/// A closed surface of up to 2²⁴ triangles, which [`Shape::mesh`](super::Shape::mesh) fills with sites.
///
/// Corners are rounded to 2⁻²⁰ of the mesh's size. Those that then coincide are joined, and the rest is exact.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(super) triangles: Vec<[Corner; 3]>,
    low: [f64; 3],
    high: [f64; 3],
}

impl Mesh {
    /// The mesh of these triangles, each of which is three points. It fails if they leave a hole.
    ///
    /// Solids may overlap, and a surface that faces inwards within one is a cavity. Triangles that face the other way from most
    /// of their surface are turned over.
    pub fn new(triangles: &[[[f64; 3]; 3]]) -> Result<Self> {
        check_limit("triangles in a mesh", triangles.len() as u64, MOST_TRIANGLES)?;
        let points = triangles.as_flattened();
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        let low = [0, 1, 2].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
        let high = [0, 1, 2].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max));
        if !points.as_flattened().iter().all(|coordinate| coordinate.abs() < f64::MAX / 2.0) {
            return Err(Error::invalid("a mesh's coordinates must be finite"));
        }
        if (0..3).any(|axis| high[axis] <= low[axis]) {
            return Err(Error::invalid("the mesh is flat or empty, so it encloses nothing"));
        }
        let mut mesh = Self { triangles: Vec::new(), low, high };
        let on_grid = |point: [f64; 3]| [0, 1, 2].map(|axis| mesh.on_grid(axis, point[axis]));
        mesh.triangles = triangles.iter().map(|triangle| triangle.map(on_grid)).collect();

        let edges = mesh.sorted_edges();
        let alike = || edges.chunk_by(|one, other| one.ends == other.ends);
        if let Some(open) = alike().find(|copies| copies.len() % 2 == 1) {
            let count = alike().filter(|copies| copies.len() % 2 == 1).count();
            let [from, to] = open[0].ends.map(|end| points.iter().find(|&&point| mesh.lies_at(point, end)));
            let [from, to] = [from, to].map(|point| point.copied().unwrap_or_default().map(|part| part as f32));
            return Err(Error::invalid(format!(
                "the mesh is open, so it has no inside: {count} edges have one triangle or another odd number, such as that from \
                 {from:?} to {to:?}; fill its holes, join the corners that should meet, and remove repeated faces"
            )));
        }
        if !agree(&edges) {
            mesh.turn_over_the_fewer(edges);
            if !agree(&mesh.sorted_edges()) {
                return Err(Error::invalid(
                    "the mesh's faces disagree on which side is the outside; recalculate its normals",
                ));
            }
        }
        Ok(mesh)
    }

    /// Walks over each surface, whose triangles are joined by the edges that just two of them share.
    fn turn_over_the_fewer(&mut self, edges: Vec<Edge>) {
        // For each side of a triangle, its neighbour and whether the two disagree. With none, it is the triangle itself.
        let mut neighbours = Vec::from_iter((0..self.triangles.len() as u32).map(|own| [(own, false); 3]));
        for copies in edges.chunk_by(|one, other| one.ends == other.ends) {
            let [one, other] = copies else { continue };
            for (from, to) in [(one, other), (other, one)] {
                neighbours[from.side as usize / 3][from.side as usize % 3] = (to.side / 3, one.rises == other.rises);
            }
        }
        let mut is_reached = vec![false; self.triangles.len()];
        for first in 0..self.triangles.len() {
            if std::mem::replace(&mut is_reached[first], true) {
                continue;
            }
            // Each with whether it faces the other way from the first.
            let (mut surface, mut done) = (vec![(first, false)], 0);
            while let Some(&(triangle, differs)) = surface.get(done) {
                for (next, disagrees) in neighbours[triangle] {
                    if !std::mem::replace(&mut is_reached[next as usize], true) {
                        surface.push((next as usize, differs != disagrees));
                    }
                }
                done += 1;
            }
            let most_differ = 2 * surface.iter().filter(|&&(_, differs)| differs).count() > surface.len();
            let fewer = surface.into_iter().filter(|&(_, differs)| differs != most_differ);
            for (triangle, _) in fewer {
                self.triangles[triangle].swap(0, 1);
            }
        }
    }

    /// The same surface with its coordinates multiplied by `unit`, and then moved by `origin`. A lattice's are in metres.
    pub fn placed(self, unit: f64, origin: [f64; 3]) -> Result<Self> {
        check_positive("a mesh's unit", unit)?;
        let [low, high] = self.bounds().map(|point| [0, 1, 2].map(|axis| point[axis] * unit + origin[axis]));
        (0..3).try_for_each(|axis| check_positive("a side of the mesh", high[axis] - low[axis]).map(drop))?;
        Ok(Self { low, high, ..self })
    }

    /// The lowest and the highest corner of the box around it.
    pub fn bounds(&self) -> [[f64; 3]; 2] {
        [self.low, self.high]
    }

    /// A coordinate on the grid. One beyond the box is a step beyond it.
    pub(super) fn on_grid(&self, axis: usize, coordinate: f64) -> u32 {
        let steps = (coordinate - self.low[axis]) / (self.high[axis] - self.low[axis]) * STEPS;
        (steps.round().clamp(-1.0, STEPS + 1.0) + 1.0) as u32
    }

    fn lies_at(&self, point: [f64; 3], corner: Corner) -> bool {
        (0..3).all(|axis| self.on_grid(axis, point[axis]) == corner[axis])
    }

    fn sorted_edges(&self) -> Vec<Edge> {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edge = |([from, to], side): ([Corner; 2], u32)| Edge {
            ends: [from.min(to), from.max(to)],
            side,
            rises: from < to,
        };
        let mut edges = Vec::from_iter(sides.zip(0..).filter(|([from, to], _)| from != to).map(edge));
        edges.par_sort_unstable_by_key(|edge| edge.ends);
        edges
    }
}

/// Whether as many triangles run along each edge one way as the other, as they do if all face outwards.
fn agree(edges: &[Edge]) -> bool {
    let mut alike = edges.chunk_by(|one, other| one.ends == other.ends);
    alike.all(|copies| 2 * copies.iter().filter(|edge| edge.rises).count() == copies.len())
}

/// A side of one triangle.
struct Edge {
    /// In ascending order.
    ends: [Corner; 2],
    /// Three times the triangle's number, plus that of this side.
    side: u32,
    /// Whether the triangle has its ends in ascending order.
    rises: bool,
}
