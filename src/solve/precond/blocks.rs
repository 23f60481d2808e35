//! Preconditioners that are put together from one for each field of unknowns.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use super::{Preconditioner, check_inner};
use crate::operator::check_vectors;
use crate::sparse::{Csr, Origin};
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// Which blocks of the matrix a [`Blocks`] takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockForm {
    /// Only those on the diagonal. It is Hermitian if their preconditioners are.
    Diagonal,
    /// Those below too, by forward substitution.
    Lower,
    /// Those above too, by backward substitution.
    Upper,
}

type Inverse<'a, T> = Box<dyn Operator<T> + 'a>;
type Make<'a, T> = Box<dyn FnMut(usize, &Csr<T>) -> Result<Inverse<'a, T>> + 'a>;

/// A block-diagonal, block-triangular or saddle-point preconditioner, for unknowns that come field after field.
///
/// A function of yours makes each field's preconditioner from the field's number and its block.
/// [`update`](Preconditioner::update) calls it again.
///
/// ```
/// use lanework::solve::{BlockForm, Blocks, Jacobi, Minres};
/// use lanework::{io::Triplets, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 0, 1], [0, 2, 1], [1, 1, 0]]
/// let a = Triplets::from_csr(3, &[0, 2, 4, 6], &[0, 2, 1, 2, 0, 1], &[2.0f64, 1.0, 2.0, 1.0, 1.0, 1.0])?;
/// let (a, b, mut x) = (Csr::new(&gpu, &a)?, gpu.upload(&[5.0, 7.0, 3.0])?, gpu.zeros(3)?);
/// let blocks = Blocks::saddle_point(&a, 2, BlockForm::Diagonal, |_, block| Ok(Box::new(Jacobi::new(block)?)))?;
/// assert!(Minres::new(&a).precondition(&blocks).solve(&b, &mut x)?.iterations <= 3);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Blocks<'a, T: Scalar> {
    origin: Origin,
    sizes: Vec<usize>,
    form: BlockForm,
    is_saddle_point: bool,
    make: Make<'a, T>,
    /// In the order that they are solved for.
    fields: Vec<Field<'a, T>>,
}

struct Field<'a, T: Scalar> {
    rows: Range<usize>,
    inverse: Inverse<'a, T>,
    /// The unknowns that are solved for earlier, and these rows' entries in their columns.
    coupling: Option<(Range<usize>, Csr<T>)>,
    /// −1 if `inverse` is that of minus the field's block.
    sign: T,
    /// What `inverse` is applied to. That may flush, so this is not scratch.
    side: RefCell<Array<T>>,
}

impl<'a, T: Scalar> Blocks<'a, T> {
    /// Cuts a square matrix into fields of these sizes, and calls `make` with each block on the diagonal.
    pub fn new(
        matrix: &Csr<T>,
        sizes: &[usize],
        form: BlockForm,
        make: impl FnMut(usize, &Csr<T>) -> Result<Box<dyn Operator<T> + 'a>> + 'a,
    ) -> Result<Self> {
        Self::build(matrix, sizes.into(), form, false, Box::new(make))
    }

    /// For a matrix [[K, F], [E, C]] whose K has `primal` rows, and whose C may be zero. It calls `make` with K, and
    /// then with E diag(K)⁻¹ F − C, which approximates minus the Schur complement and is positive definite for Stokes
    /// flow. So the diagonal form suits [`Minres`](crate::solve::Minres). The triangular ones restore the sign.
    pub fn saddle_point(
        matrix: &Csr<T>,
        primal: usize,
        form: BlockForm,
        make: impl FnMut(usize, &Csr<T>) -> Result<Box<dyn Operator<T> + 'a>> + 'a,
    ) -> Result<Self> {
        Self::build(matrix, vec![primal, matrix.rows().saturating_sub(primal)], form, true, Box::new(make))
    }

    fn build(
        matrix: &Csr<T>,
        sizes: Vec<usize>,
        form: BlockForm,
        is_saddle_point: bool,
        make: Make<'a, T>,
    ) -> Result<Self> {
        let mut blocks =
            Self { origin: Origin::of(&matrix.pattern), sizes, form, is_saddle_point, make, fields: Vec::new() };
        let (size, rows, columns) = (blocks.rows(), matrix.rows(), matrix.columns());
        if (rows, columns) != (size, size) {
            return Err(Error::shape(format!(
                "the fields have {size} rows in all, but the matrix is {rows} x {columns}"
            )));
        }
        blocks.update(matrix)?;
        Ok(blocks)
    }

    fn field(&mut self, matrix: &Csr<T>, index: usize) -> Result<Field<'a, T>> {
        let start = self.sizes[..index].iter().sum();
        let (rows, is_schur) = (start..start + self.sizes[index], self.is_saddle_point && index == 1);
        let block = if is_schur {
            minus_schur_complement(matrix, start)
        } else {
            matrix.submatrix(rows.clone(), rows.clone())
        }?;
        let inverse = (self.make)(index, &block)?;
        let size = rows.len();
        check_inner(format_args!("the preconditioner of field {index}"), &inverse, size)?;
        let earlier = match self.form {
            BlockForm::Diagonal => None,
            BlockForm::Lower => Some(0..rows.start),
            BlockForm::Upper => Some(rows.end..matrix.rows()),
        };
        let sign = if is_schur && earlier.is_some() { -T::ONE } else { T::ONE };
        let coupling =
            earlier.map(|columns| matrix.submatrix(rows.clone(), columns.clone()).map(|part| (columns, part)));
        Ok(Field { rows, inverse, coupling: coupling.transpose()?, sign, side: matrix.gpu().zeros(size)?.into() })
    }
}

pub(in crate::solve) fn minus_schur_complement<T: Scalar>(matrix: &Csr<T>, primal: usize) -> Result<Csr<T>> {
    let inverse_diagonal = matrix.submatrix(..primal, ..primal)?.inverse_diagonal()?;
    let (mut above, mut rec) = (matrix.submatrix(..primal, primal..)?, matrix.gpu().record());
    above.scale_rows(&mut rec, &inverse_diagonal)?;
    rec.submit()?;
    let product = matrix.submatrix(primal.., ..primal)?.multiply(&above)?;
    product.add(T::ONE, -T::ONE, &matrix.submatrix(primal.., primal..)?)
}

impl<T: Scalar> Preconditioner<T> for Blocks<'_, T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.fields = (0..self.sizes.len()).map(|index| self.field(matrix, index)).collect::<Result<_>>()?;
        if self.form == BlockForm::Upper {
            self.fields.reverse();
        }
        Ok(())
    }
}

impl<T: Scalar> Operator<T> for Blocks<'_, T> {
    fn rows(&self) -> usize {
        self.sizes.iter().copied().fold(0, usize::saturating_add)
    }

    fn columns(&self) -> usize {
        self.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        for Field { rows, inverse, coupling, sign, side } in &self.fields {
            let side = &mut *side.borrow_mut();
            rec.copy(x.slice(rows.clone())?, &mut *side)?;
            if let Some((earlier, part)) = coupling {
                part.multiply_add(rec, -*sign, y.view().slice(earlier.clone())?, *sign, &mut *side)?;
            }
            inverse.apply(rec, side.view(), y.slice_mut(rows.clone())?)?;
        }
        Ok(())
    }
}

impl<T: Scalar> fmt::Debug for Blocks<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blocks").field("sizes", &self.sizes).field("form", &self.form).finish_non_exhaustive()
    }
}
