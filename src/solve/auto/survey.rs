//! What the automatic choice knows of a square matrix.

use crate::gpu::block_on;
use crate::solve::distributed::{MaybeReducer, in_any};
use crate::solve::krylov::{System, norm_of};
use crate::solve::units::{Powers, Units};
use crate::sparse::Csr;
use crate::{Operator, Result, Scalar, dense};

/// The relative difference of mirrored entries that were printed with six digits, or computed in `f32`.
pub(in crate::solve) const ROUNDED_ASYMMETRY: f64 = 2e-5;

/// What the entries of a diagonal have in common.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Diagonal {
    /// All have a positive real part.
    Positive,
    /// All have a negative real part.
    Negative,
    /// They differ in sign, but none is zero.
    Full,
    /// Some are zero or missing, and this is the row of the first.
    Gap(usize),
}

impl Diagonal {
    pub(super) fn of<T: Scalar>(matrix: &Csr<T>) -> Result<Self> {
        let mut rec = matrix.gpu().record();
        let mut entries = rec.scratch::<T>(matrix.rows().min(matrix.columns()))?;
        matrix.diagonal(&mut rec, &mut entries)?;
        let entries = rec.wait_for(entries.view())?;
        let all_have = |sign: f64| entries.iter().all(|entry| entry.to_complex().re * sign > 0.0);
        Ok(match entries.iter().position(|&entry| entry == T::ZERO) {
            Some(row) => Self::Gap(row),
            None if all_have(1.0) => Self::Positive,
            None if all_have(-1.0) => Self::Negative,
            None => Self::Full,
        })
    }

    /// The diagonal of a whole distributed system, given this rank's block. A gap on another rank gets no real row.
    fn over<T: Scalar>(block: &Csr<T>, reducer: MaybeReducer<'_, T>) -> Result<Self> {
        let own = Self::of(block)?;
        if in_any(reducer, matches!(own, Self::Gap(_)))? {
            return Ok(if let Self::Gap(_) = own { own } else { Self::Gap(usize::MAX) });
        }
        for sign in [Self::Positive, Self::Negative] {
            if !in_any(reducer, own != sign && block.rows() > 0)? {
                return Ok(sign);
            }
        }
        Ok(Self::Full)
    }

    pub(super) fn has_one_sign(self) -> bool {
        matches!(self, Self::Positive | Self::Negative)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Survey {
    pub(super) is_hermitian: bool,
    pub(super) is_finite: bool,
    pub(super) diagonal: Diagonal,
}

impl Survey {
    /// To test for symmetry, it compares uᴴ(A v) with (A u)ᴴv for random u and v, which takes two products and no transpose.
    /// `block` is the matrix itself, or this rank's block of a distributed one. With `units`, huge rows don't hide the others.
    pub(crate) fn of<T: Scalar>(matrix: &dyn Operator<T>, block: &Csr<T>, units: Option<&Units>) -> Result<Self> {
        let (system, reducer, rec) = (System::new(matrix), matrix.reducer(), &mut block.gpu().record());
        let ([mut u, mut v, mut image], mut dots) = (system.vectors(rec)?, block.gpu().zeros(2)?);
        system.randomise(rec, 0, u.view_mut())?;
        system.randomise(rec, 1, v.view_mut())?;
        let evening = units.map_or(Powers::default(), |units| units.rough_inverse().root());
        [&mut u, &mut v].into_iter().try_for_each(|probe| evening.scale(rec, probe.view_mut()))?;
        for (which, (right, left)) in [(&u, &v), (&v, &u)].into_iter().enumerate() {
            matrix.apply(rec, right.view(), image.view_mut())?;
            dense::dot(rec, left, &image, dots.slice_mut(which..=which)?)?;
        }
        if let Some(reducer) = reducer {
            reducer.sum(rec, dots.view_mut().cast())?;
        }
        evening.scale(rec, image.view_mut())?;
        // The probes' entries are about a quarter in size, and so each dot product is about a quarter of this.
        let size = block_on(norm_of(rec, image.view(), reducer))?;
        let dots = dots.to_vec()?;
        let gap = (dots[0].to_complex() - dots[1].to_complex().conj()).norm();
        let is_finite = size.is_finite() || !in_any(reducer, block.find_non_finite()?.is_some())?;
        Ok(Self {
            is_hermitian: gap <= ROUNDED_ASYMMETRY * size / 4.0,
            is_finite,
            diagonal: Diagonal::over(block, reducer)?,
        })
    }

    pub(crate) fn looks_definite(self) -> bool {
        self.is_hermitian && self.diagonal.has_one_sign()
    }
}
