//! The eigenvalues of a dense Hermitian matrix of a thousand rows or so, and the vectors of some of them.
//!
//! Householder's reflections make it tridiagonal, and implicit QL steps diagonal. Both are kept, and are applied only to the vectors
//! that are asked for. Errors are a few rounding units of the largest value.

use num_complex::Complex64;
use rayon::prelude::*;

use super::Vector;

const MOST_STEPS: usize = 60;

/// The vectors that go through the rotations together.
const STRIP: usize = 32;

/// The entries that are worth a task of their own.
const TASK_ENTRIES: usize = 1 << 15;

/// A vector as its real and imaginary parts. The second is empty if the matrix is real.
#[derive(Clone)]
struct SplitVector {
    re: Vec<f64>,
    im: Vec<f64>,
}

/// Four sums, so that the additions don't wait for each other.
fn real_dot(x: &[f64], y: &[f64]) -> f64 {
    let (len, mut sums, mut index) = (x.len().min(y.len()), [0.0; 4], 0);
    while index + 4 <= len {
        sums[0] += x[index] * y[index];
        sums[1] += x[index + 1] * y[index + 1];
        sums[2] += x[index + 2] * y[index + 2];
        sums[3] += x[index + 3] * y[index + 3];
        index += 4;
    }
    sums.iter().sum::<f64>() + (index..len).map(|index| x[index] * y[index]).sum::<f64>()
}

fn real_add(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}

/// Where two lengths differ, the operations take the shorter.
impl SplitVector {
    fn new(entries: &[Complex64], is_real: bool) -> Self {
        let im = if is_real { Vec::new() } else { entries.iter().map(|entry| entry.im).collect() };
        Self { re: entries.iter().map(|entry| entry.re).collect(), im }
    }

    fn at(&self, index: usize) -> Complex64 {
        Complex64::new(self.re[index], self.im.get(index).copied().unwrap_or(0.0))
    }

    fn dot(&self, other: &Self) -> Complex64 {
        Complex64::new(
            real_dot(&self.re, &other.re) + real_dot(&self.im, &other.im),
            real_dot(&self.re, &other.im) - real_dot(&self.im, &other.re),
        )
    }

    fn add(&mut self, factor: Complex64, other: &Self) {
        real_add(&mut self.re, factor.re, &other.re);
        real_add(&mut self.re, -factor.im, &other.im);
        real_add(&mut self.im, factor.re, &other.im);
        real_add(&mut self.im, factor.im, &other.re);
    }
}

/// A rotation of a row and the next.
struct Rotation {
    row: usize,
    cosine: f64,
    sine: f64,
}

pub(in crate::solve) struct Spectrum {
    /// In no order.
    pub(in crate::solve) values: Vec<f64>,
    is_real: bool,
    /// The v of each I − v vᴴ, in the order in which they were made.
    reflections: Vec<SplitVector>,
    /// The diagonal scaling that makes the tridiagonal matrix real.
    phases: Vector,
    rotations: Vec<Rotation>,
}

impl Spectrum {
    /// The spectrum of the matrix whose columns start with these entries, down to the diagonal.
    pub(in crate::solve) fn of(upper: &[Vector]) -> Self {
        let (size, is_real) = (upper.len(), upper.iter().flatten().all(|entry| entry.im == 0.0));
        let whole = |column: usize| {
            let below = (column + 1..size).map(|row| upper[row][column].conj());
            let above = upper[column][..column].iter().copied().chain([upper[column][column].re.into()]);
            SplitVector::new(&Vec::from_iter(above.chain(below)), is_real)
        };
        let mut columns: Vec<_> = (0..size).map(whole).collect();
        let (mut values, mut couplings, mut reflections) = (vec![0.0; size], vec![Complex64::ZERO; size], Vec::new());
        while let Some(last) = columns.pop() {
            let rest = columns.len();
            values[rest] = last.re[rest];
            if let Some((coupling, reflection)) = reflection_of((0..rest).map(|row| last.at(row)).collect()) {
                let reflection = SplitVector::new(&reflection, is_real);
                reflect(&mut columns, &reflection);
                couplings[rest - 1] = coupling;
                reflections.push(reflection);
            }
        }
        let mut phases = vec![Complex64::ONE; size];
        for row in 1..size {
            phases[row] = phase_of(phases[row - 1] * couplings[row - 1].conj());
        }
        let rotations = diagonalise(&mut values, couplings.iter().map(|coupling| coupling.norm()).collect());
        Self { values, is_real, reflections, phases, rotations }
    }

