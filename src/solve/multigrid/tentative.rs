//! Near-null spaces, and the prolongations that represent them exactly on each aggregate.

use super::roots::CoarseIndices;
use crate::gpu::block_on;
use crate::primitives::{gather, scatter};
use crate::solve::precond::inverse_roots;
use crate::sparse::{Assembly, Csr};
use crate::{Array, Error, Recorder, Result, Scalar, View, ViewMut, dense};

/// Vectors of one length, one after another.
pub(super) struct Vectors<T: Scalar> {
    pub(super) elements: Array<T>,
    pub(super) count: usize,
}

impl<T: Scalar> Vectors<T> {
    /// For each of the `block` unknowns of a node, the vector that is 1 there and 0 elsewhere.
    pub(super) fn constants(rec: &mut Recorder<'_>, rows: usize, block: usize) -> Result<Self> {
        let (mut elements, ones) =
            (rec.filled(T::ZERO, rows.saturating_mul(block))?, rec.filled(T::ONE, rows / block)?);
        for unknown in 0..block {
            let places = rec.strided(unknown * rows + unknown, block, rows / block)?;
            scatter(rec, &ones, &places, &mut elements)?;
        }
        Ok(Self { elements, count: block })
    }

    pub(super) fn get(&self, index: usize) -> Result<View<'_, T>> {
        let len = self.elements.len() / self.count;
        self.elements.slice(index * len..(index + 1) * len)
    }

    /// Waits for a copy in which each vector's largest element is about 1, so that no units make one outweigh the others.
    pub(super) fn balanced(rec: &mut Recorder<'_>, elements: View<'_, T>, count: usize) -> Result<Self> {
        let (mut copy, mut sizes) = (Self { elements: rec.copied(elements)?, count }, rec.unwritten::<T::Real>(count)?);
        for index in 0..count {
            dense::max_norm(rec, copy.get(index)?, sizes.slice_mut(index..=index)?)?;
        }
        for (index, size) in rec.wait_for(sizes.view())?.into_iter().map(Into::<f64>::into).enumerate() {
            if !size.is_finite() {
                return Err(Error::invalid(format!("near-null vector {index}, counting from 0, is not finite")));
            }
            dense::scale(rec, T::from_parts(if size > 0.0 { size.recip() } else { 1.0 }, 0.0), copy.get_mut(index)?)?;
        }
        Ok(copy)
    }

    fn get_mut(&mut self, index: usize) -> Result<ViewMut<'_, T>> {
        let len = self.elements.len() / self.count;
        self.elements.slice_mut(index * len..(index + 1) * len)
    }

    /// A copy after a few Jacobi steps towards A x = 0, which bring each vector down to 0 where the solution is held fixed.
    pub(super) fn relaxed(&self, rec: &mut Recorder<'_>, matrix: &Csr<T>, weights: &Array<T>) -> Result<Self> {
        const STEPS: usize = 4;
        let mut relaxed = Self { elements: rec.copied(self.elements.view())?, count: self.count };
        let mut images = Self { elements: rec.scratch(self.elements.len())?, count: self.count };
        for _ in 0..STEPS {
            matrix.multiply_add_block(rec, self.count, T::ONE, &relaxed.elements, T::ZERO, &mut images.elements)?;
            (0..self.count).try_for_each(|index| dense::multiply_in_place(rec, weights, images.get_mut(index)?))?;
            dense::axpy(rec, -T::ONE, &images.elements, &mut relaxed.elements)?;
        }
        Ok(relaxed)
    }

    /// Records multiplying each vector by a matrix.
    pub(super) fn mapped(&self, rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<Self> {
        let mut elements = rec.unwritten(self.count.saturating_mul(matrix.rows()))?;
        matrix.multiply_add_block(rec, self.count, T::ONE, &self.elements, T::ZERO, &mut elements)?;
        Ok(Self { elements, count: self.count })
    }

    /// A prolongation with `count` columns for each aggregate: these vectors, cut to it and orthonormalised.
    /// One that depends on the others there leaves a column of zeros.
    pub(super) fn tentative(&self, rec: &mut Recorder<'_>, aggregates: &CoarseIndices) -> Result<Csr<T>> {
        let membership = Csr::<T>::indicator(rec, &aggregates.indices, aggregates.count)?;
        let (members, len) = (membership.pattern.entry_rows(rec)?, membership.entries());
        let groups = rec.copied(membership.column_indices())?;
        let by_group = Csr::indicator(rec, &groups, aggregates.count)?;
        let basis = self.orthonormalised(rec, &members, &by_group)?;

        let total = self.count * len;
        let (mut rows, mut columns, mut values) = (rec.unwritten(total)?, rec.unwritten(total)?, rec.unwritten(total)?);
        for (index, vector) in basis.iter().enumerate() {
            let (part, numbers) = (index * len..(index + 1) * len, rec.strided(index, self.count, aggregates.count)?);
            rec.copy(&members, rows.slice_mut(part.clone())?)?;
            gather(rec, &numbers, &groups, columns.slice_mut(part.clone())?)?;
            rec.copy(vector.values(), values.slice_mut(part)?)?;
        }
        let shape = (membership.rows(), self.count * aggregates.count);
        block_on(Assembly::sort(rec, shape, rows.view(), columns.view()))?.matrix(&values)
    }

    /// Gram–Schmidt on many groups of rows at once. Each vector becomes a matrix with the pattern of `groups`, which has a
    /// row for each member and a column for each group, so that its adjoint makes the dot products.
    pub(super) fn orthonormalised(
        &self,
        rec: &mut Recorder<'_>,
        members: &Array<u32>,
        groups: &Csr<T>,
    ) -> Result<Vec<Csr<T>>> {
        let (mut before, mut dots) = (rec.unwritten(groups.columns())?, rec.unwritten(groups.columns())?);
        let mut basis: Vec<Csr<T>> = Vec::new();
        for index in 0..self.count {
            let mut vector = groups.holding(rec.gathered(self.get(index)?, members.view())?);
            vector.adjoint_multiply_add(rec, T::ONE, vector.values(), T::ZERO, &mut before)?;
            for earlier in &basis {
                earlier.adjoint_multiply_add(rec, T::ONE, vector.values(), T::ZERO, &mut dots)?;
                earlier.multiply_add(rec, -T::ONE, &dots, T::ONE, vector.values_mut())?;
            }
            vector.adjoint_multiply_add(rec, T::ONE, vector.values(), T::ZERO, &mut dots)?;
            inverse_roots(rec, &mut dots, Some(before.view()))?;
            vector.scale_columns(rec, &dots)?;
            basis.push(vector);
        }
        Ok(basis)
    }
}
