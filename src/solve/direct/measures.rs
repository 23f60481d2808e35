//! What the factors tell of their matrix: its inertia, its determinant and its condition.

use num_complex::Complex64;

use super::refinement::Refined;
use super::scaled::Form;
use super::{Direct, DirectOptions, Factoring};
use crate::gpu::block_on;
use crate::scalar::epsilon;
use crate::solve::krylov::{System, normalise};
use crate::sparse::Csr;
use crate::{Array, Error, Operator, Result, Scalar, dense};

/// The steps of the power method on the matrix, and on its inverse, whose extreme values are usually further apart.
const MATRIX_STEPS: usize = 24;
const INVERSE_STEPS: usize = 6;

/// Refinement contracts if this many steps leave this much of a random error.
const CONTRACTING_STEPS: usize = 12;
const CONTRACTED: f64 = 1e-8;

/// The numbers of a Hermitian matrix's eigenvalues of each sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inertia {
    /// Those above zero.
    pub positive: usize,
    /// Those below zero.
    pub negative: usize,
    /// The pivots that were too small to tell from zero, if the matrix is singular to working precision.
    pub zero: usize,
}

impl<T: Scalar> Direct<T> {
    fn random_vector(&self) -> Result<Array<T>> {
        let (system, mut rec) = (System::new(&self.matrix), self.matrix.gpu().record());
        let [mut vector] = system.vectors(&mut rec)?;
        system.randomise(&mut rec, 0, vector.view_mut())?;
        rec.submit()?;
        Ok(vector)
    }

    /// Refines the solution for a random vector, or for its product with the matrix, which has one even if that is singular.
    fn probe(&self, is_consistent: bool) -> Result<Refined> {
        let (mut b, mut x, mut rec) = (self.random_vector()?, self.random_vector()?, self.matrix.gpu().record());
        if is_consistent {
            self.matrix.apply(&mut rec, x.view(), b.view_mut())?;
        }
        rec.submit()?;
        self.refine((&self.matrix, Form::Plain), b.view(), x.view_mut())
    }

    /// Makes sure that the factors are those of the matrix, in its own precision. Returns whether it is singular.
    fn check_factors(&mut self) -> Result<bool> {
        self.leave_single_precision()?;
        if self.probe(true)?.first_error > epsilon::<T>().cbrt() {
            return Err(Error::invalid(
                "these factors are too far from the matrix to tell that; analyse its new values, or use LU",
            ));
        }
        Ok(self.perturbed_pivots() > 0 && !self.probe(false)?.has_settled::<T>())
    }

    /// Factors the AᴴA of a fit. It fails if A's columns may depend on each other, since x would then not be the shortest.
    pub(in crate::solve) fn of_normal_matrix(normal: &Csr<T>, options: DirectOptions) -> Result<Self> {
        let factors = Self::with(normal, options.factoring(Factoring::Hermitian).exact())?;
        let is_definite = factors.factors()?.counts().last_not_positive.is_none();
        if is_definite && factors.probe(false)?.growth <= epsilon::<T>().powf(-0.75) {
            return Ok(factors);
        }
        Err(Error::Singular { message: "the columns are too nearly dependent for the factors of AᴴA".into() })
    }

    pub(in crate::solve) fn negative_pivots(&self) -> usize {
        self.factors.as_ref().map_or(0, |factors| factors.counts().negative)
    }

    /// Whether the signs of the pivots are those of the matrix's eigenvalues, whatever was rounded or perturbed.
    ///
    /// They are if refinement contracts. The eigenvalues of I − F⁻¹A are then under 1 in size, so no matrix between the factors'
    /// product F and A is singular. `units` has the size of each unknown, and `inverse_units` their inverses.
    pub(in crate::solve) fn has_true_inertia(&self, units: &Array<T>, inverse_units: &Array<T>) -> Result<bool> {
        let (mut error, rec) = (self.random_vector()?, &mut self.matrix.gpu().record());
        let [mut residual, mut correction] = System::new(&self.matrix).vectors(rec)?;
        block_on(normalise(rec, error.view_mut(), None))?;
        let mut left = 1.0;
        for step in 0..CONTRACTING_STEPS {
            dense::multiply_in_place(rec, units, &mut error)?;
            self.matrix.apply(rec, error.view(), residual.view_mut())?;
            self.apply(rec, residual.view(), correction.view_mut())?;
            dense::axpy(rec, -T::ONE, &correction, &mut error)?;
            dense::multiply_in_place(rec, inverse_units, &mut error)?;
            let factor = block_on(normalise(rec, error.view_mut(), None))?;
            left *= factor;
            if left <= CONTRACTED || step > 1 && factor > 0.5 {
                break;
            }
        }
        Ok(left <= CONTRACTED)
    }