    /// The unit vectors of the values with these indices.
    pub(in crate::solve) fn vectors(&self, indices: &[usize]) -> Vec<Vector> {
        indices.par_chunks(STRIP).flat_map_iter(|strip| self.strip_of_vectors(strip)).collect()
    }

    fn strip_of_vectors(&self, indices: &[usize]) -> Vec<Vector> {
        let (size, width) = (self.values.len(), indices.len());
        let mut rows = vec![0.0; size * width];
        indices.iter().enumerate().for_each(|(column, &row)| rows[row * width + column] = 1.0);
        for &Rotation { row, cosine, sine } in self.rotations.iter().rev() {
            let (upper, lower) = rows[row * width..(row + 2) * width].split_at_mut(width);
            for (x, y) in upper.iter_mut().zip(lower) {
                (*x, *y) = (cosine * *x + sine * *y, cosine * *y - sine * *x);
            }
        }
        let vector = |column: usize| {
            let entries: Vector = (0..size).map(|row| self.phases[row] * rows[row * width + column]).collect();
            let mut vector = SplitVector::new(&entries, self.is_real);
            self.reflections.iter().rev().for_each(|reflection| vector.add(-reflection.dot(&vector), reflection));
            (0..size).map(|row| vector.at(row)).collect()
        };
        (0..width).map(vector).collect()
    }
}

fn phase_of(number: Complex64) -> Complex64 {
    if number.norm().is_normal() { number / number.norm() } else { Complex64::ONE }
}

/// The v for which I − v vᴴ leaves only the last entry of a vector, and what that becomes. There is none for zeros.
fn reflection_of(mut vector: Vector) -> Option<(Complex64, Vector)> {
    let square = Some(vector.iter().map(Complex64::norm_sqr).sum::<f64>()).filter(|square| square.is_normal())?;
    let last = vector.last_mut()?;
    let (image, scale) = (-phase_of(*last) * square.sqrt(), (square + square.sqrt() * last.norm()).sqrt());
    *last -= image;
    Some((image, vector.into_iter().map(|entry| entry / scale).collect()))
}

/// Applies I − v vᴴ to both sides of a Hermitian matrix.
fn reflect(columns: &mut [SplitVector], v: &SplitVector) {
    let at_once = TASK_ENTRIES.div_ceil(columns.len());
    let image: Vector = columns.par_iter().with_min_len(at_once).map(|column| column.dot(v)).collect();
    let mut w = SplitVector::new(&image, v.im.is_empty());
    w.add((-0.5 * v.dot(&w).re).into(), v);
    columns.par_iter_mut().enumerate().with_min_len(at_once).for_each(|(index, column)| {
        column.add(-w.at(index).conj(), v);
        column.add(-v.at(index).conj(), &w);
    });
}

/// Turns the diagonal of a real tridiagonal matrix into its eigenvalues. `couplings[i]` joins rows i and i + 1, and the last is 0.
fn diagonalise(diagonal: &mut [f64], mut couplings: Vec<f64>) -> Vec<Rotation> {
    let largest = diagonal.iter().chain(&couplings).fold(0.0, |largest, entry| entry.abs().max(largest));
    let (negligible, mut rotations) = (f64::EPSILON * largest / 16.0, Vec::new());
    for top in 0..diagonal.len() {
        for _ in 0..MOST_STEPS {
            let bottom = (top..diagonal.len()).find(|&row| couplings[row].abs() <= negligible).unwrap_or(top);
            if bottom == top {
                break;
            }
            // Wilkinson's shift is the eigenvalue of the top 2 x 2 block that is nearer to its corner.
            let slope = (diagonal[top + 1] - diagonal[top]) / (2.0 * couplings[top]);
            let shift = diagonal[top] - couplings[top] / (slope + slope.hypot(1.0).copysign(slope));
            let (mut lead, mut bulge) = (diagonal[bottom] - shift, couplings[bottom - 1]);
            for row in (top..bottom).rev() {
                let length = lead.hypot(bulge);
                let (cosine, sine) = if length == 0.0 { (1.0, 0.0) } else { (lead / length, bulge / length) };
                couplings[row + 1] = if row + 1 < bottom { length } else { 0.0 };
                let turned = sine * (diagonal[row] - diagonal[row + 1]) + 2.0 * cosine * couplings[row];
                diagonal[row] -= sine * turned;
                diagonal[row + 1] += sine * turned;
                couplings[row] = cosine * turned - couplings[row];
                if row > top {
                    (lead, bulge) = (couplings[row], sine * couplings[row - 1]);
                    couplings[row - 1] *= cosine;
                }
                rotations.push(Rotation { row, cosine, sine });
            }
        }
    }
    rotations
}
