//! The space that LOBPCG searches: the Ritz vectors X, their latest changes P, and the preconditioned residuals W.
//!
//! X and P are kept orthonormal, after Hetmaniuk and Lehoucq (2006). The Gram matrix is still made afresh at each step,
//! so rounding cannot build up.

use crate::gpu::block_on;
use crate::scalar::epsilon;
use crate::solve::basis::Basis;
use crate::solve::distributed::agreed;
use crate::solve::eigen::accuracy::Pair;
use crate::solve::krylov::{System, normalise, record_norm};
use crate::solve::small::{Vector, dot, eigenpairs, extend, product, unit};
use crate::solve::units::{Powers, Sizes, Units};
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// Rows within this many octaves of each other are treated alike.
const EVEN_ENOUGH: i32 = 10;

pub(super) struct Space<'a, T: Scalar> {
    system: System<'a, T>,
    /// M, which gives the inner product, and room for a product with it.
    mass: Option<(&'a dyn Operator<T>, Array<T>)>,
    /// The sizes of the rows, if they differ widely.
    sizes: Option<&'a Sizes>,
    rec: Recorder<'static>,
    /// X, then P, then W.
    basis: Basis<T>,
    count: usize,
    /// The next basis, and in between the residuals.
    spare: Basis<T>,
    vector: Array<T>,
    dots: Array<T>,
    /// The vectors in X.
    block: usize,
    /// What brings the preconditioner's results near 1.
    damping: Option<f64>,
}

/// Records M x, which with no M is x.
fn weighed<'v, T: Scalar>(
    rec: &mut Recorder<'_>,
    mass: &'v mut Option<(&dyn Operator<T>, Array<T>)>,
    x: View<'v, T>,
) -> Result<View<'v, T>> {
    let Some((mass, image)) = mass else { return Ok(x) };
    mass.apply(rec, x, image.view_mut())?;
    Ok(image.view())
}

impl<'a, T: Scalar> Space<'a, T> {
    /// The span of `wanted` guesses and of random vectors.
    ///
    /// The vector of a small eigenvalue is tiny in a huge row, where rounding would never let a combination of even
    /// vectors cancel. So a block of them starts out tiny there.
    pub(super) fn new(
        system: System<'a, T>,
        mass: Option<&'a dyn Operator<T>>,
        units: Option<&'a Units>,
        guesses: View<'_, T>,
        wanted: usize,
        block: usize,
    ) -> Result<Self> {
        let (rows, count, mut rec) = (system.matrix.rows(), 3 * block, guesses.gpu().record());
        let (mut basis, spare) = (Basis::new(&mut rec, rows, count)?, Basis::new(&mut rec, rows, count)?);
        let ([mut vector], dots) = (system.vectors(&mut rec)?, rec.gpu().zeros(count * (count + 1) + 2)?);
        let mass = mass.map(|mass| rec.unwritten(rows).map(|image| (mass, image))).transpose()?;
        let sizes = units.map(|units| &units.rows).filter(|sizes| sizes.spread() > EVEN_ENOUGH);
        for index in 0..count {
            if index < wanted {
                rec.copy(guesses.slice(index * rows..(index + 1) * rows)?, &mut vector)?;
                block_on(normalise(&mut rec, vector.view_mut(), system.reducer()))?;
            } else {
                system.randomise(&mut rec, index, vector.view_mut())?;
                if let Some(sizes) = sizes.filter(|_| index < wanted + block) {
                    Powers::over(sizes).scale(&mut rec, vector.view_mut())?;
                    block_on(normalise(&mut rec, vector.view_mut(), system.reducer()))?;
                }
            }
            system.project(&mut rec, vector.view_mut())?;
            rec.copy(&vector, basis.vector_mut(index)?)?;
        }
        Ok(Self { system, mass, sizes, rec, basis, count, spare, vector, dots, block, damping: None })
    }

    /// Waits for SᴴMS and `sign` SᴴAS, where S is the basis. It is `None` if they are not finite.
    fn gram_matrices(&mut self, sign: f64) -> Result<Option<[Vec<Vector>; 2]>> {
        let Self { system, mass, rec, basis, vector, dots, count, .. } = self;
        let count = *count;
        let start = |column: usize| column * (column + 1);
        for column in 0..count {
            // The last two products are of the first operand with itself. With M they are spare, and the next column replaces them.
            let end = start(column + 1) + if mass.is_some() { 2 } else { 0 };
            let (own, place) = (basis.vector(column)?, dots.slice_mut(start(column)..end)?);
            system.matrix.apply(rec, own, vector.view_mut())?;
            let weighed = weighed(rec, mass, own)?;
            basis.dots(rec, (weighed, Some(vector.view())), place, system.reducer())?;
        }
        let dots: Vector = rec.wait_for(dots.slice(..start(count))?)?.into_iter().map(T::to_complex).collect();
        let matrix = |(which, factor): (usize, f64)| {
            let upper = |row: usize, column| dots[start(column) + 2 * row + which] * factor;
            let entry = |row, column| if row <= column { upper(row, column) } else { upper(column, row).conj() };
            (0..count).map(|column| (0..count).map(|row| entry(row, column)).collect()).collect()
        };
        Ok(dots.iter().all(|dot| dot.is_finite()).then(|| [(0, 1.0), (1, sign)].map(matrix)))
    }

