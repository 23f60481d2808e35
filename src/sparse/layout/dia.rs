//! DIA: whole diagonals, with no index for each entry.

use super::{Bind, Layout, Request, Size};
use crate::gpu::{Kernel, Launch};
use crate::sparse::Format;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::{Array, Recorder, Result, View};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/dia", &rows::SMALL_BATCHES);
pub(in crate::sparse) static DIAGONALS: Kernel = Kernel::new("sparse/convert/diagonals");

/// Up to this many diagonals may be mostly padding, unless the matrix is large.
const FEW_DIAGONALS: u64 = 200;

pub(in crate::sparse) struct Dia {
    height: usize,
    /// Column minus row, as the bits of an `i32`.
    diagonals: Array<u32>,
}

impl Dia {
    pub(in crate::sparse) async fn new(rec: &mut Recorder<'_>, request: Request<'_>) -> Result<Self> {
        let (pattern, height) = (request.pattern, request.pattern.rows());
        let mut flags = pattern.gpu().zeros::<u32>(height + pattern.width)?;
        pattern.launch(rec, &DIAGONALS).write("flags", &mut flags).invocations(pattern.entries())?;
        let diagonals = rec.flagged(flags.view(), 1u32.wrapping_sub(height as u32)).await?;

        let count = diagonals.len() as u64;
        let allowance = if count <= FEW_DIAGONALS { 1 << 24 } else { 1 << 16 };
        let size = Size { format: Format::Dia, slots: count * height as u64, index_bytes: 0, allowance };
        request.check(size, || format!("the entries lie on {count} diagonals"))?;
        Ok(Self { height, diagonals })
    }
}

impl Bind for Dia {
    fn name(&self) -> &'static str {
        "dia"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.param("height", self.height as u32).read("diagonals", &self.diagonals)
    }
}

impl Layout for Dia {
    fn slots(&self) -> usize {
        self.diagonals.len().saturating_mul(self.height)
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        vec![self.diagonals.view()]
    }

    fn schedule(&self) -> Schedule<'_> {
        let longest = self.diagonals.len();
        Schedule::Rows(Rows {
            kernel: &PRODUCT,
            layout: self,
            teams: Teams::across_rows(longest, self.height),
            longest,
        })
    }

    fn pads_with_zeros(&self) -> bool {
        true
    }
}
