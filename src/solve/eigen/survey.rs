//! What the host learns of K and M from their entries. Nothing here depends on the units of the unknowns.

use rayon::prelude::*;

use super::accuracy::Accuracy;
use crate::io::{Entry, Triplets};
use crate::{Error, Result, Scalar};

/// A row that is this much stiffer for its mass than the softest, and than the value at hand, is weighed as if it had more mass.
const STIFF: f64 = 1024.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// M is the identity.
    Standard,
    /// M is definite or semi-definite, and gives the inner product.
    Mass,
    /// K is definite, and gives the inner product.
    Buckling,
}

/// Sizes that eigenvalues may have, from those of the rows of K over those of M.
#[derive(Clone, Copy)]
pub(super) struct Scales {
    pub(super) least: f64,
    pub(super) typical: f64,
    pub(super) largest: f64,
    /// The least and the greatest Kᵢᵢ / Mᵢᵢ, with their signs.
    pub(super) quotients: [f64; 2],
}

pub(super) struct Survey {
    pub(super) kind: Kind,
    pub(super) scales: Scales,
    /// Each |Kᵢᵢ|, or what stands for a zero.
    pub(super) stiffnesses: Vec<f64>,
    /// Each |Mᵢᵢ|.
    pub(super) masses: Vec<f64>,
    pub(super) has_positive_diagonal: bool,
    /// Whether M is diagonal.
    pub(super) is_lumped: bool,
}

/// A matrix whose entries are sorted.
struct Rows<'a, T> {
    entries: &'a [Entry<T>],
    starts: Vec<usize>,
    diagonal: Vec<f64>,
}

impl<'a, T: Scalar> Rows<'a, T> {
    fn new(matrix: &'a Triplets<T>) -> Self {
        let entries = &matrix.entries[..];
        let start = |row| entries.partition_point(|entry| (entry.row as usize) < row);
        let starts: Vec<_> = (0..matrix.rows() + 1).into_par_iter().map(start).collect();
        let on_diagonal = |ends: &[usize]| {
            let found = entries[ends[0]..ends[1]].iter().find(|entry| entry.row == entry.column);
            found.map_or(0.0, |entry| entry.value.to_complex().re)
        };
        Self { entries, diagonal: starts.par_windows(2).map(on_diagonal).collect(), starts }
    }

    /// Each row's Σ |aᵢⱼ| / √`units[j]`, over the columns that have a unit.
    fn sums(&self, units: &[f64]) -> Vec<f64> {
        let weights: Vec<_> = units.iter().map(|&unit| if unit > 0.0 { unit.sqrt().recip() } else { 0.0 }).collect();
        let term = |entry: &Entry<T>| entry.value.to_complex().l1_norm() * weights[entry.column as usize];
        self.starts.par_windows(2).map(|ends| self.entries[ends[0]..ends[1]].iter().map(term).sum()).collect()
    }

    /// The first entry off the diagonal that is not zero and passes a test.
    fn find_coupling(&self, test: impl Fn(&Entry<T>) -> bool + Sync) -> Option<&Entry<T>> {
        self.entries.par_iter().find_first(|entry| entry.row != entry.column && entry.value != T::ZERO && test(entry))
    }
}

pub(super) fn indefinite_mass(evidence: &str) -> Error {
    Error::invalid(format!(
        "the mass matrix is not positive semi-definite: {evidence}; for a geometric stiffness, ask for buckling"
    ))
}

pub(super) fn indefinite_stiffness(evidence: &str) -> Error {
    Error::invalid(format!(
        "buckling needs a positive definite stiffness matrix, but {evidence}; check that the supports hold the structure"
    ))
}

