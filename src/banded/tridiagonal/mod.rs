//! Tridiagonal systems: one of any length, or a batch.
//!
//! The method is Gaussian elimination with partial pivoting on the whole matrix, with its columns in another order.
//! Each invocation eliminates the unknowns that only its own run of rows holds, which leaves two rows. Neighbouring
//! runs merge in the same way, up a binary tree. So it makes no difference if a run's own block is singular, as in
//! tridiag(1, 0, 1).
//!
//! # Singular systems
//!
//! A system is [`Error::Singular`] if a column has no pivot but zero or a subnormal number. Rounding usually hides the
//! zero pivot of a singular matrix, such as the Laplacian of an insulated rod or a ring. So with pivoting, a system
//! that had a tiny pivot also gets its determinant computed without rounding, modulo the prime 2⁶¹ − 1. That takes one
//! more pass over its diagonals. A pivot is tiny if it is below the largest entry of its m rows times min(m ε^¾, 16
//! √ε). A matrix that is only nearly singular is solved, as LAPACK solves it.
//!
//! # Memory
//!
//! A system of up to 1,024 real rows is solved in one pass. A longer one is cut into tiles of that size, is read twice,
//! and takes 15 numbers of scratch for each tile. Pivoting adds 1.5 bytes for each row and 4 for each system.
//!
//! A contiguous or strided batch may be longer than a binding. In one longer system, or in an interleaved or mixed
//! batch, each of the five arrays takes a binding for each of its segments. That is slower, and is [`Error::Limit`]
//! past the adapter's bindings, of which the baseline tier has none to spare.

mod batch;
mod passes;
mod status;

pub use batch::Batch;
pub(super) use passes::{DETERMINANT, LINKS, ROWS};

use crate::error::check_length;
use crate::gpu::check_can_block;
use crate::{Error, Receipt, Recorder, Result, Scalar, View, ViewMut};

/// Tridiagonal systems whose diagonals are on the device.
///
/// Row `i` of a system is `lower[i] · x[i − 1] + diagonal[i] · x[i] + upper[i] · x[i + 1] = b[i]`. Its first `lower`
/// and its last `upper` are ignored unless it is [periodic](Self::periodic). No factors are kept, since eliminating
/// again is faster than reading them.
///
/// ```
/// use lanework::banded::tridiagonal::Tridiagonal;
///
/// let gpu = lanework::Gpu::open()?;
/// let (ones, zeros) = (gpu.upload(&[1.0f32; 4])?, gpu.zeros(4)?);
/// let (b, mut x) = (gpu.upload(&[2.0, 4.0, 6.0, 3.0])?, gpu.zeros(4)?);
/// Tridiagonal::new(&ones, &zeros, &ones).solve(&b, &mut x)?;
/// assert_eq!(x.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Tridiagonal<'a, T: Scalar> {
    lower: View<'a, T>,
    diagonal: View<'a, T>,
    upper: View<'a, T>,
    batch: Option<&'a Batch>,
    one_matrix: bool,
    periodic: bool,
    transposed: bool,
    pivoting: bool,
}

impl<'a, T: Scalar> Tridiagonal<'a, T> {
    /// One system, solved with partial pivoting. The three diagonals have the same length.
    pub fn new(lower: impl Into<View<'a, T>>, diagonal: impl Into<View<'a, T>>, upper: impl Into<View<'a, T>>) -> Self {
        Self {
            lower: lower.into(),
            diagonal: diagonal.into(),
            upper: upper.into(),
            batch: None,
            one_matrix: false,
            periodic: false,
            transposed: false,
            pivoting: true,
        }
    }

    /// Makes the diagonals, b and x hold many systems, all laid out as `batch` says.
    pub fn batch(self, batch: &'a Batch) -> Self {
        Self { batch: Some(batch), one_matrix: false, ..self }
    }

    /// Makes b and x hold many vectors for the one matrix, laid out as `batch` says. This replaces [`batch`](Self::batch).
    pub fn right_hand_sides(self, batch: &'a Batch) -> Self {
        Self { batch: Some(batch), one_matrix: true, ..self }
    }

    /// Joins each system's ends: its first `lower` multiplies its last unknown, and its last `upper` its first.
    pub fn periodic(self, periodic: bool) -> Self {
        Self { periodic, ..self }
    }

    /// Solves with the transpose, which is not conjugated.
    pub fn transposed(self, transposed: bool) -> Self {
        Self { transposed, ..self }
    }

    /// Whether rows are exchanged, as they are by default. Doing without is faster, and is safe for a matrix that is
    /// diagonally dominant or definite. With any other, the result may be inaccurate with no error.
    pub fn pivoting(self, pivoting: bool) -> Self {
        Self { pivoting, ..self }
    }

    /// Solves for x, and waits for that. It fails as the receipt of [`record`](Self::record) does.
    pub fn solve<'v>(&self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<()> {
        check_can_block()?;
        let mut rec = self.diagonal.gpu().record();
        let receipt = self.record(&mut rec, b, x)?;
        rec.submit()?;
        receipt.wait()
    }

    /// Records solving for x. The receipt fails with [`Error::Singular`] or [`Error::NonFinite`] for the first system
    /// that has no solution. The x of such a system is rubbish, and all the others are solved.
    ///
    /// If the arrays don't fit the batch, or x shares a buffer with an input, it fails at once and records nothing.
    pub fn record<'v>(
        &self,
        rec: &mut Recorder<'_>,
        b: impl Into<View<'v, T>>,
        x: impl Into<ViewMut<'v, T>>,
    ) -> Result<Receipt> {
        let (b, x) = (b.into(), x.into());
        let single = Batch::contiguous(self.diagonal.len(), 1);
        let batch = self.batch.unwrap_or(&single);
        self.check(batch, b, &x)?;
        let mut status = rec.scratch(if self.pivoting { batch.count().saturating_add(1) } else { 1 })?;
        rec.fill(&mut status, 0)?;
        passes::record(rec, self, batch, b, x, &mut status)?;
        let (batched, pivoting) = (self.batch.is_some(), self.pivoting);
        rec.receipt(status.slice(..1)?, move |word| status::outcome(word, batched, pivoting))
    }

    fn check(&self, batch: &Batch, b: View<'_, T>, x: &ViewMut<'_, T>) -> Result<()> {
        let rows = self.diagonal.len();
        if !self.one_matrix {
            batch.check("the diagonal", rows)?;
        } else if batch.common_len() != Some(rows) {
            return Err(Error::shape(format!("each right-hand side must have the matrix's {rows} rows")));
        }
        check_length("the lower diagonal, with its unused first element,", self.lower.len(), rows)?;
        check_length("the upper diagonal, with its unused last element,", self.upper.len(), rows)?;
        batch.check("the right-hand side", b.len())?;
        batch.check("the solution vector", x.len())?;
        x.check_apart_from(b, "the right-hand side and the solution vector")?;
        [self.lower, self.diagonal, self.upper]
            .into_iter()
            .try_for_each(|diagonal| x.check_apart_from(diagonal, "a diagonal and the solution vector"))
    }
}
