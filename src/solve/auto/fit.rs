//! The inverse of AᴴA for a matrix of few columns, from the QR factors of A itself. LSQR then needs only an iteration or two.
//!
//! With C scaling the columns alike, A C = Q U Σ Vᴴ. The operator is F Fᴴ, where F is C V Σ⁻¹ without the singular values that
//! are rounding errors, and without any part in the null space. So a correction never lengthens x needlessly.

use num_complex::Complex64;

use crate::dense::Qr;
use crate::io::Triplets;
use crate::operator::check_vectors;
use crate::scalar::epsilon;
use crate::solve::auto::scale_for;
use crate::solve::small::{Vector, dot, extend, singular_pairs};
use crate::sparse::Csr;
use crate::{Operator, Recorder, Result, Scalar, View, ViewMut};

/// The host decomposes a square of this side.
pub(super) const MOST_COLUMNS: usize = 256;

/// The rows that are factored at a time, below the R of those before.
const ROWS_AT_ONCE: usize = 1 << 15;

pub(super) struct InverseOfNormal<T> {
    factor: Csr<T>,
    adjoint: Csr<T>,
}

impl<T: Scalar> InverseOfNormal<T> {
    pub(super) fn new(matrix: &Csr<T>) -> Result<Self> {
        let (entries, width) = (matrix.to_triplets()?, matrix.columns());
        let mut largest = vec![0.0; width];
        entries.iter().for_each(|(_, column, value)| largest[column] = value.to_complex().norm().max(largest[column]));
        let scales: Vec<_> = largest.into_iter().map(scale_for).collect();
        let pairs = singular_pairs(triangle(matrix, &entries, &scales)?);

        let greatest = pairs.iter().map(|pair| pair.0).fold(0.0, f64::max);
        let noise = 2.5 * epsilon::<T>() * (width as f64).sqrt() * greatest;
        let (kept, null): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|pair| pair.0 > noise);
        let least = kept.iter().map(|pair| pair.0).fold(greatest, f64::min);
        let unscaled =
            |vector: Vector| Vector::from_iter(vector.iter().zip(&scales).map(|(entry, scale)| entry * scale));
        let mut null_space = Vec::new();
        for vector in
            in_echelon_form(null.into_iter().map(|pair| pair.1).collect(), &scales, (4.0 * noise / least).min(1e-3))
        {
            extend(&mut null_space, near_one(unscaled(vector)), Vector::clone, 0.0);
        }
        let mut factor = Triplets::new(width, kept.len())?;
        for (column, (value, vector)) in kept.into_iter().enumerate() {
            let mut vector = unscaled(vector);
            for null in &null_space {
                let part = dot(null, &vector);
                vector.iter_mut().zip(null).for_each(|(entry, null)| *entry -= part * null);
            }
            for (row, entry) in vector.into_iter().enumerate() {
                factor.push(row, column, T::from_parts(entry.re / value, entry.im / value))?;
            }
        }
        let factor = Csr::new(matrix.gpu(), &factor)?;
        Ok(Self { adjoint: factor.adjoint()?, factor })
    }

    pub(super) fn dependent_columns(&self) -> u32 {
        (self.factor.rows() - self.factor.columns()) as u32
    }
}

/// The columns of the R of a matrix whose columns have been multiplied by `scales`.
fn triangle<T: Scalar>(matrix: &Csr<T>, entries: &Triplets<T>, scales: &[f64]) -> Result<Vec<Vector>> {
    let (gpu, width, mut entries) = (matrix.gpu(), scales.len(), entries.iter().peekable());
    let mut triangle = vec![T::ZERO; width * width];
    let at_once = ROWS_AT_ONCE.min(gpu.capabilities().binding_bytes as usize / size_of::<T>() / width / 2).max(1);
    while let Some(&(first, ..)) = entries.peek() {
        let height = width + at_once.min(matrix.rows() - first);
        let mut stacked = vec![T::ZERO; height * width];
        stacked
            .chunks_mut(height)
            .zip(triangle.chunks(width))
            .for_each(|(column, top)| column[..width].copy_from_slice(top));
        while let Some((row, column, value)) = entries.next_if(|entry| entry.0 < first + at_once) {
            let value = value.to_complex() * scales[column];
            stacked[column * height + width + row - first] = T::from_parts(value.re, value.im);
        }
        let (factors, mut r, mut rec) =
            (Qr::new(height, width, &gpu.upload(&stacked)?)?, gpu.zeros(width * width)?, gpu.record());
        factors.r(&mut rec, &mut r)?;
        triangle = rec.wait_for(r.view())?;
    }
    Ok(triangle.chunks(width).map(|column| column.iter().map(|entry| entry.to_complex()).collect()).collect())
}

/// Null vectors that each involve as few columns as they can, with their entries under `noise` made zero. Otherwise the
/// rounding errors in a column of small numbers would outweigh all of a column of large ones, once unscaled.
fn in_echelon_form(mut vectors: Vec<Vector>, scales: &[f64], noise: f64) -> Vec<Vector> {
    let clean = |vector: &mut Vector| {
        *vector = near_one(std::mem::take(vector));
        vector.iter_mut().filter(|entry| entry.norm() <= noise).for_each(|entry| *entry = Complex64::ZERO);
    };
    vectors.iter_mut().for_each(clean);
    for done in 0..vectors.len() {
        let places = (done..vectors.len()).flat_map(|index| (0..scales.len()).map(move |place| (index, place)));
        let size = |&(index, place): &(usize, usize)| vectors[index][place].norm();
        let (index, place) = places.max_by(|one, other| size(one).total_cmp(&size(other))).expect("there is a column");
        vectors.swap(done, index);
        let pivot = vectors[done].clone();
        for (_, vector) in vectors.iter_mut().enumerate().filter(|(index, _)| *index != done) {
            let multiple = vector[place] / pivot[place];
            vector.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= multiple * pivot);
            clean(vector);
        }
    }
    vectors
}

fn near_one(vector: Vector) -> Vector {
    let scale = scale_for(vector.iter().map(|entry| entry.norm()).fold(0.0, f64::max));
    vector.into_iter().map(|entry| entry * scale).collect()
}

impl<T: Scalar> Operator<T> for InverseOfNormal<T> {
    fn rows(&self) -> usize {
        self.factor.rows()
    }

    fn columns(&self) -> usize {
        self.factor.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        let mut between = rec.scratch(self.factor.columns())?;
        self.adjoint.apply(rec, x, between.view_mut())?;
        self.factor.apply(rec, between.view(), y)
    }
}