impl Survey {
    /// Surveys two sorted matrices of one size. It fails where their entries show that they don't suit the kind.
    pub(super) fn of<T: Scalar>(kind: Kind, stiffness: &Triplets<T>, mass: &Triplets<T>) -> Result<Self> {
        let (k, m) = (Rows::new(stiffness), Rows::new(mass));
        if kind == Kind::Buckling {
            if let Some(row) = k.diagonal.iter().position(|&entry| entry <= 0.0) {
                return Err(indefinite_stiffness(&format!("entry ({row}, {row}), counting from 0, is not positive")));
            }
        } else if let Some(row) = m.diagonal.iter().position(|&entry| entry < 0.0) {
            return Err(indefinite_mass(&format!("entry ({row}, {row}), counting from 0, is negative")));
        } else if let Some(Entry { row, column, .. }) = m.find_coupling(|entry| m.diagonal[entry.row as usize] == 0.0) {
            let evidence = format!("entry ({row}, {row}), counting from 0, is zero, and ({row}, {column}) is not");
            return Err(indefinite_mass(&evidence));
        }

        let [mut stiffnesses, masses] = [&k, &m].map(|rows| Vec::from_iter(rows.diagonal.iter().map(|x| x.abs())));
        let scales = if kind == Kind::Buckling { Scales::of_buckling(&k, &m) } else { Scales::of_vibration(&k, &m) };
        if stiffnesses.contains(&0.0) {
            // A constraint's row is as stiff as eliminating its neighbours makes it.
            let own = stiffnesses.iter().zip(&masses).map(|(&k, &m)| if k > 0.0 { k } else { scales.least * m });
            stiffnesses = own.collect();
            for (row, sum) in k.sums(&stiffnesses).into_iter().enumerate() {
                if stiffnesses[row] == 0.0 {
                    stiffnesses[row] = sum * sum;
                }
            }
        }
        if stiffnesses.contains(&0.0) {
            let sums = k.sums(&vec![1.0; masses.len()]);
            if let Some(row) = (0..masses.len()).find(|&row| sums[row] == 0.0 && masses[row] == 0.0) {
                let message = format!(
                    "row {row} (counting from 0) has neither stiffness nor mass, so every number is an eigenvalue; remove or fix that unknown"
                );
                return Err(Error::Singular { message });
            }
            stiffnesses.iter_mut().zip(sums).filter(|(own, _)| **own == 0.0).for_each(|(own, sum)| *own = sum);
        }
        let (has_positive_diagonal, is_lumped) =
            (k.diagonal.iter().all(|&entry| entry > 0.0), m.find_coupling(|_| true).is_none());
        Ok(Self { kind, scales, stiffnesses, masses, has_positive_diagonal, is_lumped })
    }

    pub(super) fn rows(&self) -> usize {
        self.masses.len()
    }

    /// The rows that have a mass. There are no more finite eigenvalues than that.
    pub(super) fn massive_rows(&self) -> usize {
        if self.kind == Kind::Buckling { self.rows() } else { self.masses.iter().filter(|&&mass| mass > 0.0).count() }
    }

    /// What each row of a residual is multiplied by, so that all have the same units, for values up to this size.
    pub(super) fn weights(&self, size: f64) -> impl Iterator<Item = f64> {
        let stiffest = STIFF * self.scales.least.max(size);
        self.stiffnesses.iter().zip(&self.masses).map(move |(&stiffness, &mass)| match self.kind {
            Kind::Standard => 1.0,
            Kind::Mass => mass.max(stiffness / stiffest).sqrt().recip(),
            Kind::Buckling => stiffness.sqrt().recip(),
        })
    }

    pub(super) fn accuracy<T: Scalar>(&self, tolerance: f64) -> Accuracy {
        // Most rows may have only a token mass, as rotations often do.
        let Scales { least, typical, .. } = self.scales;
        let typical = if self.kind == Kind::Standard { typical } else { typical.min(STIFF * least) };
        Accuracy::of_sizes::<T>(tolerance, least, typical)
    }
}

impl Scales {
    fn of_vibration<T: Scalar>(k: &Rows<'_, T>, m: &Rows<'_, T>) -> Self {
        let (sums, massive) = (k.sums(&m.diagonal), (0..m.diagonal.len()).filter(|&row| m.diagonal[row] > 0.0));
        let (quotient, sum) =
            (|row: usize| k.diagonal[row] / m.diagonal[row], |row: usize| sums[row] / m.diagonal[row].sqrt());
        let sizes = massive.clone().map(|row| if quotient(row) == 0.0 { sum(row) } else { quotient(row).abs() });
        let scales = Self::of_sizes(sizes.collect());
        let quotients = [f64::min, f64::max].map(|pick| massive.clone().map(quotient).reduce(pick).unwrap_or(0.0));
        Self { largest: massive.map(sum).fold(scales.largest, f64::max), quotients, ..scales }
    }

    fn of_buckling<T: Scalar>(k: &Rows<'_, T>, g: &Rows<'_, T>) -> Self {
        Self::of_sizes(g.sums(&k.diagonal).iter().zip(&k.diagonal).map(|(sum, own)| own.sqrt() / sum).collect())
    }

    fn of_sizes(mut sizes: Vec<f64>) -> Self {
        sizes.retain(|size| size.is_normal());
        sizes.par_sort_unstable_by(f64::total_cmp);
        let [least, typical, largest] =
            [0, sizes.len() / 2, sizes.len().saturating_sub(1)].map(|index| sizes.get(index).copied().unwrap_or(1.0));
        Self { least, typical, largest, quotients: [0.0; 2] }
    }
}
