//! Finding the sites inside a mesh, on the device.
//!
//! A ray runs along each row of sites in x. Where it pierces a triangle, the next site gets +1 or −1, by the way that the triangle
//! faces. The running sum of those is the number of surfaces around each site. A row has one more place, for what lies past its
//! last site, so it adds up to 0 and one scan serves all rows.

use std::ops::Range;

use super::mesh::Corner;
use super::{Lattice, Mesh, Shape};
use crate::error::check_limit;
use crate::gpu::{Kernel, Sections, Work};
use crate::io::reserve;
use crate::primitives::{Scan, Sum};
use crate::{Array, Error, Gpu, Result};

pub(super) static PIERCE: Kernel = Kernel::new("lattice/pierce");

/// Each triangle is tried with every row that passes through its box.
const MOST_TRIALS: u64 = 1 << 34;
/// No triangle has more, since no lattice with shapes has more sites.
const TRIALS_AT_ONCE: u64 = 1 << 31;
const WORDS_AT_ONCE: usize = 1 << 24;
const TRIANGLE_WORDS: usize = 12;

impl Shape {
    /// The sites whose centres are inside a mesh. One that is exactly on the surface may fall either way, and does so alike on
    /// every adapter. It fails if only some of the mesh's solids are inside out.
    ///
    /// ```
    /// use lanework::lattice::{Lattice, Mesh, Shape};
    ///
    /// let [o, x, y, z] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    /// let tetrahedron = Mesh::new(&[[o, y, x], [o, x, z], [o, z, y], [x, y, z]])?.placed(1e-6, [0.0; 3])?;
    /// let lattice = Lattice::new([4, 4, 4], 250e-9)?;
    /// let shape = Shape::mesh(&lanework::Gpu::open()?, &lattice, &tetrahedron)?;
    /// assert_eq!(shape.mask().iter().filter(|&&inside| inside).count(), 10);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn mesh(gpu: &Gpu, lattice: &Lattice, mesh: &Mesh) -> Result<Self> {
        Self::check_size(lattice)?;
        let rays = Rays::new(gpu, lattice, mesh)?;
        let [width, height, depth] = lattice.size;
        let trials = mesh.triangles.iter().map(|triangle| area(&rays.through_box(triangle, 0..depth))).sum();
        check_limit("rows of sites through the boxes of a mesh's triangles", trials, MOST_TRIALS)?;

        let (mut inside, mut inverted) = (Vec::new(), 0);
        reserve(&mut inside, lattice.sites())?;
        for rows in Sections::new(height * depth).at_most((rays.words_at_once / (width + 1)).max(1)) {
            let surfaces = rays.count_surfaces(rows)?;
            let sites = surfaces.chunks(width + 1).flat_map(|row| &row[..width]);
            inverted += sites.clone().filter(|count| count.cast_signed() < 0).count();
            inside.extend(sites.map(|&count| count != 0));
        }
        // A fold in a surface turns a few sites inside out. A whole solid that is so would cancel any that it overlaps.
        let upright = inside.iter().filter(|&&inside| inside).count() - inverted;
        if upright.min(inverted) > upright.max(inverted) / 100 {
            return Err(Error::invalid(
                "some of the mesh's solids face outwards, and others inwards without being cavities; recalculate its normals",
            ));
        }
        Self::from_mask(lattice, inside)
    }
}

fn area([y, z]: &[Range<usize>; 2]) -> u64 {
    y.len() as u64 * z.len() as u64
}

struct Rays<'a> {
    mesh: &'a Mesh,
    /// Those of the sites along each axis, on the mesh's grid.
    centres: [Vec<u32>; 3],
    joined_centres: Array<u32>,
    words_at_once: usize,
}

/// Triangles as `shaders/lattice/pierce.wgsl` takes them.
#[derive(Default)]
struct Triangles {
    corners: Vec<[u32; 4]>,
    ends: Vec<u32>,
    trials: u64,
}

impl<'a> Rays<'a> {
    fn new(gpu: &Gpu, lattice: &Lattice, mesh: &'a Mesh) -> Result<Self> {
        let centre = |axis, site| mesh.on_grid(axis, (site as f64 + 0.5) * lattice.spacing);
        let centres = [0, 1, 2].map(|axis| Vec::from_iter((0..lattice.size[axis]).map(|site| centre(axis, site))));
        let words_at_once = WORDS_AT_ONCE.min(super::extent::most_words(gpu));
        Ok(Self { mesh, joined_centres: gpu.upload(&centres.concat())?, centres, words_at_once })
    }

    /// The y and z of the rows, among these planes, that pass through a triangle's box.
    fn through_box(&self, triangle: &[Corner; 3], planes: Range<usize>) -> [Range<usize>; 2] {
        let [y, z] = [1, 2].map(|axis| {
            let [a, b, c] = triangle.map(|corner| self.centres[axis].partition_point(|&centre| centre < corner[axis]));
            a.min(b).min(c)..a.max(b).max(c)
        });
        [y, z.start.max(planes.start)..z.end.min(planes.end)]
    }

    /// For each place of these rows, the surfaces around it. Those that face inwards count as −1.
    fn count_surfaces(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        let (gpu, [width, height, _]) = (self.joined_centres.gpu(), self.centres.each_ref().map(Vec::len));
        let (mut steps, mut listed) = (gpu.zeros(rows.len() * (width + 1))?, Triangles::default());
        for triangle in &self.mesh.triangles {
            let ranges = self.through_box(triangle, rows.start / height..rows.end.div_ceil(height));
            let (trials, [y, z]) = (area(&ranges), ranges);
            if trials == 0 {
                continue;
            }
            if listed.trials + trials > TRIALS_AT_ONCE || TRIANGLE_WORDS * (listed.ends.len() + 1) > self.words_at_once
            {
                self.pierce(std::mem::take(&mut listed), &rows, &mut steps)?;
            }
            let corners = triangle.iter().zip([y.start, z.start, y.len()]);
            listed.corners.extend(corners.map(|(&[x, y, z], fourth)| [x, y, z, fourth as u32]));
            listed.trials += trials;
            listed.ends.push(listed.trials as u32);
        }
        self.pierce(listed, &rows, &mut steps)?;
        let mut rec = gpu.record();
        Scan::inclusive(Sum).record_in_place(&mut rec, &mut steps)?;
        rec.submit()?;
        steps.to_vec()
    }

    fn pierce(&self, listed: Triangles, rows: &Range<usize>, steps: &mut Array<u32>) -> Result<()> {
        if listed.trials == 0 {
            return Ok(());
        }
        let (gpu, trials) = (self.joined_centres.gpu(), listed.trials as usize);
        let (corners, ends, mut rec) = (gpu.upload(&listed.corners)?, gpu.upload(&listed.ends)?, gpu.record());
        rec.launch(PIERCE.plain())
            .param("size_x", self.centres[0].len() as u32)
            .param("size_y", self.centres[1].len() as u32)
            .param("first_row", rows.start as u32)
            .param("rows", rows.len() as u32)
            .read("corners", &corners)
            .read("ends", &ends)
            .read("centres", &self.joined_centres)
            .write("steps", steps)
            .work(Work::OPERATION * 2000 * trials)
            .invocations(trials)?;
        rec.wait()
    }
}
