//! The launches of a tridiagonal solve.
//!
//! A system that fits one tile takes one launch, which moves each array once. A longer one is reduced tile by tile
//! to a shorter chain of links, which is solved in the same way, and a second pass then solves each tile between its ends.
//! That moves as much memory as nine arrays hold, in place of five.
//!
//! A tile has 1,024 real rows. That falls to 512 for `Complex<f32>`, to 256 for `Complex<f64>` or software `f64`, and
//! to 128 for both. Interleaved systems share a workgroup 16 at a time, or 8 in `Complex<f64>`, and their tiles are
//! shorter by that factor.

use super::Tridiagonal;
use super::batch::{Batch, Class};
use crate::gpu::shader::Target;
use crate::gpu::{Kernel, Launch, Sections, Tunable};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut, WgslType};

/// A power of two. Each lane has eleven elements of workgroup memory.
static LANES: Tunable = Tunable::new("TRIDIAGONAL_LANES", 128, 128).fitted(for_element);

/// The rows that a lane holds: 2, 4, 8 or 16. Each is unrolled, which costs far more code in software `f64`.
static RUN: Tunable = Tunable::new("TRIDIAGONAL_ROWS", 8, 8).fitted(|rows, element, target| match element.part {
    part if part.map_or(element.bytes, |part| part.bytes) == 8 && !target.f64 => 2,
    Some(_) => 4,
    None => rows,
});

/// The fewest interleaved systems that a workgroup takes side by side, so that it uses whole lines of the cache.
static SIDE_BY_SIDE: Tunable = Tunable::new("TRIDIAGONAL_SIDE_BY_SIDE", 16, 16).fitted(for_element);

/// Half as many of the largest elements.
fn for_element(count: u32, element: WgslType, _: &Target) -> u32 {
    if element.bytes > 8 { count / 2 } else { count }
}

static DETERMINANT_ITEMS: Tunable = Tunable::new("DETERMINANT_ITEMS", 64, 64);

const FLAGS: [&str; 2] = ["false", "true"];

pub(crate) static ROWS: Kernel = Kernel::new("banded/tridiagonal/rows")
    .types(&[SCALARS])
    .choices(&[("pivoting", &FLAGS), ("reducing", &FLAGS)])
    .tuning(&[&RUN])
    .workgroup(&LANES);
pub(crate) static LINKS: Kernel = Kernel::new("banded/tridiagonal/links").types(&[SCALARS]).workgroup(&LANES);
pub(crate) static DETERMINANT: Kernel =
    Kernel::new("banded/tridiagonal/determinant").types(&[SCALARS]).tuning(&[&DETERMINANT_ITEMS]);

/// The elements of a link, of the pairs at a tile's ends, and of a share of the determinant.
const LINK_CELLS: usize = 11;
const END_CELLS: usize = 4;
const PRODUCT_CELLS: usize = 6;

/// What a level's tiles are made of.
#[derive(Clone, Copy)]
enum Items<'a, T> {
    /// The rows, with this right-hand side.
    Rows(View<'a, T>),
    /// The links of the level below: this many for each system, and each for 2^`bits` rows.
    Links { links: View<'a, T>, count: usize, bits: u32 },
}

struct Passes<'a, T: Scalar> {
    matrix: &'a Tridiagonal<'a, T>,
    class: Class<'a>,
    status: &'a mut Array<u32>,
}

pub(super) fn record<T: Scalar>(
    rec: &mut Recorder<'_>,
    matrix: &Tridiagonal<'_, T>,
    batch: &Batch,
    b: View<'_, T>,
    mut x: ViewMut<'_, T>,
    status: &mut Array<u32>,
) -> Result<()> {
    for class in batch.classes()? {
        let stride = if class.row_stride == 1 { class.system_stride } else { 0 };
        let mut sections = Sections::new(class.count).of(b, stride).of(&x, stride);
        if !matrix.one_matrix {
            sections = sections.of(matrix.lower, stride).of(matrix.diagonal, stride).of(matrix.upper, stride);
        }
        if !sections.are_several() {
            Passes { matrix, class, status }.run(rec, b, x.view_mut())?;
            continue;
        }
        for systems in sections {
            let elements = systems.start * stride..(systems.end - 1) * stride + class.longest;
            let class = Class { first: systems.start, count: systems.len(), ..class };
            let mut views = [matrix.lower, matrix.diagonal, matrix.upper, b];
            for view in &mut views[if matrix.one_matrix { 3 } else { 0 }..] {
                *view = view.slice(elements.clone())?;
            }
            solve_section(rec, Passes { matrix, class, status }, views, x.slice_mut(elements)?)?;
        }
    }
    Ok(())
}

