//! The true residuals of a block of vectors.

use crate::scalar::epsilon;
use crate::solve::eigen::accuracy::Pair;
use crate::solve::eigen::survey::Survey;
use crate::solve::eigen::tall::{gram, scale_each};
use crate::solve::eigen::{EigenProblem, real, upload_reals};
use crate::solve::krylov::{System, record_norm};
use crate::sparse::{Csr, Matrix, Storage};
use crate::{Array, Recorder, Result, Scalar, dense};

pub(super) struct Measure<'a, T: Scalar> {
    pub(super) stiffness: Matrix<T>,
    mass: &'a Csr<T>,
    sign: f64,
    survey: &'a Survey,
}

impl<'a, T: Scalar> Measure<'a, T> {
    pub(super) fn new(problem: &'a EigenProblem<T>, sign: f64, storage: Storage) -> Result<Self> {
        Ok(Self {
            stiffness: Matrix::new(&problem.stiffness, storage)?,
            mass: &problem.mass,
            sign,
            survey: &problem.survey,
        })
    }

    /// Records a block of random vectors, in which all rows have about the same share of the norm.
    pub(super) fn random(&self, rec: &mut Recorder<'_>, stream: usize, count: usize) -> Result<Array<T>> {
        let mut block = rec.unwritten(count * self.survey.rows())?;
        System::new(self.mass).randomise(rec, stream, block.view_mut())?;
        let weights = upload_reals(rec.gpu(), self.survey.weights(0.0))?;
        scale_each(rec, &weights, &mut block)?;
        Ok(block)
    }

    /// Waits for the Rayleigh quotient of each vector, and its residual.
    pub(super) fn pairs(&self, rec: &mut Recorder<'_>, x: &Array<T>) -> Result<Vec<Pair>> {
        let (rows, count) = (self.survey.rows(), x.len() / self.survey.rows());
        let [mut forces, mut loads, mut terms, mut shaken] =
            [rec.unwritten(x.len())?, rec.unwritten(x.len())?, rec.unwritten(x.len())?, rec.unwritten(x.len())?];
        self.stiffness.multiply_add_block(rec, count, real(self.sign), x, T::ZERO, &mut forces)?;
        self.mass.multiply_add_block(rec, count, T::ONE, x, T::ZERO, &mut loads)?;
        let mut squares = rec.unwritten::<T>(2 * count * count)?;
        gram(rec, rows, [x.view(), forces.view()], squares.slice_mut(..count * count)?)?;
        gram(rec, rows, [x.view(), loads.view()], squares.slice_mut(count * count..)?)?;
        let squares = rec.wait_for(squares.view())?;
        let square = |matrix: usize, index: usize| squares[(matrix * count + index) * count + index].to_complex().re;
        let values = Vec::from_iter((0..count).map(|index| square(0, index) / square(1, index)));

        // Random factors keep the terms of K x from cancelling. Times x, those are the terms of the quotient.
        System::new(self.mass).randomise(rec, 0, shaken.view_mut())?;
        dense::multiply_in_place(rec, x, &mut shaken)?;
        self.stiffness.multiply_add_block(rec, count, T::ONE, &shaken, T::ZERO, &mut terms)?;
        dense::multiply(rec, x, &terms, &mut shaken)?;
        let vector = |index: usize| index * rows..(index + 1) * rows;
        for (index, value) in values.iter().enumerate() {
            dense::axpy(rec, real(-value), loads.slice(vector(index))?, forces.slice_mut(vector(index))?)?;
        }
        let largest = values.iter().map(|value| value.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max);
        let weights = upload_reals(rec.gpu(), self.survey.weights(largest))?;
        [&mut forces, &mut loads, &mut terms].into_iter().try_for_each(|block| scale_each(rec, &weights, block))?;
        let mut norms = rec.unwritten::<T::Real>(4 * count)?;
        for place in 0..4 * count {
            let norm = record_norm(rec, [&forces, &loads, &terms, &shaken][place % 4].slice(vector(place / 4))?, None)?;
            rec.copy(&norm, norms.slice_mut(place..place + 1)?)?;
        }
        let norms = rec.wait_for(norms.view())?;
        let pair = |index: usize| {
            let [residual, load, terms, shaken]: [f64; 4] = std::array::from_fn(|kind| norms[4 * index + kind].into());
            // The weights play down stiff rows, whose rounding still moves the quotient.
            let of_quotient = shaken / square(1, index).abs();
            let residual = (residual / load).hypot(epsilon::<T>() * of_quotient);
            // The random factors are about a quarter in size.
            Pair { value: values[index], residual, terms: 4.0 * (terms / load).max(of_quotient) }
        };
        Ok((0..count).map(pair).collect())
    }
}
