//! Block Lanczos with thick restarts, on S = c (K − σ M)⁻¹ M. An eigenvalue θ of S stands for λ = σ + c / θ.
//!
//! Each new block is made orthogonal to the whole basis, and to the vectors that have been found.

use super::orthonormal::{Split, orthonormalise, project};
use super::pencil::{Pencil, Transformation};
use super::target::Target;
use crate::solve::eigen::tall::{VectorList, combine, scale_each};
use crate::solve::eigen::upload_reals;
use crate::solve::small::{Spectrum, Vector, dot, product, unit};
use crate::{Array, Recorder, Result, Scalar};

/// An approximate eigenpair.
pub(super) struct Ritz {
    pub(super) theta: f64,
    /// ‖S x − θ x‖ / |θ|
    pub(super) residual: f64,
    pub(super) value: f64,
    /// The combination of the basis that gives x.
    pub(super) factors: Vector,
}

pub(super) struct Lanczos<T> {
    transformation: Transformation,
    basis: VectorList<T>,
    /// S in the basis, as columns down to the diagonal.
    projected: Vec<Vector>,
    /// The block that comes next.
    next: Array<T>,
    /// For each vector v of the last block, the components of S v along the next.
    couplings: Vec<Vector>,
    /// Zeros for the rows with no mass, if there are any. No product sees those, so their entries could grow without bound.
    mask: Option<Array<T>>,
    capacity: usize,
}

impl<T: Scalar> Lanczos<T> {
    /// Starts from S times the `seeds`, which takes out what M doesn't see. The basis will hold about `capacity` vectors.
    pub(super) fn new(
        rec: &mut Recorder<'_>,
        pencil: &mut Pencil<'_, T>,
        shift: f64,
        found: &VectorList<T>,
        mut seeds: Array<T>,
        capacity: usize,
    ) -> Result<Self> {
        let (survey, gpu) = (pencil.survey, pencil.problem.gpu());
        let transformation = Transformation { shift, scale: survey.scales.least.max(shift.abs()) };
        if found.count() > 0 {
            project(rec, pencil.metric(), &found.panels(), &mut seeds)?;
        }
        let image = pencil.invert(rec, transformation, &seeds)?;
        let next = orthonormalise(rec, pencil.metric(), &found.panels(), image)?.block;
        let mask = (survey.massive_rows() < survey.rows())
            .then(|| upload_reals(gpu, survey.masses.iter().map(|&mass| f64::from(mass > 0.0))));
        let (basis, mask) = (VectorList::new(gpu, survey.rows(), capacity), mask.transpose()?);
        Ok(Self { transformation, basis, projected: Vec::new(), next, couplings: Vec::new(), mask, capacity })
    }

    pub(super) fn size(&self) -> usize {
        self.basis.count()
    }

    /// Whether S maps the basis into itself, so that there is no next block.
    pub(super) fn is_closed(&self) -> bool {
        self.next.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.size() + self.couplings.first().map_or(0, Vec::len) > self.capacity
    }

    /// Adds the next block to the basis.
    pub(super) fn step(
        &mut self,
        rec: &mut Recorder<'_>,
        pencil: &mut Pencil<'_, T>,
        found: &VectorList<T>,
    ) -> Result<()> {
        if let Some(mask) = &self.mask {
            scale_each(rec, mask, &mut self.next)?;
        }
        self.basis.push(rec, self.next.view())?;
        let image = pencil.invert(rec, self.transformation, &self.next)?;
        let known = [found.panels(), self.basis.panels()].concat();
        let Split { block, along, within } = orthonormalise(rec, pencil.metric(), &known, image)?;
        for column in along {
            self.projected.push(column[found.count()..][..=self.projected.len()].to_vec());
        }
        (self.next, self.couplings) = (block, within);
        Ok(())
    }

    /// Up to `count` pairs, with the most wanted first, and the largest |θ| of all. With a finite `limit`, all ranks under
    /// it are wanted alike.
    pub(super) fn ritz_pairs(&self, target: Target, limit: f64, count: usize) -> (Vec<Ritz>, f64) {
        let (spectrum, Transformation { shift, scale }) = (Spectrum::of(&self.projected), self.transformation);
        let value = |index: usize| shift + scale / spectrum.values[index];
        let rank = |index: usize| match target.rank(value(index)) {
            rank if limit.is_finite() && rank.is_finite() => f64::from(rank >= limit),
            rank => rank,
        };
        // Where no value of one sign is wanted, the pairs follow in the order in which more steps would change that.
        let size =
            |index: usize| if rank(index).is_finite() { spectrum.values[index].abs() } else { spectrum.values[index] };
        let mut order = Vec::from_iter(0..self.size());
        order.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)).then(size(b).total_cmp(&size(a))));
        order.truncate(count);
        let pair = |(&index, factors): (&usize, Vector)| {
            let rest = product(&self.couplings, &factors[self.size() - self.couplings.len()..]);
            let theta = spectrum.values[index];
            let residual = dot(&rest, &rest).re.sqrt() / theta.abs().max(f64::MIN_POSITIVE);
            Ritz { theta, residual, value: value(index), factors }
        };
        let largest = spectrum.values.iter().fold(0.0, |largest, theta| theta.abs().max(largest));
        (order.iter().zip(spectrum.vectors(&order)).map(pair).collect(), largest)
    }

    /// Records a block of the vectors of a few pairs.
    pub(super) fn vectors(&self, rec: &mut Recorder<'_>, rows: usize, pairs: &[Ritz]) -> Result<Array<T>> {
        combine(rec, rows, &self.basis.panels(), &Vec::from_iter(pairs.iter().map(|pair| pair.factors.clone())))
    }

    /// Waits for S x / θ for each pair's vector x. That is free of what M doesn't see, and has the residual that the pair
    /// predicts.
    pub(super) fn purified(
        &self,
        rec: &mut Recorder<'_>,
        pencil: &mut Pencil<'_, T>,
        pairs: &[Ritz],
    ) -> Result<Array<T>> {
        let over_theta = |pair: &Ritz| pair.factors.iter().map(|factor| factor / pair.theta).collect();
        let factors = Vec::from_iter(pairs.iter().map(over_theta));
        let block = combine(rec, pencil.survey.rows(), &self.basis.panels(), &factors)?;
        pencil.invert(rec, self.transformation, &block)
    }

    /// Shrinks the basis to the vectors of these pairs, `width` at a time.
    pub(super) fn restart(&mut self, rec: &mut Recorder<'_>, rows: usize, pairs: &[Ritz], width: usize) -> Result<()> {
        let mut basis = VectorList::new(rec.gpu(), rows, self.capacity);
        for some in pairs.chunks(width) {
            let block = self.vectors(rec, rows, some)?;
            basis.push(rec, block.view())?;
        }
        let column =
            |(index, pair): (usize, &Ritz)| unit(index + 1, index).iter().map(|one| one * pair.theta).collect();
        (self.basis, self.projected) = (basis, pairs.iter().enumerate().map(column).collect());
        rec.flush()
    }
}