    /// Makes X the Ritz vectors of the least eigenvalues of `sign` A, and P the changes of those in `active`.
    /// It returns A's Ritz values, or `None` if there are no finite ones.
    pub(super) fn rayleigh_ritz(&mut self, sign: f64, active: &[usize]) -> Result<Option<Vec<f64>>> {
        let Some([gram, projected]) = self.gram_matrices(sign)? else { return Ok(None) };
        let mut frame = Vec::new();
        for index in 0..self.count {
            extend(&mut frame, unit(self.count, index), |vector| product(&gram, vector), epsilon::<T>().cbrt());
        }
        let images = frame.iter().map(|vector| product(&projected, vector));
        let reduced = images.map(|image| frame.iter().map(|vector| dot(vector, &image)).collect()).collect();
        let (values, mut kept): (Vec<_>, Vec<_>) = eigenpairs(reduced).into_iter().take(self.block).unzip();
        self.block = values.len();
        for &index in active.iter().filter(|&&index| index < values.len()) {
            let mut change = kept[index].clone();
            change[..self.block].fill(0.0.into());
            extend(&mut kept, change, Vector::clone, f64::EPSILON);
        }

        let factors = kept.iter().flat_map(|vector| product(&frame, vector));
        let factors: Vec<_> = factors.map(|factor| T::from_parts(factor.re, factor.im)).collect();
        let (count, Self { system, rec, basis, spare, dots, .. }) = (self.count, &mut *self);
        dots.slice_mut(..factors.len())?.write(&factors)?;
        for index in 0..kept.len() {
            basis.combine(rec, dots.slice(index * count..(index + 1) * count)?, spare.vector_mut(index)?)?;
            system.project(rec, spare.vector_mut(index)?)?;
        }
        std::mem::swap(basis, spare);
        self.count = kept.len();
        Ok(Some(values.into_iter().map(|value| sign * value).collect()))
    }

    /// Computes each A x − λ M x afresh, and waits for their norms.
    pub(super) fn pairs(&mut self, values: &[f64]) -> Result<Vec<Pair>> {
        let Self { system, mass, rec, basis, spare, vector, dots, .. } = self;
        let mut norms = dots.view_mut().cast::<T::Real>();
        for (index, value) in values.iter().enumerate() {
            let (x, mut residual) = (basis.vector(index)?, spare.vector_mut(index)?);
            // Random factors keep the terms from cancelling.
            system.randomise(rec, 0, vector.view_mut())?;
            dense::multiply_in_place(rec, x, &mut *vector)?;
            system.matrix.apply(rec, vector.view(), residual.view_mut())?;
            let place = norms.slice_mut(2 * index + 1..2 * index + 2)?;
            if mass.is_some() {
                // A row with a token mass has huge terms, which count only as far as x has a part in it.
                dense::multiply_in_place(rec, x, &mut residual)?;
                dense::one_norm(rec, residual.view(), place)?;
            } else {
                let terms = record_norm(rec, residual.view(), system.reducer())?;
                rec.copy(&terms, place)?;
            }

            system.matrix.apply(rec, x, residual.view_mut())?;
            let weighed = weighed(rec, mass, x)?;
            dense::axpy(rec, T::from_parts(-value, 0.0), weighed, &mut residual)?;
            let norm = record_norm(rec, residual.view(), system.reducer())?;
            rec.copy(&norm, norms.slice_mut(2 * index..2 * index + 1)?)?;
        }
        let norms = agreed(system.reducer(), rec.wait_for(norms.view().slice(..2 * values.len())?)?)?;
        // The random factors are about a quarter in size.
        let pair = |(&value, norms): (&f64, &[T::Real])| Pair {
            value,
            residual: norms[0].into(),
            terms: 4.0 * norms[1].into(),
        };
        Ok(values.iter().zip(norms.chunks(2)).map(pair).collect())
    }

    /// Adds the preconditioned residuals of the vectors in `active` to the basis.
    pub(super) fn expand(&mut self, active: &[usize], pairs: &[Pair]) -> Result<()> {
        let (orthonormal, Self { system, mass, sizes, rec, basis, spare, vector, count, damping, .. }) =
            (self.count, self);
        for &index in active {
            dense::scale(rec, T::from_parts(pairs[index].residual.recip(), 0.0), spare.vector_mut(index)?)?;
            system.precondition(rec, spare.vector(index)?, vector.view_mut())?;
            if let Some(sizes) = sizes.filter(|_| system.preconditioner.is_none()) {
                // These are about the sizes of the rows of A − λ I.
                Powers::over(sizes).at_least(pairs[index].value.abs()).scale(rec, vector.view_mut())?;
            }
            match *damping {
                Some(factor) if sizes.is_none() => dense::scale(rec, T::from_parts(factor, 0.0), &mut *vector)?,
                _ => *damping = Some(block_on(normalise(rec, vector.view_mut(), system.reducer()))?.recip()),
            }
            let image = match mass {
                Some((mass, image)) => mass.apply(rec, vector.view(), image.view_mut()).map(|()| Some(image.view()))?,
                None => None,
            };
            basis.remove_in_metric(rec, orthonormal, (vector.view_mut(), image), system.reducer())?;
            rec.copy(&*vector, basis.vector_mut(*count)?)?;
            *count += 1;
        }
        Ok(())
    }

    /// Copies the first `wanted` Ritz vectors, one after another, and waits for that.
    pub(super) fn copy_to(&mut self, wanted: usize, mut vectors: ViewMut<'_, T>) -> Result<()> {
        let rows = self.basis.len();
        for index in 0..wanted {
            self.rec.copy(self.basis.vector(index)?, vectors.slice_mut(index * rows..(index + 1) * rows)?)?;
        }
        self.rec.wait()
    }
}
