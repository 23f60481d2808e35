//! Sets of sites, from which regions are made.

use rayon::prelude::*;

use super::{Lattice, check_not_negative};
use crate::error::{check_length, check_limit};
use crate::{Error, Result};

/// A site that lies on a surface, but for rounding, counts as inside.
const SLACK: f64 = 1.0 + 1e-9;

/// The squared distance to a site that doesn't exist.
const FAR: u32 = u32::MAX;

/// A set of the sites of a lattice. A solid holds the sites whose centres are inside it.
///
/// ```
/// use lanework::lattice::{Lattice, Model, Shape};
///
/// let lattice = Lattice::new([16, 16, 16], 50e-9)?;
/// let cell = Shape::sphere(&lattice, [400e-9; 3], 350e-9)?;
/// let mut model = Model::on(lattice);
/// model.add_region("cytoplasm", &cell)?;
/// model.add_region("membrane", &cell.shell(100e-9)?)?;
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(super) lattice: Lattice,
    inside: Vec<bool>,
}

type Point = [f64; 3];

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Shape {
    /// The sites that `mask` marks, with x changing fastest.
    pub fn from_mask(lattice: &Lattice, mask: Vec<bool>) -> Result<Self> {
        Self::check_size(lattice)?;
        check_length("the mask", mask.len(), lattice.sites())?;
        Ok(Self { lattice: *lattice, inside: mask })
    }

    /// Shapes and regions take a byte a site on the host, and on every rank.
    pub(super) fn check_size(lattice: &Lattice) -> Result<()> {
        check_limit("sites in a lattice with shapes or regions", lattice.sites() as u64, 1 << 31)
    }

    fn solid(lattice: &Lattice, points: &[Point], holds: impl Fn(Point) -> bool + Sync) -> Result<Self> {
        if !points.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return Err(Error::invalid("a shape's coordinates must be finite"));
        }
        Self::check_size(lattice)?;
        let centre = |index| lattice.site_at(index).map(|at| (at as f64 + 0.5) * lattice.spacing);
        Self::from_mask(lattice, (0..lattice.sites()).into_par_iter().map(|index| holds(centre(index))).collect())
    }

    /// The box with these opposite corners.
    pub fn cuboid(lattice: &Lattice, from: [f64; 3], to: [f64; 3]) -> Result<Self> {
        let between = |at: f64, a: f64, b: f64| a.min(b) <= at * SLACK && at <= a.max(b) * SLACK;
        Self::solid(lattice, &[from, to], |point| (0..3).all(|axis| between(point[axis], from[axis], to[axis])))
    }

    /// A ball.
    pub fn sphere(lattice: &Lattice, centre: [f64; 3], radius: f64) -> Result<Self> {
        Self::ellipsoid(lattice, centre, [radius; 3])
    }

    /// An ellipsoid with these radii along x, y and z.
    pub fn ellipsoid(lattice: &Lattice, centre: [f64; 3], radii: [f64; 3]) -> Result<Self> {
        radii.iter().try_for_each(|&radius| check_not_negative("a radius", radius).map(drop))?;
        Self::solid(lattice, &[centre], |point| {
            let scaled = [0, 1, 2].map(|axis| (point[axis] - centre[axis]) / radii[axis]);
            dot(scaled, scaled) <= SLACK
        })
    }

    /// A cylinder whose flat ends are centred on `from` and `to`.
    pub fn cylinder(lattice: &Lattice, from: [f64; 3], to: [f64; 3], radius: f64) -> Result<Self> {
        Self::rod(lattice, from, to, radius, false)
    }

    /// A cylinder from `from` to `to` with a half ball added at each end.
    pub fn capsule(lattice: &Lattice, from: [f64; 3], to: [f64; 3], radius: f64) -> Result<Self> {
        Self::rod(lattice, from, to, radius, true)
    }

    fn rod(lattice: &Lattice, from: Point, to: Point, radius: f64, capped: bool) -> Result<Self> {
        let (axis, radius) = (minus(to, from), check_not_negative("a radius", radius)?);
        Self::solid(lattice, &[from, to], |point| {
            let offset = minus(point, from);
            let along = dot(offset, axis) / dot(axis, axis).max(f64::MIN_POSITIVE);
            let across = minus(offset, axis.map(|part| part * along.clamp(0.0, 1.0)));
            (capped || (2.0 * along - 1.0).abs() <= SLACK) && dot(across, across) <= radius * radius * SLACK
        })
    }

    /// The sites in either shape.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(other, |here, there| here || there)
    }

    /// The sites in both shapes.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(other, |here, there| here && there)
    }

    /// The sites of this shape that are not in `other`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(other, |here, there| here && !there)
    }

    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Result<Self> {
        other.check_fits(&self.lattice)?;
        let inside = self.inside.iter().zip(&other.inside).map(|(&here, &there)| keeps(here, there)).collect();
        Ok(Self { lattice: self.lattice, inside })
    }

    pub(super) fn check_fits(&self, lattice: &Lattice) -> Result<()> {
        if self.lattice.size == lattice.size {
            return Ok(());
        }
        Err(Error::shape(format!(
            "the shape has {:?} sites, but the lattice has {:?}",
            self.lattice.size, lattice.size
        )))
    }

    /// The sites within `distance` of one of this shape's. It reaches through a periodic face.
    pub fn dilate(&self, distance: f64) -> Result<Self> {
        Self::from_mask(&self.lattice, self.near(true, distance)?)
    }

    /// The sites that are further than `distance` from any site outside this shape. What lies beyond the lattice counts as
    /// outside, but for a periodic face and for an axis with one site.
    pub fn erode(&self, distance: f64) -> Result<Self> {
        Self::from_mask(&self.lattice, self.near(false, distance)?.iter().map(|near| !near).collect())
    }

    /// The outer layer of this shape: what [`erode`](Self::erode) removes.
    ///
    /// However thin, it holds every site that touches the outside, even by a corner. So its sites are joined by their faces,
    /// and no hop passes through it.
    pub fn shell(&self, thickness: f64) -> Result<Self> {
        let to_corner = 3f64.sqrt() * self.lattice.spacing;
        self.difference(&self.erode(check_not_negative("the thickness", thickness)?.max(to_corner))?)
    }

    /// Whether each site is in the shape, with x changing fastest.
    pub fn mask(&self) -> &[bool] {
        &self.inside
    }

    /// Whether each site is within `distance` of one that is inside, or of one that is outside.
    ///
    /// Squared distances separate by axis, so three passes over lines find them, whatever the distance.
    fn near(&self, inside: bool, distance: f64) -> Result<Vec<bool>> {
        let reach = check_not_negative("the distance", distance)? / self.lattice.spacing;
        let seed = |is_inside: bool| if is_inside == inside { 0 } else { FAR };
        let mut squares: Vec<u32> = self.inside.iter().map(|&is_inside| seed(is_inside)).collect();
        let mut stride = 1;
        for (axis, side) in self.lattice.size.into_iter().enumerate().filter(|&(_, side)| side > 1) {
            squares.par_chunks_mut(stride * side).for_each(|lines| {
                for start in 0..stride {
                    let sites = lines[start..].iter().step_by(stride).copied();
                    let (nearest, first) = if self.lattice.is_periodic(axis) {
                        (lower_envelope(sites.clone().chain(sites.clone()).chain(sites), 2 * side), side)
                    } else {
                        (lower_envelope([seed(false)].into_iter().chain(sites).chain([seed(false)]), side + 1), 1)
                    };
                    for (old, &new) in lines[start..].iter_mut().step_by(stride).zip(&nearest[first..]) {
                        *old = new;
                    }
                }
            });
            stride *= side;
        }
        Ok(squares.iter().map(|&square| square < FAR && f64::from(square) <= reach * reach * SLACK).collect())
    }
}

/// For each i below `len`, the least of `heights[j] + (i − j)²` (Felzenszwalb and Huttenlocher, 2012).
fn lower_envelope(heights: impl Iterator<Item = u32>, len: usize) -> Vec<u32> {
    struct Parabola {
        apex: f64,
        height: f64,
        lowest_from: f64,
    }
    let mut hull: Vec<Parabola> = Vec::new();
    for (height, apex) in heights.zip(0..).filter(|&(height, _)| height < FAR) {
        let (height, apex) = (f64::from(height), f64::from(apex));
        let crossing = |last: &Parabola| ((height - last.height) / (apex - last.apex) + apex + last.apex) / 2.0;
        while hull.pop_if(|last| crossing(last) <= last.lowest_from).is_some() {}
        hull.push(Parabola { apex, height, lowest_from: hull.last().map_or(f64::NEG_INFINITY, crossing) });
    }
    let mut current = 0;
    let least = (0..len).map(move |at| {
        let at = at as f64;
        while hull.get(current + 1).is_some_and(|next| next.lowest_from <= at) {
            current += 1;
        }
        hull.get(current).map_or(FAR, |lowest| (lowest.height + (at - lowest.apex) * (at - lowest.apex)) as u32)
    });
    least.collect()
}
