//! Gauss–Seidel, its symmetric form, SOR and SSOR.

use super::rearrangement::Rearrangement;
use super::row_order::RowOrder;
use super::triangles::Triangles;
use super::{Preconditioner, TriangularSolve, square_operator};
use crate::sparse::{Csr, Origin, Region, Triangle};
use crate::{Error, Recorder, Result, Scalar, View, ViewMut};

/// The way that Gauss–Seidel goes through the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sweep {
    /// From the first to the last.
    Forward,
    /// From the last to the first.
    Backward,
    /// Forward and then backward, which keeps a symmetric matrix's symmetry.
    Symmetric,
}

/// The options of [`GaussSeidel::with`].
#[derive(Clone, Debug)]
#[must_use]
pub struct GaussSeidelOptions {
    sweep: Sweep,
    relaxation: f64,
    solve: TriangularSolve,
}

impl Default for GaussSeidelOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl GaussSeidelOptions {
    /// Symmetric sweeps over colours, with no over-relaxation.
    pub fn new() -> Self {
        Self { sweep: Sweep::Symmetric, relaxation: 1.0, solve: TriangularSolve::Colours }
    }

    /// Sets the way through the rows.
    pub fn sweep(self, sweep: Sweep) -> Self {
        Self { sweep, ..self }
    }

    /// Sets ω, between 0 and 2, for SOR or SSOR.
    pub fn relaxation(self, relaxation: f64) -> Self {
        Self { relaxation, ..self }
    }

    /// Sets how the triangles are solved with.
    pub fn triangular_solve(self, solve: TriangularSolve) -> Self {
        Self { solve, ..self }
    }

    /// The ordered matrix, scaled so that its triangles are the preconditioner's factors.
    fn factors<T: Scalar>(&self, ordered: &Rearrangement, matrix: &Csr<T>) -> Result<Csr<T>> {
        let mut rec = matrix.gpu().record();
        let mut factors = ordered.of(&mut rec, matrix)?;
        factors.scale(&mut rec, Region::Diagonal, T::from_parts(1.0 / self.relaxation, 0.0))?;
        if self.sweep == Sweep::Symmetric {
            factors.scale(&mut rec, Region::All, T::from_parts(1.0 / (2.0 - self.relaxation), 0.0))?;
        }
        rec.submit()?;
        Ok(factors)
    }
}

/// One sweep of Gauss–Seidel from zero.
///
/// ```
/// use lanework::solve::{GaussSeidel, GaussSeidelOptions, Sweep, TriangularSolve};
/// use lanework::{Operator, io::Triplets, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 1], [1, 2]], of which a forward sweep solves the lower triangle
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[2.0f32, 1.0, 1.0, 2.0])?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[3.0, 3.0])?, gpu.zeros(2)?, gpu.record());
/// let options = GaussSeidelOptions::new().sweep(Sweep::Forward).triangular_solve(TriangularSolve::Levels);
/// GaussSeidel::with(&a, options)?.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert_eq!(x.to_vec()?, [1.5, 0.75]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct GaussSeidel<T: Scalar> {
    origin: Origin,
    options: GaussSeidelOptions,
    order: RowOrder,
    ordered: Rearrangement,
    triangles: Triangles<T>,
}

impl<T: Scalar> GaussSeidel<T> {
    /// Builds symmetric multicoloured sweeps, and waits for that.
    /// A zero or missing diagonal entry is [`Error::ZeroDiagonal`].
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, GaussSeidelOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: GaussSeidelOptions) -> Result<Self> {
        matrix.pattern.check_square("Gauss-Seidel")?;
        let GaussSeidelOptions { sweep, relaxation, solve } = options;
        if !(relaxation > 0.0 && relaxation < 2.0) {
            return Err(Error::invalid(format!("the relaxation is {relaxation}, but must be between 0 and 2")));
        }
        let order = RowOrder::new(matrix, solve, 1)?;
        let ordered = Rearrangement::new(&matrix.pattern, |entries| order.permute(entries))?;
        let only = match sweep {
            Sweep::Forward => Some(Triangle::Lower),
            Sweep::Backward => Some(Triangle::Upper),
            Sweep::Symmetric => None,
        };
        let triangles = Triangles::new(options.factors(&ordered, matrix)?, only, solve);
        let triangles = triangles.map_err(|error| order.restore(error))?;
        Ok(Self { origin: Origin::of(&matrix.pattern), options, order, ordered, triangles })
    }

    fn size(&self) -> usize {
        self.triangles.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.order.solve(rec, &self.triangles, x, y)
    }
}

impl<T: Scalar> Preconditioner<T> for GaussSeidel<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        let renewed = self.triangles.renewed(self.options.factors(&self.ordered, matrix)?);
        renewed.map(|triangles| self.triangles = triangles).map_err(|error| self.order.restore(error))
    }
}

square_operator!(GaussSeidel);
