//! Weighing iterations against a factorisation.
//!
//! The *price* is the estimated time of factoring, shared among the right-hand sides. Iterations get a share of it as their
//! *grace*. After that they go on only while their rate would end the solve within the whole price.

use super::Preconditioning;
use super::plan::Plan;
use crate::Scalar;
use crate::solve::krylov::Pace;
use crate::solve::prices::{analysis_seconds, product_seconds};
use crate::solve::{Analysis, Coarsening, Method};
use crate::sparse::Csr;

/// Iterations may take this share of the price of factoring before they must show progress.
const GRACE: f64 = 0.25;

/// A residual that stands still says little under CG, which gains on the error all the same. Other methods get this share of the grace.
const WITHOUT_CG: f64 = 0.4;

/// A plan that cannot be given this many iterations is not worth setting up.
const FEWEST_ITERATIONS: usize = 16;

/// The share of a factorisation's time that each right-hand side takes.
const SWEEP: f64 = 0.03;

/// All times are for each right-hand side.
pub(super) struct Race {
    rows: f64,
    entries: f64,
    columns: f64,
    coarsening: Coarsening,
    /// The times of a product with the matrix, and of its analysis.
    product: f64,
    analysis: f64,
    /// What is left of the price of factoring, and of its share for iterations that show no progress.
    price: f64,
    grace: f64,
    is_analysed: bool,
}

fn grace_of(plan: Plan) -> f64 {
    if plan.method.is(Method::CG) { 1.0 } else { WITHOUT_CG }
}

/// The time of a plan's set-up, and of each of its iterations.
struct Times {
    setup: f64,
    iteration: f64,
}

impl Race {
    /// Until the matrix has been analysed, the price is that of the analysis, which is most of it for a 2D mesh.
    pub(super) fn new<T: Scalar>(matrix: &Csr<T>, columns: usize, coarsening: Coarsening) -> Self {
        let (rows, entries, columns) = (matrix.rows() as f64, matrix.entries() as f64, columns as f64);
        let (product, analysis) = (product_seconds(matrix), analysis_seconds(matrix));
        let price = analysis / columns + 10.0 * product;
        Self { rows, entries, columns, coarsening, product, analysis, price, grace: GRACE * price, is_analysed: false }
    }

    fn times(&self, plan: Plan) -> Times {
        let [setup, preconditioner] = match plan.preconditioning {
            Preconditioning::Amg => {
                let [setup, cycle] = match self.coarsening {
                    Coarsening::EnergyMinimising => [2.5, 2.0],
                    Coarsening::IdealRestriction => [2.0, 2.0],
                    _ => [1.0; 2],
                };
                [setup * (0.012 + 4e-9 * self.entries), cycle * (2e-4 + 5.0 * self.product)]
            }
            Preconditioning::Ic0 | Preconditioning::Ilu0 => {
                [0.03 + 1e-8 * self.entries, 1e-5 * self.rows.sqrt() + self.product]
            }
            _ => [0.0; 2],
        };
        let products = if plan.method.is(Method::CG) || plan.method.is(Method::MINRES) { 1.0 } else { 2.0 };
        Times { setup: setup / self.columns, iteration: products * (self.product + preconditioner) }
    }

    /// How long a plan may iterate, unless it is not worth starting.
    pub(super) fn pace(&self, plan: Plan) -> Option<Pace> {
        let Times { setup, iteration } = self.times(plan);
        let [grace, most] = [self.grace, self.price].map(|seconds| ((seconds - setup) / iteration) as usize);
        let own_grace = ((self.grace * grace_of(plan) - setup) / iteration) as usize;
        (grace >= FEWEST_ITERATIONS).then_some(Pace { grace: own_grace.max(FEWEST_ITERATIONS), most })
    }

    pub(super) fn charge(&mut self, plan: Plan, iterations: usize) {
        let Times { setup, iteration } = self.times(plan);
        let seconds = setup + iteration * iterations as f64;
        (self.price, self.grace) = (self.price - seconds, self.grace - seconds / grace_of(plan));
    }

    /// Takes the price from an analysis, the first time. Returns whether it is so high that iterations deserve another turn.
    pub(super) fn finds_dear(&mut self, analysis: &Analysis) -> bool {
        let price = analysis.seconds() * (1.0 / self.columns + SWEEP);
        let is_dear = !self.is_analysed && price > 2.0 * self.analysis;
        (self.price, self.grace, self.is_analysed) = (price, GRACE * price, true);
        is_dear
    }
}
