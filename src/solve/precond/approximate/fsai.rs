//! The factorised sparse approximate inverse (Kolotilina and Yeremin, 1993).

use std::sync::Arc;

use super::{InverseOptions, solve_rows};
use crate::solve::Preconditioner;
use crate::solve::precond::{first_bad_pivot, inverse_roots, square_operator};
use crate::sparse::{Csr, Origin, Pattern, Region};
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// Gᴴ G for a sparse lower triangle G that approximates the inverse of a positive definite matrix's Cholesky factor.
///
/// It exists for every such matrix, and is definite too.
///
/// ```
/// use lanework::{Operator, io::Triplets, solve::Fsai, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 1], [1, 2]], whose full pattern makes the inverse exact
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[2.0f32, 1.0, 1.0, 2.0])?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[3.0, 3.0])?, gpu.zeros(2)?, gpu.record());
/// Fsai::new(&a)?.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert!(x.to_vec()?.iter().all(|x| (x - 1.0).abs() < 1e-5));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Fsai<T: Scalar> {
    origin: Origin,
    /// G and Gᴴ.
    factors: [Csr<T>; 2],
}

impl<T: Scalar> Fsai<T> {
    /// Builds G on the pattern of the lower triangle, and waits for that.
    /// A row that shows the matrix not to be positive definite is [`Error::NotPositiveDefinite`].
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, InverseOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: InverseOptions) -> Result<Self> {
        matrix.pattern.check_square("FSAI")?;
        options.check()?;
        let rec = &mut matrix.gpu().record();
        let (mut scales, mut scaled) = (matrix.own_diagonal(rec)?, matrix.holding(rec.copied(matrix.values())?));
        inverse_roots(rec, &mut scales, None)?;
        scaled.scale_rows(rec, &scales)?;
        scaled.scale_columns(rec, &scales)?;
        let lower = options.power_of(rec, scaled)?.region(Region::Lower)?.largest(rec, options.longest_row, true)?;
        Ok(Self { origin: Origin::of(&matrix.pattern), factors: factors(matrix, &lower.pattern)? })
    }

    fn size(&self) -> usize {
        self.factors[0].rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let mut between = rec.scratch(x.len())?;
        self.factors[0].apply(rec, x, between.view_mut())?;
        self.factors[1].apply(rec, between.view(), y)
    }
}

fn factors<T: Scalar>(matrix: &Csr<T>, pattern: &Arc<Pattern>) -> Result<[Csr<T>; 2]> {
    matrix.check_finite()?;
    let (identity, mut rec) = (Csr::identity(matrix.gpu(), matrix.rows())?, matrix.gpu().record());
    let mut factor = solve_rows(&mut rec, pattern, (matrix, &identity), |row| Error::NotPositiveDefinite { row })?;
    if let Some(row) = first_bad_pivot(&mut rec, &factor, true)? {
        return Err(Error::NotPositiveDefinite { row });
    }
    let mut scales = factor.own_diagonal(&mut rec)?;
    inverse_roots(&mut rec, &mut scales, None)?;
    factor.scale_rows(&mut rec, &scales)?;
    rec.submit()?;
    factor.adjoint().map(|adjoint| [factor, adjoint])
}

impl<T: Scalar> Preconditioner<T> for Fsai<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.factors = factors(matrix, &self.factors[0].pattern)?;
        Ok(())
    }
}

square_operator!(Fsai);
