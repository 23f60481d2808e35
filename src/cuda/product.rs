//! C += A B for bit matrices, on one-bit tensor cores.

use super::Kernel;
use super::step::Operand;
use crate::gpu::Work;
use crate::{Gpu, Recorder, Result, View};

const STEP_BITS: u32 = 1024;
const LINE_BYTES: u64 = 128;
const TILE_COLUMNS: u32 = 256;

/// The most bytes of packed operands, unless one step takes more.
const MOST_PACKED: usize = 1 << 30;

/// `Product` in shaders/cuda/product.cuh.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Arguments {
    /// A, B, C, the weights, the spans and the packed A.
    addresses: [u64; 6],
    b_lines: u64,
    pitches: [u32; 3],
    sides: [u32; 3],
    padded_rows: u32,
    padded_columns: u32,
    light_limit: u32,
    b_reach: i32,
    is_boolean: u32,
    unused: u32,
}

/// A product whose light rows have been added already.
pub(crate) struct Job<'a> {
    /// A, B and C, each from its first word to its last, with the words from row to row. Each row starts on a pack.
    pub(crate) matrices: [(View<'a, u32>, usize); 3],
    /// The rows, the inner dimension and the columns.
    pub(crate) sides: [usize; 3],
    pub(crate) is_boolean: bool,
    /// B is zero where its row less its column is more than this.
    pub(crate) b_diagonal: Option<isize>,
    /// The results of a survey of A.
    pub(crate) weights: View<'a, u32>,
    pub(crate) spans: View<'a, u32>,
    pub(crate) light_limit: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Kernels {
    pub(super) pack_a: Kernel,
    pub(super) pack_b: Kernel,
    pub(super) multiply: Kernel,
}

impl Kernels {
    pub(crate) fn tile_rows(&self) -> usize {
        self.multiply.tile as usize
    }

    /// The longest inner dimension of a job. The watchdog's limit holds for CUDA's kernels too.
    pub(crate) fn longest(&self, gpu: &Gpu, rows: usize, columns: usize) -> usize {
        // Tensor cores take about as long for an entry's step as two operations do.
        let quick = gpu.fitting(Work::OPERATION * 2 * rows * columns);
        (MOST_PACKED / LINE_BYTES as usize / (rows + columns)).min(quick).max(1) * STEP_BITS as usize
    }

    pub(crate) fn record(self, rec: &mut Recorder<'_>, job: Job<'_>) -> Result<()> {
        let gpu = rec.gpu().clone();
        let cuda = gpu.required_cuda()?;
        let sides @ [rows, inner, columns] = job.sides.map(|side| side as u32);
        let (padded_rows, padded_columns) =
            (rows.next_multiple_of(self.multiply.tile), columns.next_multiple_of(TILE_COLUMNS));
        let arguments = Arguments {
            pitches: job.matrices.map(|(_, pitch)| pitch as u32),
            sides,
            padded_rows,
            padded_columns,
            light_limit: job.light_limit as u32,
            b_reach: job.b_diagonal.map_or(i32::MAX, |diagonal| diagonal as i32),
            is_boolean: job.is_boolean.into(),
            ..Default::default()
        };
        let steps = inner.div_ceil(STEP_BITS);
        let [a_bytes, b_bytes] =
            [padded_rows, padded_columns].map(|lines| u64::from(steps) * u64::from(lines) * LINE_BYTES);
        // Blocks stay until the tiles run out, and may come in pairs.
        let blocks = cuda.driver.multiprocessors().max(2) / 2 * 2;

        let [(a, _), (b, _), (c, _)] = job.matrices;
        let [a, b, weights, spans] = [a, b, job.weights, job.spans].map(Operand::read);
        cuda.record(rec, &[a, b, Operand::written(c), weights, spans], a_bytes + b_bytes, move |addresses| {
            let mut arguments = Arguments { b_lines: addresses[5] + a_bytes, ..arguments };
            arguments.addresses.copy_from_slice(addresses);
            vec![
                self.pack_a.launch(steps * (padded_rows / self.pack_a.tile), &arguments),
                self.pack_b.launch(steps * (padded_columns / self.pack_b.tile), &arguments),
                self.multiply.launch(blocks, &arguments),
            ]
        })
    }
}
