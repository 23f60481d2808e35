//! The forms that deflation vectors are given in, and their checks.

use super::coarse::dense_product;
use crate::dense::Inverse;
use crate::error::check_limit;
use crate::primitives::scatter;
use crate::scalar::epsilon;
use crate::sparse::Csr;
use crate::{Error, Gpu, Result, Scalar, View, dense};

/// The coarse system is inverted as a dense matrix.
const MOST_VECTORS: u64 = 2048;

/// A vector depends on the others if the square of the sine of its angle to their span is within this many rounding units.
const DEPENDENT_UNITS: f64 = 64.0;

/// The vectors of a [`Deflated`](super::Deflated): from 1 to 2,048 independent ones, and they are copied.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum DeflationVectors<'a, T: Scalar> {
    /// This many ranges of consecutive rows, as equal as can be. Each has a vector that is 1 on it and 0 elsewhere.
    Subdomains(usize),
    /// The columns of a matrix. For subdomains of any shape, give each row a 1 in the column of its subdomain.
    Sparse(&'a Csr<T>),
    /// Vectors that lie one after another, such as approximate eigenvectors. Submit the work that makes them first.
    Dense(View<'a, T>),
}

impl<T: Scalar> DeflationVectors<'_, T> {
    /// The vectors as the columns of a matrix.
    pub(super) fn checked(self, gpu: &Gpu, rows: usize) -> Result<Csr<T>> {
        let count = self.count(rows)?;
        check_limit("deflation vectors", count as u64, MOST_VECTORS)?;
        if !(1..=rows).contains(&count) {
            return Err(Error::invalid(format!(
                "there are {count} deflation vectors or subdomains, but there must be from 1 to the matrix's {rows} rows"
            )));
        }
        let vectors = match self {
            Self::Subdomains(_) => return subdomains(gpu, rows, count),
            Self::Sparse(vectors) => {
                vectors.values().check_on(gpu, "the matrix of deflation vectors")?;
                vectors.drop_small(0.0)?
            }
            Self::Dense(elements) => {
                elements.check_on(gpu, "the array of deflation vectors")?;
                from_dense(elements, rows, count)?
            }
        };
        if let Some((_, vector)) = vectors.find_non_finite()? {
            return Err(Error::NonFinite { message: fault(vector, "holds an infinity or a NaN") });
        }
        check_independent(&vectors)?;
        Ok(vectors)
    }

    fn count(self, rows: usize) -> Result<usize> {
        match self {
            Self::Subdomains(count) => Ok(count),
            Self::Sparse(vectors) if vectors.rows() == rows => Ok(vectors.columns()),
            Self::Sparse(vectors) => Err(Error::shape(format!(
                "the deflation vectors are {} x {}, but each must be a column of the matrix's {rows} rows",
                vectors.rows(),
                vectors.columns()
            ))),
            Self::Dense(elements) if elements.len().is_multiple_of(rows) => Ok(elements.len() / rows.max(1)),
            Self::Dense(elements) => Err(Error::shape(format!(
                "the deflation vectors have {} elements, not a multiple of the matrix's {rows} rows",
                elements.len()
            ))),
        }
    }
}

fn fault(vector: usize, cause: &str) -> String {
    format!("deflation vector {vector} (counting from 0) {cause}")
}

fn subdomains<T: Scalar>(gpu: &Gpu, rows: usize, count: usize) -> Result<Csr<T>> {
    let starts: Vec<_> = (0..=count as u64).map(|index| (index * rows as u64 / count as u64) as u32).collect();
    let rec = &mut gpu.record();
    let owners = rec.entry_rows(gpu.upload(&starts)?.view(), rows)?;
    Csr::indicator(rec, &owners, count)
}

fn from_dense<T: Scalar>(elements: View<'_, T>, rows: usize, count: usize) -> Result<Csr<T>> {
    let rec = &mut elements.gpu().record();
    let (offsets, all) = (rec.strided(0, rows, count + 1)?, rec.sequence(0, rows)?);
    let mut columns = rec.unwritten(elements.len())?;
    (0..count).try_for_each(|index| rec.copy(&all, columns.slice_mut(index * rows..(index + 1) * rows)?))?;
    rec.flush()?;
    Csr::from_arrays(rows, &offsets, &columns, elements)?.transpose()?.drop_small(0.0)
}

/// For G = Zᴴ Z, the product of the diagonals of G and its inverse is 1 / sin² of each vector's angle to the others.
fn check_independent<T: Scalar>(vectors: &Csr<T>) -> Result<()> {
    let (count, rec) = (vectors.columns(), &mut vectors.gpu().record());
    let mut gram = dense_product(rec, &vectors.adjoint()?, vectors)?;
    let diagonal = rec.strided(0, count + 1, count)?;
    let mut shifted = rec.gathered(gram.view(), diagonal.view())?;
    let squares: Vec<_> = rec.wait_for(shifted.view())?.iter().map(|square| square.to_complex().re).collect();
    if let Some(vector) = squares.iter().position(|square| !square.is_normal()) {
        return Err(Error::invalid(fault(vector, "is zero, or too small or too large to be squared")));
    }
    // Vectors that share no row are orthogonal.
    if vectors.pattern.profile.longest_row <= 1 {
        return Ok(());
    }
    // This lets exactly dependent vectors be inverted too.
    dense::scale(rec, T::from_parts(1.0 + 4.0 * epsilon::<T>(), 0.0), &mut shifted)?;
    scatter(rec, &shifted, &diagonal, &mut gram)?;
    rec.flush()?;
    let inverse = Inverse::new(count, &gram)?;
    let reciprocals = rec.gathered(inverse.values(), diagonal.view())?;
    let is_dependent = |(reciprocal, square): (&T, &f64)| {
        let share = (reciprocal.to_complex().norm() * square).recip();
        share.is_nan() || share <= DEPENDENT_UNITS * epsilon::<T>()
    };
    match rec.wait_for(reciprocals.view())?.iter().zip(&squares).rposition(is_dependent) {
        Some(vector) => Err(Error::invalid(fault(vector, "depends on the others; leave it out"))),
        None => Ok(()),
    }
}
