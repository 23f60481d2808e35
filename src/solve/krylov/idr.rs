//! IDR(s) with biorthogonal residuals, after van Gijzen and Sonneveld (2011).
//!
//! A cycle is s steps that each make the residual orthogonal to one more shadow vector, and one that minimises it.
//! The new direction's dot products with all the shadows are made at once, and a small triangle gives the rest.

use super::context::Context;
use super::engine::Steps;
use super::formulas::{Formulas, Term};
use super::solver::solver;
use super::state::{OWN, X_SCALE};
use super::system::System;
use super::vectors::Factor::{Minus, One, Plus, Zero};
use super::vectors::{Factor, Update};
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

pub(super) const MOST_SHADOWS: usize = 8;

/// The cosine between the residual and its product below which omega is enlarged (Sleijpen and van der Vorst, 1995).
const LEAST_COSINE: f64 = 0.7;

const OMEGA: usize = OWN;
const STEP: usize = OWN + 1;
const X_STEP: usize = OWN + 2;
const SQUARED_RESIDUAL: usize = OWN + 3;
/// The residual's dot product with each shadow.
const SHADOWED: usize = OWN + 4;
/// The multiples of the directions in an update.
const MULTIPLES: usize = SHADOWED + MOST_SHADOWS;

/// The cell of a shadow's dot product with the product of a direction, which is no later than it.
const fn triangle(shadow: usize, direction: usize) -> usize {
    MULTIPLES + MOST_SHADOWS + shadow * MOST_SHADOWS + direction
}

solver! {
    /// IDR(s), for any nonsingular matrix. With s = 4 it often needs fewer products than BiCGStab.
    ///
    /// An iteration applies the matrix and the preconditioner once. The preconditioner is applied on the right.
    ///
    /// It is called as in the example of [`Cg`](super::Cg).
    Idr = IDR, shadows(usize)
}

pub(super) struct Workspace<T: Scalar> {
    shadows: Vec<Array<T>>,
    /// The directions, and their products.
    u: Vec<Array<T>>,
    g: Vec<Array<T>>,
    v: Array<T>,
    z: Option<Array<T>>,
}

/// Substitutes forward in the triangle's rows and columns from `first` to `end`, and stores the solution in
/// [`MULTIPLES`]. `sides` has a term for each row from `first` on, and those past `end` are left with their remainders.
fn substitute<'f>(f: &'f Formulas, first: usize, end: usize, sides: &mut [Term<'f>]) {
    for column in first..end {
        let solved = (sides[column - first] / f.cell(triangle(column, column))).store(MULTIPLES + column);
        for (side, row) in sides.iter_mut().zip(first..).skip(column - first + 1) {
            *side = *side - solved * f.cell(triangle(row, column));
        }
    }
}

/// Vectors, the first of which is number `first`, with their multiples.
fn multiples<T: Scalar>(
    sign: fn(usize) -> Factor,
    first: usize,
    vectors: &[Array<T>],
) -> impl Iterator<Item = (Factor, View<'_, T>)> {
    vectors.iter().zip(first..).map(move |(vector, index)| (sign(MULTIPLES + index), vector.view()))
}

/// Leaves each shadow's dot product with x in its slot, from the shadow `first` on.
fn shadow<T: Scalar>(cx: &mut Context<'_, '_, T>, shadows: &[Array<T>], first: usize, x: &Array<T>) -> Result<()> {
    shadows.iter().enumerate().skip(first).try_for_each(|(slot, shadow)| cx.dot(slot, shadow.view(), x.view()))
}

impl<T: Scalar> Workspace<T> {
    pub(super) fn new(rec: &mut Recorder<'_>, system: System<'_, T>, count: usize) -> Result<Self> {
        let (mut shadows, [v]) = (system.vector_list(rec, count)?, system.vectors(rec)?);
        shadows
            .iter_mut()
            .zip(0..)
            .try_for_each(|(shadow, stream)| system.randomise(rec, stream, shadow.view_mut()))?;
        let (u, g) = (system.vector_list(rec, count)?, system.vector_list(rec, count)?);
        Ok(Self { shadows, u, g, v, z: system.preconditioned_vector(rec)? })
    }

