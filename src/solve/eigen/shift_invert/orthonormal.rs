//! Making a block orthonormal, in the inner product of a matrix.
//!
//! Each pass takes out the parts along a basis, and divides by the Cholesky factor of what is left. Two passes are usual, and each
//! has one read-back.

use num_complex::Complex64;

use crate::scalar::epsilon;
use crate::solve::eigen::tall::{combine, gram, remove};
use crate::solve::small::{Vector, dot, product, unit};
use crate::sparse::Csr;
use crate::{Array, Error, Recorder, Result, Scalar, View};

const MOST_PASSES: usize = 6;

/// What is left of a vector is noise, if it is under this many rounding units of what was given.
const NOISE_UNITS: f64 = 8.0;

/// A pass that leaves each unit vector this much of its square has lost no accuracy.
const SETTLED: f64 = 0.5;

/// A block X, as V `along` + Q `within`. The small matrices have a column for each vector of X.
pub(super) struct Split<T> {
    /// Q. It keeps the order of X, without the vectors that add nothing.
    pub(super) block: Array<T>,
    pub(super) along: Vec<Vector>,
    pub(super) within: Vec<Vector>,
}

fn image<T: Scalar>(rec: &mut Recorder<'_>, metric: &Csr<T>, block: &Array<T>) -> Result<Array<T>> {
    let mut image = rec.unwritten(block.len())?;
    metric.multiply_add_block(rec, block.len() / metric.rows(), T::ONE, block, T::ZERO, &mut image)?;
    Ok(image)
}

/// Takes the basis out of a block, and waits for the parts along it and for the Gram matrix of the rest.
pub(super) fn project<T: Scalar>(
    rec: &mut Recorder<'_>,
    metric: &Csr<T>,
    basis: &[View<'_, T>],
    block: &mut Array<T>,
) -> Result<[Vec<Vector>; 2]> {
    let (rows, width) = (metric.rows(), block.len() / metric.rows());
    let heights = Vec::from_iter(basis.iter().map(|panel| panel.len() / rows));
    let len = heights.iter().sum::<usize>() * width;
    let mut sums = rec.unwritten(len + width * width)?;
    if len > 0 {
        let before = image(rec, metric, block)?;
        remove(rec, rows, basis, (block, &before), sums.slice_mut(..len)?)?;
    }
    let after = image(rec, metric, block)?;
    gram(rec, rows, [block.view(), after.view()], sums.slice_mut(len..)?)?;

    let sums: Vector = rec.wait_for(sums.view())?.into_iter().map(T::to_complex).collect();
    if sums.iter().any(|sum| !sum.is_finite()) {
        return Err(Error::NonFinite { message: "the vectors overflowed; use a higher precision".into() });
    }
    let (mut along, mut rest) = (vec![Vector::new(); width], &sums[..]);
    for height in heights {
        for column in &mut along {
            column.extend(rest.split_off(..height).expect("each panel has its sums"));
        }
    }
    Ok([along, rest.chunks(width).map(Vec::from).collect()])
}

/// Waits until a block is orthonormal, and orthogonal to the orthonormal panels of `basis`.
pub(super) fn orthonormalise<T: Scalar>(
    rec: &mut Recorder<'_>,
    metric: &Csr<T>,
    basis: &[View<'_, T>],
    block: Array<T>,
) -> Result<Split<T>> {
    let (rows, width) = (metric.rows(), block.len() / metric.rows());
    let height = basis.iter().map(|panel| panel.len() / rows).sum();
    let within = (0..width).map(|column| unit(width, column)).collect();
    let mut split = Split { block, along: vec![vec![Complex64::ZERO; height]; width], within };
    let mut noise = Vec::new();
    for pass in 1..=MOST_PASSES {
        if split.block.is_empty() {
            break;
        }
        let [along, squares] = project(rec, metric, basis, &mut split.block)?;
        if pass == 1 {
            let size =
                |column: usize| (dot(&along[column], &along[column]).re + squares[column][column].re.abs()).sqrt();
            noise.extend((0..width).map(|column| NOISE_UNITS * epsilon::<T>() * size(column)));
        }
        let matters = |index: usize, length: f64| {
            split.within.iter().zip(&noise).any(|(column, &noise)| length * column[index].norm() > noise)
        };
        let factor = Cholesky::of(&squares, epsilon::<T>(), |index, square| match pass {
            MOST_PASSES => square >= SETTLED,
            _ => matters(index, square.sqrt()),
        });
        for (total, within) in split.along.iter_mut().zip(&mut split.within) {
            total.iter_mut().zip(product(&along, within)).for_each(|(total, part)| *total += part);
            *within = product(&factor.columns, within);
        }
        split.block = combine(rec, rows, &[split.block.view()], &factor.inverse)?;
        if pass > 1 && factor.least_pivot >= SETTLED {
            break;
        }
    }
    Ok(split)
}

/// X = Q R, from the Gram matrix of X.
struct Cholesky {
    /// R, with a row for each vector that is kept.
    columns: Vec<Vector>,
    /// The combination of X that gives each vector of Q.
    inverse: Vec<Vector>,
    least_pivot: f64,
}

impl Cholesky {
    /// `keeps` is asked of each vector, with the square of what is new in it.
    fn of(gram: &[Vector], rounding: f64, keeps: impl Fn(usize, f64) -> bool) -> Self {
        let size = gram.len();
        let mut this = Self { columns: Vec::new(), inverse: Vec::new(), least_pivot: f64::INFINITY };
        // A vector whose pivot is lost in rounding is only magnified. The next pass sees its length, and until then no other
        // vector is projected on it.
        let mut is_sound: Vec<bool> = Vec::new();
        for (index, column) in gram.iter().enumerate() {
            let part =
                |(vector, &is_sound): (&Vector, &bool)| if is_sound { dot(vector, column) } else { Complex64::ZERO };
            let mut parts: Vector = this.inverse.iter().zip(&is_sound).map(part).collect();
            let (pivot, unsure) = (column[index].re - dot(&parts, &parts).re, column[index].re * rounding.powf(0.6));
            let square = pivot.max(unsure);
            if square > 0.0 && keeps(index, square) {
                let mut vector = unit(size, index);
                vector.iter_mut().zip(product(&this.inverse, &parts)).for_each(|(entry, part)| *entry -= part);
                this.inverse.push(vector.into_iter().map(|entry| entry / square.sqrt()).collect());
                this.least_pivot = this.least_pivot.min(square).min(square / column[index].re);
                is_sound.push(pivot > unsure);
                parts.push(square.sqrt().into());
            }
            this.columns.push(parts);
        }
        this.columns.iter_mut().for_each(|column| column.resize(this.inverse.len(), Complex64::ZERO));
        this
    }
}
