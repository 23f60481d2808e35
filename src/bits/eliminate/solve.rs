//! Linear systems and inverses over GF(2).

use super::sweep::{Goal, Swept};
use super::{Elimination, Triangle};
use crate::bits::BitMatrix;
use crate::bits::arrange::select_rows;
use crate::bits::block::{PACK_BITS, Source};
use crate::bits::place::{Operation, Placement};
use crate::{Error, Recorder, Result};

/// [A | B] in reduced form. B's part starts on a pack.
struct Augmented {
    work: BitMatrix,
    unknowns: usize,
    swept: Swept,
}

impl Augmented {
    fn right_side(&self) -> Source<'_> {
        self.work.source().columns(self.unknowns.next_multiple_of(PACK_BITS)..self.work.columns())
    }

    /// The solution whose free unknowns are zero.
    fn solution(&self, rec: &mut Recorder<'_>) -> Result<BitMatrix> {
        let mut x = BitMatrix::zeros(rec.gpu(), self.unknowns, self.right_side().area.columns)?;
        let rows = rec.gpu().upload(&self.swept.row_of_each_column(self.unknowns))?;
        select_rows(rec, self.right_side(), rows.view(), x.target())?;
        rec.wait()?;
        Ok(x)
    }
}

impl Elimination<'_> {
    /// An X with A X = B. Where there are many, it is the one that is zero in the rows that are not pivots of A.
    /// Where there is none, the error is [`Error::Inconsistent`].
    pub fn solve(&mut self, a: &BitMatrix, b: &BitMatrix) -> Result<BitMatrix> {
        check_sides("rows", a.rows(), b.rows())?;
        self.solve_columns(&mut a.gpu().record(), a, b, "column")
    }

    /// An X with X A = B, so that each row of B is a sum of rows of A. See [`Elimination::solve`].
    pub fn solve_xa(&mut self, a: &BitMatrix, b: &BitMatrix) -> Result<BitMatrix> {
        check_sides("columns", a.columns(), b.columns())?;
        transposed(a, b, |rec, a, b| self.solve_columns(rec, a, b, "row"))
    }

    /// The X with T X = B, where T is a triangle of the square matrix A. The rest of A is not read.
    /// A zero on the diagonal is [`Error::Singular`].
    pub fn solve_triangular(&mut self, a: &BitMatrix, triangle: Triangle, b: &BitMatrix) -> Result<BitMatrix> {
        check_sides("rows", a.side("a triangular solve")?, b.rows())?;
        self.solve_by_substitution(&mut a.gpu().record(), a, triangle, b)
    }

    /// The X with X T = B. See [`Elimination::solve_triangular`].
    pub fn solve_triangular_xa(&mut self, a: &BitMatrix, triangle: Triangle, b: &BitMatrix) -> Result<BitMatrix> {
        check_sides("columns", a.side("a triangular solve")?, b.columns())?;
        let turned = if triangle == Triangle::Upper { Triangle::Lower } else { Triangle::Upper };
        transposed(a, b, |rec, a, b| self.solve_by_substitution(rec, a, turned, b))
    }

    /// The inverse of a square matrix. If it has none, the error is [`Error::Singular`].
    pub fn inverse(&mut self, a: &BitMatrix) -> Result<BitMatrix> {
        let (size, mut rec) = (a.side("an inverse")?, a.gpu().record());
        let identity = BitMatrix::identity(&mut rec, size)?;
        let reduced = self.reduce_beside(&mut rec, a, &identity)?;
        match reduced.swept.pivots.len() {
            rank if rank == size => reduced.solution(&mut rec),
            rank => Err(Error::Singular {
                message: format!("this {size} x {size} matrix has no inverse over GF(2), since its rank is {rank}"),
            }),
        }
    }

    fn reduce_beside(&mut self, rec: &mut Recorder<'_>, a: &BitMatrix, b: &BitMatrix) -> Result<Augmented> {
        let (unknowns, start) = (a.columns(), a.columns().next_multiple_of(PACK_BITS));
        let mut work = BitMatrix::zeros(rec.gpu(), a.rows(), start.saturating_add(b.columns()))?;
        work.set_submatrix(rec, 0, 0, a)?;
        work.set_submatrix(rec, 0, start, b)?;
        let swept = self.sweep(rec, &mut work, unknowns, Goal::Reduced)?;
        Ok(Augmented { work, unknowns, swept })
    }

    /// `line` is what the caller knows a column of B as.
    fn solve_columns(&mut self, rec: &mut Recorder<'_>, a: &BitMatrix, b: &BitMatrix, line: &str) -> Result<BitMatrix> {
        let reduced = self.reduce_beside(rec, a, b)?;
        match reduced.swept.state.first_open_column(rec, reduced.right_side())? {
            None => reduced.solution(rec),
            Some(index) => Err(Error::Inconsistent {
                message: format!(
                    "the system is inconsistent: {line} {index} of B (counting from 0) is not a sum of {line}s of A"
                ),
            }),
        }
    }

    fn solve_by_substitution(
        &mut self,
        rec: &mut Recorder<'_>,
        a: &BitMatrix,
        triangle: Triangle,
        b: &BitMatrix,
    ) -> Result<BitMatrix> {
        let mut matrix = a.triangle(rec, triangle)?;
        let flip_diagonal = Placement::new(Operation::Xor).on_diagonal();
        flip_diagonal.ones(rec, matrix.target())?;
        rec.flush()?;
        if let Some(row) = matrix.first_diagonal_one()? {
            let message = format!("the triangle is singular: its diagonal is zero in row {row} (counting from 0)");
            return Err(Error::Singular { message });
        }
        flip_diagonal.ones(rec, matrix.target())?;
        let mut x = b.copy(rec)?;
        self.substitute(rec, &matrix, triangle, &mut x)?;
        rec.wait()?;
        Ok(x)
    }
}

fn check_sides(what: &str, of_a: usize, of_b: usize) -> Result<()> {
    if of_a == of_b {
        return Ok(());
    }
    Err(Error::shape(format!("A has {of_a} {what} and B has {of_b}, but this system needs the same number")))
}

/// Solves X A = B as Aᵀ Xᵀ = Bᵀ.
fn transposed(
    a: &BitMatrix,
    b: &BitMatrix,
    solve: impl FnOnce(&mut Recorder<'_>, &BitMatrix, &BitMatrix) -> Result<BitMatrix>,
) -> Result<BitMatrix> {
    let mut rec = a.gpu().record();
    let (a, b) = (a.transpose(&mut rec)?, b.transpose(&mut rec)?);
    let x = solve(&mut rec, &a, &b)?.transpose(&mut rec)?;
    rec.wait()?;
    Ok(x)
}
