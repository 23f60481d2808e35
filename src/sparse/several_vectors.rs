//! Products with a block of vectors.

use super::product::Operands;
use super::{Csr, Matrix, Value};
use crate::error::check_length;
use crate::gpu::{Kernel, Work};
use crate::scalar::VALUES;
use crate::{Recorder, Result};

pub(super) static BLOCK: Kernel = Kernel::new("sparse/product/block").types(&[VALUES]);

/// The vectors that one launch of [`BLOCK`] takes.
const AT_ONCE: usize = 4;

/// Checks a block's shape, and calls `multiply` with up to `step` of its vectors at a time, and their number.
fn in_steps<T: Value>(
    (rows, columns): (usize, usize),
    vectors: usize,
    Operands { alpha, x, beta, mut y }: Operands<'_, T>,
    step: usize,
    mut multiply: impl FnMut(Operands<'_, T>, usize) -> Result<()>,
) -> Result<()> {
    check_length("the block of vectors X", x.len(), vectors.saturating_mul(columns))?;
    check_length("the block of vectors Y", y.len(), vectors.saturating_mul(rows))?;
    (0..if rows == 0 { 0 } else { vectors }).step_by(step).try_for_each(|first| {
        let end = vectors.min(first + step);
        let (x, y) = (x.slice(first * columns..end * columns)?, y.slice_mut(first * rows..end * rows)?);
        multiply(Operands { alpha, x, beta, y }, end - first)
    })
}

impl<T: Value> Csr<T> {
    pub(super) fn multiply_block(&self, rec: &mut Recorder<'_>, vectors: usize, block: Operands<'_, T>) -> Result<()> {
        let shape = (self.rows(), self.columns());
        let teams = self.pattern.even_rows().filter(|_| !self.pattern.is_split(size_of::<T>())).map(|rows| rows.teams);
        in_steps(shape, vectors, block, teams.map_or(1, |_| AT_ONCE), |some, count| match teams {
            Some(teams) if count > 1 => {
                let launch = some.bind(teams.bind(self.pattern.bind(rec.launch(BLOCK.of::<T>()), "a")));
                launch
                    .param("vectors", count as u32)
                    .read("values", &self.values)
                    .work(Work::JUMP * self.entries())
                    .workgroups(teams.groups(self.rows()))
            }
            _ => self.multiply_add(rec, some.alpha, some.x, some.beta, some.y),
        })
    }
}

impl<T: Value> Matrix<T> {
    pub(super) fn multiply_block(&self, rec: &mut Recorder<'_>, vectors: usize, block: Operands<'_, T>) -> Result<()> {
        let shape = (self.rows(), self.columns());
        in_steps(shape, vectors, block, 1, |one, _| self.multiply_add(rec, one.alpha, one.x, one.beta, one.y))
    }
}