    /// Waits for the inertia of a Hermitian or real symmetric matrix.
    ///
    /// Like [`log_determinant`](Self::log_determinant) and [`condition`](Self::condition), it first checks that the factors
    /// match the matrix, in its full precision unless you asked for single. A matrix that is singular only to within rounding
    /// may show as a tiny pivot of either sign, and not as a zero.
    pub fn inertia(&mut self) -> Result<Inertia> {
        let factoring = self.analysis().factoring();
        if factoring == Factoring::Lu || T::COMPLEX && !factoring.conjugates() {
            return Err(Error::invalid(format!(
                "inertia needs Hermitian factors, but these are {}; if the values are now Hermitian, factor them afresh",
                factoring.name()
            )));
        }
        let (is_singular, counts) = (self.check_factors()?, self.factors()?.counts());
        let (zero, negative) = if is_singular {
            (counts.perturbed, counts.negative - counts.perturbed_negative)
        } else {
            (0, counts.negative)
        };
        Ok(Inertia { positive: self.matrix.rows() - negative - zero, negative, zero })
    }

    /// Waits for the determinant, as its sign or phase and the natural logarithm of its magnitude. Those of a matrix that is
    /// singular to working precision may be 0 and −∞.
    pub fn log_determinant(&mut self) -> Result<(T, f64)> {
        if self.check_factors()? {
            return Ok((T::ZERO, f64::NEG_INFINITY));
        }
        let factors = self.factors()?;
        let is_odd = factors.counts().has_odd_exchanges != self.analysis().0.moved.as_deref().is_some_and(is_odd);
        let exponent: i64 = factors.exponents.to_vec()?.into_iter().map(i64::from).sum();
        let (mut phase, mut logarithm) =
            (Complex64::from(if is_odd { -1.0 } else { 1.0 }), -(exponent as f64) * 2f64.ln());
        for pivot in factors.pivots()? {
            (phase, logarithm) = (phase * (pivot / pivot.norm()), logarithm + pivot.norm().ln());
        }
        Ok((T::from_parts(phase.re / phase.norm(), phase.im / phase.norm()), logarithm))
    }

    /// Waits for an estimate of the condition number ‖A‖₂ ‖A⁻¹‖₂. It is from below, and usually within a factor of two.
    /// That of a matrix that is singular to working precision may be infinite.
    pub fn condition(&mut self) -> Result<f64> {
        if self.check_factors()? {
            return Ok(f64::INFINITY);
        }
        let ((adjoint, _), rec) = (self.in_form(Form::Adjoint)?, &mut self.matrix.gpu().record());
        let mut condition = 1.0;
        for (steps, inverts) in [(MATRIX_STEPS, false), (INVERSE_STEPS, true)] {
            let (mut vector, mut image, mut norm) = (self.random_vector()?, self.random_vector()?, 1.0);
            for (matrix, form) in
                [(&self.matrix, Form::Plain), (&adjoint, Form::Adjoint)].into_iter().cycle().take(steps)
            {
                if inverts {
                    rec.flush()?;
                    self.refine((matrix, form), vector.view(), image.view_mut())?;
                } else {
                    matrix.apply(rec, vector.view(), image.view_mut())?;
                }
                norm = block_on(normalise(rec, image.view_mut(), None))?;
                std::mem::swap(&mut vector, &mut image);
            }
            condition *= norm;
        }
        Ok(condition)
    }
}

/// Whether a permutation takes an odd number of exchanges.
fn is_odd(permutation: &[u32]) -> bool {
    let (mut rest, mut is_odd) = (permutation.to_vec(), false);
    for place in 0..rest.len() {
        while let home = rest[place] as usize
            && home != place
        {
            rest.swap(place, home);
            is_odd = !is_odd;
        }
    }
    is_odd
}
