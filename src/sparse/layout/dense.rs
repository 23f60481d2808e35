//! Dense storage, column by column, in blocks of whole columns that each fit a binding.

use super::{Bind, Layout, Request, Size};
use crate::gpu::{Kernel, Launch};
use crate::sparse::Format;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::{Result, View};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/dense", &rows::SMALL_BATCHES);

pub(in crate::sparse) struct ColumnBlock {
    height: usize,
    first_column: usize,
    width: usize,
}

/// Cuts a matrix into one block of columns or more. Each fits a binding with values of `element_bytes`.
pub(in crate::sparse) fn column_blocks(request: Request<'_>, element_bytes: usize) -> Result<Vec<ColumnBlock>> {
    let (height, columns) = (request.pattern.rows(), request.pattern.width);
    let size =
        Size { format: Format::Dense, slots: height as u64 * columns as u64, index_bytes: 0, allowance: 1 << 28 };
    request.check(size, || format!("the matrix is {height} x {columns}"))?;
    let binding = request.pattern.gpu().capabilities().binding_bytes as usize / 16 * 16;
    let width = (binding / element_bytes / height.max(1)).max(1);
    let block = |first_column: usize| ColumnBlock { height, first_column, width: width.min(columns - first_column) };
    Ok((0..columns.max(1)).step_by(width).map(block).collect())
}

impl Bind for ColumnBlock {
    fn name(&self) -> &'static str {
        "dense"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        let launch = launch.param("height", self.height as u32).param("width", self.width as u32);
        launch.param("first_column", self.first_column as u32)
    }
}

impl Layout for ColumnBlock {
    fn slots(&self) -> usize {
        self.height * self.width
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        Vec::new()
    }

    fn schedule(&self) -> Schedule<'_> {
        let teams = Teams::across_rows(self.width, self.height);
        Schedule::Rows(Rows { kernel: &PRODUCT, layout: self, teams, longest: self.width })
    }

    fn pads_with_zeros(&self) -> bool {
        true
    }
}
