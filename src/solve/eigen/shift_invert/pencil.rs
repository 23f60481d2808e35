//! K − σ M: its factors at any shift σ, and the eigenvalues that they count.

use crate::io::Triplets;
use crate::scalar::epsilon;
use crate::solve::eigen::iterating::scaled;
use crate::solve::eigen::survey::{Kind, Survey, indefinite_mass, indefinite_stiffness};
use crate::solve::eigen::{EigenProblem, real, upload_reals};
use crate::solve::{Analysis, Direct, DirectOptions};
use crate::sparse::Csr;
use crate::{Array, Error, Recorder, Result, Scalar};

pub(super) struct Pencil<'a, T: Scalar> {
    pub(super) problem: &'a EigenProblem<T>,
    pub(super) survey: &'a Survey,
    /// K is multiplied by this. With −1, the largest eigenvalues become the smallest.
    pub(super) sign: f64,
    /// Whether M is known to be definite, so that every eigenvalue is finite.
    pub(super) is_definite: bool,
    pub(super) factorisations: usize,
    analysis: &'a Analysis,
    options: DirectOptions,
    factors: Option<Direct<T>>,
    /// The shift that the factors are of.
    factored: Option<f64>,
    /// Each shift that was tried, with its index if that is sure.
    indices: Vec<(f64, Option<isize>)>,
}

/// The σ and the c of the operator c (K − σ M)⁻¹ M.
#[derive(Clone, Copy)]
pub(super) struct Transformation {
    pub(super) shift: f64,
    pub(super) scale: f64,
}

pub(super) fn shifted<T: Scalar>(problem: &EigenProblem<T>, sign: f64, shift: f64) -> Result<Csr<T>> {
    problem.stiffness.add(real(sign), real(-shift), &problem.mass)
}

impl<'a, T: Scalar> Pencil<'a, T> {
    /// It fails unless the matrix that gives the inner product is definite enough.
    pub(super) fn new(
        problem: &'a EigenProblem<T>,
        sign: f64,
        analysis: &'a Analysis,
        options: DirectOptions,
    ) -> Result<Self> {
        let survey = &problem.survey;
        let mut this = Self {
            problem,
            survey,
            sign,
            is_definite: false,
            factorisations: 0,
            analysis,
            options,
            factors: None,
            factored: None,
            indices: Vec::new(),
        };
        if survey.kind == Kind::Buckling {
            if this.negative_eigenvalues(0.0)? != Some(0) {
                return Err(indefinite_stiffness("this one is indefinite, or singular in this precision"));
            }
            this.indices.push((0.0, Some(0)));
        } else {
            let margin = epsilon::<T>().sqrt();
            let is_full = survey.massive_rows() == survey.rows();
            this.is_definite = is_full && (survey.is_lumped || this.is_mass_definite(-margin)?);
            if !this.is_definite && !survey.is_lumped && !this.is_mass_definite(margin)? {
                return Err(indefinite_mass(
                    "some motion has a negative kinetic energy, as rounding to few digits can cause",
                ));
            }
        }
        Ok(this)
    }

    /// Whether M is definite on the rows that have a mass, once this fraction of its diagonal is added.
    fn is_mass_definite(&mut self, fraction: f64) -> Result<bool> {
        let (gpu, Survey { stiffnesses, masses, .. }) = (self.problem.gpu(), self.survey);
        // The analysis has scales that suit K, so M gets K's diagonal.
        let factor = |(k, &m): (&f64, &f64)| if m > 0.0 { k.sqrt() / m.sqrt() } else { 0.0 };
        let mass = scaled(&self.problem.mass, &upload_reals(gpu, stiffnesses.iter().zip(masses).map(factor))?)?;
        let added = |row: usize| (row, row, real(stiffnesses[row] * if masses[row] > 0.0 { fraction } else { 1.0 }));
        let added = Triplets::from_entries(masses.len(), masses.len(), (0..masses.len()).map(added))?;
        let factors = self.factor(&mass.add(T::ONE, T::ONE, &Csr::new(gpu, &added)?)?)?;
        Ok(factors.is_some_and(|factors| factors.negative_pivots() == 0 && factors.perturbed_pivots() == 0))
    }