    /// Replaces direction `k`, and finds the step along it.
    fn new_direction(&mut self, cx: &mut Context<'_, '_, T>, r: &Array<T>, k: usize) -> Result<()> {
        let count = self.shadows.len();
        if k == 0 {
            shadow(cx, &self.shadows, 0, r)?;
        }
        cx.compute(|f| {
            let side = |row| if k == 0 { f.dot(row).store(SHADOWED + row) } else { f.cell(SHADOWED + row) };
            substitute(f, k, count, &mut (k..count).map(side).collect::<Vec<_>>());
        })?;
        Update::new(Zero, &mut self.v).plus(One, r).plus_all(multiples(Minus, k, &self.g[k..])).record(cx)?;
        let z = cx.preconditioned(self.v.view(), &mut self.z)?;
        let ((earlier_u, u), (earlier_g, g)) = (self.u.split_at_mut(k), self.g.split_at_mut(k));
        let (u, later_u) = u.split_at_mut(1);
        let direction = Update::new(Plus(MULTIPLES + k), &mut u[0]).plus(Plus(OMEGA), z);
        direction.plus_all(multiples(Plus, k + 1, later_u)).record(cx)?;
        cx.product(u[0].view(), &mut g[0])?.with_dot(0, &self.shadows[0]).record(cx)?;
        shadow(cx, &self.shadows, 1, &g[0])?;

        cx.compute(|f| {
            let mut column: Vec<_> = (0..count).map(|row| f.dot(row)).collect();
            substitute(f, 0, k, &mut column);
            let step = (f.cell(SHADOWED + k) / column[k]).store(STEP);
            (step * f.cell(X_SCALE)).store(X_STEP);
            for (row, entry) in column.into_iter().enumerate().skip(k) {
                (f.cell(SHADOWED + row) - step * entry.store(triangle(row, k))).store(SHADOWED + row);
            }
        })?;
        if k > 0 {
            Update::new(One, &mut u[0]).plus_all(multiples(Minus, 0, earlier_u)).record(cx)?;
            Update::new(One, &mut g[0]).plus_all(multiples(Minus, 0, earlier_g)).record(cx)?;
        }
        Ok(())
    }
}

/// The step that nearly minimises the residual, from the square of its product and their dot product.
fn find_omega(f: &Formulas) {
    let (residual, product) = (f.cell(SQUARED_RESIDUAL).sqrt(), f.dot(0).sqrt());
    let cosine = (f.dot(1).conj() / (residual * product)).or(LEAST_COSINE);
    let enlargement = (f.constant(LEAST_COSINE) / (cosine * cosine.conj()).sqrt()).max(f.constant(1.0));
    ((cosine * enlargement * residual / product).store(OMEGA).store(STEP) * f.cell(X_SCALE)).store(X_STEP);
}

impl<T: Scalar> Steps<T> for Workspace<T> {
    fn slots(&self) -> usize {
        self.shadows.len().max(2)
    }

    fn start(&mut self, cx: &mut Context<'_, '_, T>, _: &mut Array<T>) -> Result<()> {
        self.u.iter_mut().chain(&mut self.g).try_for_each(|vector| cx.rec.fill(vector, T::ZERO))?;
        let diagonal = (0..self.shadows.len()).map(|index| triangle(index, index));
        cx.compute(|f| {
            let mut one = f.constant(1.0).store(OMEGA);
            for cell in diagonal {
                one = one.store(cell);
            }
        })
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        let k = cx.step % (self.shadows.len() + 1);
        let (direction, product) = if k < self.shadows.len() {
            self.new_direction(cx, r, k)?;
            (self.u[k].view(), &self.g[k])
        } else {
            let z = cx.preconditioned(r.view(), &mut self.z)?;
            cx.product(z, &mut self.v)?.with_square(0).with_dot(1, &*r).record(cx)?;
            cx.compute(find_omega)?;
            (z, &self.v)
        };
        Update::new(One, x).plus(Plus(X_STEP), direction).record(cx)?;
        Update::new(One, r).plus(Minus(STEP), product).with_square(0).record(cx)?;
        cx.compute(|f| f.dot(0).store(SQUARED_RESIDUAL).finish_iteration())
    }
}