/// Solves with these diagonals and right-hand sides. A system that crosses into another segment goes through scratch,
/// since its five arrays would take more bindings than WebGPU promises.
fn solve_section<T: Scalar>(
    rec: &mut Recorder<'_>,
    passes: Passes<'_, T>,
    views: [View<'_, T>; 4],
    x: ViewMut<'_, T>,
) -> Result<()> {
    let mut copies = Vec::new();
    for view in views {
        let mut copy = (view.segment_count() > 1).then(|| rec.scratch(view.len())).transpose()?;
        if let Some(copy) = &mut copy {
            rec.copy(view, copy)?;
        }
        copies.push(copy);
    }
    let [lower, diagonal, upper, b] = std::array::from_fn(|at| copies[at].as_ref().map_or(views[at], Array::view));
    let matrix = &Tridiagonal { lower, diagonal, upper, ..*passes.matrix };
    let mut passes = Passes { matrix, class: passes.class, status: passes.status };
    if x.view().segment_count() == 1 {
        return passes.run(rec, b, x);
    }
    let mut whole = rec.scratch(x.len())?;
    passes.run(rec, b, whole.view_mut())?;
    rec.copy(&whole, x)
}

impl<T: Scalar> Passes<'_, T> {
    fn run(&mut self, rec: &mut Recorder<'_>, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<()> {
        self.solve(rec, Items::Rows(b), x)?;
        if self.matrix.pivoting { self.check_determinants(rec) } else { Ok(()) }
    }

    /// Finds x, or the pairs at the ends of each link.
    fn solve(&mut self, rec: &mut Recorder<'_>, items: Items<'_, T>, output: ViewMut<'_, T>) -> Result<()> {
        let (gpu, class) = (rec.gpu(), self.class);
        let lanes = gpu.tuned_for::<T>(&LANES);
        let side_by_side = if class.row_stride == 1 {
            1
        } else {
            gpu.tuned_for::<T>(&SIDE_BY_SIDE).min(class.count.next_power_of_two())
        };
        let (count, item_bits, run, largest_team) = match items {
            Items::Rows(_) => (class.longest, 0, gpu.tuned_for::<T>(&RUN), lanes / side_by_side),
            Items::Links { count, bits, .. } => (count, bits, 1, lanes),
        };
        let team = count.div_ceil(run).next_power_of_two().min(largest_team);
        let tiles = count.div_ceil(team * run);
        let pass =
            |this: &mut Self, rec: &mut Recorder<'_>, reducing, ends: Option<View<'_, T>>, output: ViewMut<'_, T>| {
                let launch = match items {
                    Items::Rows(b) => {
                        let variant = ROWS
                            .of::<T>()
                            .with("pivoting", FLAGS[usize::from(this.matrix.pivoting)])
                            .with("reducing", FLAGS[usize::from(reducing)]);
                        this.bind_diagonals(rec.launch(variant)).read("b", b)
                    }
                    Items::Links { links, count, .. } => this
                        .bind_systems(rec.launch(LINKS.of::<T>()))
                        .param("link_stride", count as u32)
                        .flag("reducing", reducing)
                        .read("links", links),
                };
                launch
                    .param("team_bits", team.ilog2())
                    .param("tiles", tiles as u32)
                    .param("item_bits", item_bits)
                    .read_some("ends", ends)
                    .write("output", output)
                    .invocations(class.count * tiles * team)
            };
        if tiles == 1 {
            return pass(self, rec, false, None, output);
        }
        let mut links = rec.scratch(class.count * tiles * LINK_CELLS)?;
        let mut ends = rec.scratch(class.count * tiles * END_CELLS)?;
        pass(self, rec, true, None, links.view_mut())?;
        let above = Items::Links { links: links.view(), count: tiles, bits: item_bits + (team * run).ilog2() };
        self.solve(rec, above, ends.view_mut())?;
        pass(self, rec, false, Some(ends.view()), output)
    }

    /// Reports the systems that had a tiny pivot and whose determinant is exactly zero.
    fn check_determinants(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        let (systems, run) = (self.class.count, rec.gpu().tuned(&DETERMINANT_ITEMS));
        let (mut items, mut item_bits, mut earlier) = (self.class.longest, 0, None::<Array<[u32; 4]>>);
        loop {
            let runs = items.div_ceil(run);
            let mut products = (runs > 1).then(|| rec.scratch(systems * runs * PRODUCT_CELLS)).transpose()?;
            self.bind_diagonals(rec.launch(DETERMINANT.of::<T>()))
                .param("runs", runs as u32)
                .param("earlier_runs", items as u32)
                .param("item_bits", item_bits)
                .read_some("earlier", earlier.as_ref().map(Array::view))
                .write_some("products", products.as_mut().map(Array::view_mut))
                .invocations(systems * runs)?;
            if runs == 1 {
                return Ok(());
            }
            (items, item_bits, earlier) = (runs, item_bits + run.ilog2(), products);
        }
    }

    /// Gives the arguments of `system.wgsl`.
    fn bind_systems<'l, 'e>(&'l mut self, launch: Launch<'l, 'e>) -> Launch<'l, 'e> {
        let Class { first, count, longest, system_stride, table, .. } = self.class;
        launch
            .param("first_system", first as u32)
            .param("count", count as u32)
            .param("len", longest as u32)
            .param("system_stride", system_stride as u32)
            .read_some("table", table)
            .write("status", &mut *self.status)
    }

    /// Gives the arguments of `diagonals.wgsl`.
    fn bind_diagonals<'l, 'e>(&'l mut self, launch: Launch<'l, 'e>) -> Launch<'l, 'e> {
        let (&Tridiagonal { lower, diagonal, upper, one_matrix, periodic, transposed, .. }, class) =
            (self.matrix, self.class);
        self.bind_systems(launch)
            .param("row_stride", class.row_stride as u32)
            .flag("periodic", periodic)
            .flag("transposed", transposed)
            .flag("one_matrix", one_matrix)
            .read("lower", if transposed { upper } else { lower })
            .read("diagonal", diagonal)
            .read("upper", if transposed { lower } else { upper })
    }
}