    /// Factors a matrix with the pencil's pattern. It gives `None` if the factors overflow.
    fn factor(&mut self, matrix: &Csr<T>) -> Result<Option<&Direct<T>>> {
        (self.factored, self.factorisations) = (None, self.factorisations + 1);
        let outcome = match &mut self.factors {
            Some(factors) => factors.overwrite_factors(matrix),
            None => Direct::with_analysis_unchecked(matrix, self.analysis, self.options.clone())
                .map(|factors| self.factors = Some(factors)),
        };
        match outcome {
            Err(Error::NonFinite { .. }) => Ok(None),
            outcome => outcome.map(|()| self.factors.as_ref()),
        }
    }

    /// Counts the negative eigenvalues of K − σ M, unless its factors are too inexact to tell.
    fn negative_eigenvalues(&mut self, shift: f64) -> Result<Option<usize>> {
        let (problem, Survey { stiffnesses, masses, .. }) = (self.problem, self.survey);
        let Some(factors) = self.factor(&shifted(problem, self.sign, shift)?)? else { return Ok(None) };
        let sizes = stiffnesses.iter().zip(masses).map(|(k, m)| (k + shift.abs() * m).sqrt());
        let (units, sizes) =
            (upload_reals(problem.gpu(), sizes.clone().map(f64::recip))?, upload_reals(problem.gpu(), sizes)?);
        let count = factors.has_true_inertia(&units, &sizes)?.then(|| factors.negative_pivots());
        self.factored = Some(shift);
        Ok(count)
    }

    /// The *index* of a shift is a number that rises by one at each eigenvalue. For a definite M it counts those below the
    /// shift. It is `None` where the factors are too inexact, as they are at an eigenvalue.
    pub(super) fn index(&mut self, shift: f64) -> Result<Option<isize>> {
        let (is_buckling, rows) = (self.survey.kind == Kind::Buckling, self.survey.rows() as isize);
        let decides = |&&(other, index): &&(f64, Option<isize>)| {
            let is_beyond = index == Some(0) && shift < other || index == Some(rows) && shift > other;
            other == shift || is_beyond && !is_buckling
        };
        if let Some(&(_, index)) = self.indices.iter().find(decides) {
            self.indices.push((shift, index));
            return Ok(index);
        }
        // For buckling, the negative pivots count the load factors between zero and the shift.
        let direction = if is_buckling && shift < 0.0 { -1 } else { 1 };
        let index = self.negative_eigenvalues(shift)?.map(|count| direction * count as isize);
        self.indices.push((shift, index));
        Ok(index)
    }

    /// The shifts whose indices are known, in ascending order.
    pub(super) fn counted(&self) -> Vec<(f64, isize)> {
        let mut known = Vec::from_iter(self.indices.iter().filter_map(|&(shift, index)| Some((shift, index?))));
        known.sort_by(|one, other| one.0.total_cmp(&other.0));
        known
    }

    /// Waits for `scale` (K − σ M)⁻¹ M X, for a block X and a shift whose index is known.
    pub(super) fn invert(
        &mut self,
        rec: &mut Recorder<'_>,
        Transformation { shift, scale }: Transformation,
        x: &Array<T>,
    ) -> Result<Array<T>> {
        if self.factored != Some(shift) {
            self.factored = self.factor(&shifted(self.problem, self.sign, shift)?)?.map(|_| shift);
        }
        let factors = self.factors.as_ref().filter(|_| self.factored.is_some());
        let factors =
            factors.ok_or_else(|| Error::NonFinite { message: format!("the factors at {shift:e} overflowed") })?;
        let (mut loads, mut result) = (rec.unwritten(x.len())?, rec.unwritten(x.len())?);
        self.problem.mass.multiply_add_block(rec, x.len() / self.survey.rows(), real(scale), x, T::ZERO, &mut loads)?;
        rec.flush()?;
        factors.solve_unjudged(loads.view(), result.view_mut())?;
        Ok(result)
    }

    /// The matrix of the inner product.
    pub(super) fn metric(&self) -> &'a Csr<T> {
        if self.survey.kind == Kind::Buckling { &self.problem.stiffness } else { &self.problem.mass }
    }
}
