//! The factors of a band by any method, in the matrix's precision or in single.

use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use super::band::Band;
use super::partitions::Partitions;
use crate::banded::{
    Coupling, Entries, Factoring, Method, Orientation, Partitioned, Pivoted, PivotedPlan, Plan, Precision, Solve,
    in_precision, with_factors,
};
use crate::{Array, Error, Gpu, Recorder, Result, Scalar, View, ViewMut};

/// The layout of factors, before anything is allocated.
pub(super) enum Design {
    Partitioned(Box<Plan>),
    Pivoted(Box<PivotedPlan>),
}

/// The device memory that factors take, or may take.
#[derive(Clone, Copy)]
pub(super) struct Bytes {
    pub(super) largest_array: u64,
    pub(super) all: u64,
}

impl Design {
    pub(super) fn new<T: Scalar>(
        gpu: &Gpu,
        partitions: &Partitions,
        method: Method,
        options: &Factoring,
    ) -> Result<Self> {
        if method == Method::Orthogonal {
            return Err(Error::invalid("the orthogonal method is only for a banded::Band; choose another"));
        }
        let design = match (options.is_rounded::<T>(), T::COMPLEX) {
            (false, _) => Self::of::<T>,
            (true, false) => Self::of::<f32>,
            (true, true) => Self::of::<Complex32>,
        };
        design(gpu, partitions, Coupling::of(method, options.tips))
    }

    fn of<U: Scalar>(gpu: &Gpu, partitions: &Partitions, coupling: Option<Coupling>) -> Result<Self> {
        let Partitions { systems, blocks, second_order, .. } = partitions;
        Ok(match coupling {
            Some(coupling) => Self::Partitioned(Plan::new::<U>(gpu, blocks, second_order.clone(), coupling)?.into()),
            None => Self::Pivoted(PivotedPlan::new::<U>(gpu, systems)?.into()),
        })
    }

    pub(super) fn bytes(&self) -> Bytes {
        match self {
            Self::Partitioned(plan) => Bytes { largest_array: plan.largest_array_bytes(), all: plan.device_bytes() },
            Self::Pivoted(plan) => Bytes { largest_array: plan.largest_array_bytes(), all: plan.device_bytes() },
        }
    }

    fn position(&self, row: u32, column: u32) -> Option<u32> {
        match self {
            Self::Partitioned(plan) => plan.position(row as usize, column as usize),
            Self::Pivoted(plan) => plan.position(row as usize, column as usize),
        }
    }
}

enum Stored<U> {
    Partitioned(Box<Partitioned<U>>),
    Pivoted(Box<Pivoted<U>>),
}

impl<U: Scalar> Stored<U> {
    fn new(gpu: &Gpu, design: Design) -> Result<Self> {
        Ok(match design {
            Design::Partitioned(plan) => Self::Partitioned(Partitioned::new(gpu, *plan)?.into()),
            Design::Pivoted(plan) => Self::Pivoted(Pivoted::new(gpu, *plan)?.into()),
        })
    }

    fn factor<T: Scalar>(&mut self, positions: View<'_, u32>, band: &Band<T>) -> Result<usize> {
        let gpu = positions.gpu();
        let values = gpu.upload(&rounded::<U>(band.entries.iter().map(|entry| entry.value.to_complex())))?;
        let entries = Entries::Sparse { positions, values: values.view() };
        match self {
            Self::Pivoted(factors) => factors.factor(&entries).map(|()| 0),
            Self::Partitioned(factors) => {
                let mut rec = gpu.record();
                factors.factor(&mut rec, &entries)?;
                rec.submit()?;
                factors.boosted_pivots()
            }
        }
    }
}

impl<U: Scalar> Solve<U> for Stored<U> {
    fn solve(&self, rec: &mut Recorder<'_>, b: View<'_, U>, x: ViewMut<'_, U>, orientation: Orientation) -> Result<()> {
        match self {
            Self::Partitioned(factors) => factors.solve(rec, b, x, orientation),
            Self::Pivoted(factors) => factors.solve(rec, b, x, orientation),
        }
    }
}

fn rounded<U: Scalar>(values: impl Iterator<Item = Complex64>) -> Vec<U> {
    values.map(|value| U::from_parts(value.re, value.im)).collect()
}

pub(super) struct Factors<T> {
    pub(super) method: Method,
    pub(super) bytes: u64,
    /// Where each of the band's entries is stored.
    positions: Array<u32>,
    stored: Precision<Stored<T>, Stored<f32>, Stored<Complex32>>,
}

impl<T: Scalar> Factors<T> {
    pub(super) fn new(gpu: &Gpu, design: Design, method: Method, band: &Band<T>, options: &Factoring) -> Result<Self> {
        let positions =
            band.entries.par_iter().map(|entry| design.position(entry.row, entry.column).unwrap_or(u32::MAX));
        let (positions, bytes) = (gpu.upload(&positions.collect::<Vec<_>>())?, design.bytes().all);
        let stored = in_precision!(T, options.is_rounded::<T>(), Stored::new(gpu, design)?);
        Ok(Self { method, bytes, positions, stored })
    }

    /// Factors the band's values, waits, and returns the number of boosted pivots.
    pub(super) fn factor(&mut self, band: &Band<T>) -> Result<usize> {
        with_factors!(&mut self.stored, stored => stored.factor(self.positions.view(), band))
    }

    pub(super) fn apply(&self, rec: &mut Recorder<'_>, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<()> {
        self.stored.solve(rec, b, x, Orientation::Plain)
    }

    /// Whether a trial solve keeps about half of the factors' digits, so that an iteration or two will restore the rest.
    pub(super) fn prove_accurate(&self, band: &Band<T>) -> Result<bool> {
        let is_double = size_of::<T::Real>() == 8 && matches!(self.stored, Precision::Full(_));
        // The trial solution is a fixed vector with no pattern.
        let chirp = |index: usize| (index as f64).powi(2).cos();
        let product = band.times(&rounded((0..band.size).map(|index| chirp(index).into())));
        let allowed = product.iter().map(|b| b.norm()).fold(0.0, f64::max) * if is_double { 1e-7 } else { 1e-3 };
        // The nudge takes b out of a singular band's range, so that singular factors fail too.
        let nudged = product.iter().enumerate().map(|(index, b)| b + (4.0 * allowed).copysign(chirp(3 * index)));
        let host_b = rounded::<T>(nudged);
        let gpu = self.positions.gpu();
        let (b, mut x, mut rec) = (gpu.upload(&host_b)?, gpu.zeros(band.size)?, gpu.record());
        self.apply(&mut rec, b.view(), x.view_mut())?;
        rec.submit()?;
        Ok(band.times(&x.to_vec()?).iter().zip(host_b).all(|(product, b)| (product - b.to_complex()).norm() <= allowed))
    }
}
