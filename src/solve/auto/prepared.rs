//! A plan with its operators built.

use super::plan::Plan;
use super::subject::{Operators, Request};
use super::{Auto, Preconditioning};
use crate::solve::krylov::{KnownUnits, Stopping, System};
use crate::solve::{DefectCorrection, Method, NullSpace, Report, Solver, SpikeReport};
use crate::sparse::Format;
use crate::{Operator, Result, Scalar, View, ViewMut};

impl<T: Scalar> Operators<T> {
    fn solver(&self, method: Method) -> Solver<'_, T> {
        let (preconditioner, adjoint) = (self.preconditioner.as_deref(), self.adjoint.as_deref());
        let system = System { preconditioner, adjoint, ..System::new(self.matrix.as_ref()) };
        Solver { method, system, stopping: Stopping::default(), units: KnownUnits::default() }
    }
}

enum Precision<T: Scalar> {
    Full(Operators<T>),
    /// Those of the matrix times a power of two.
    Single(Operators<T::Single>, f64),
}

pub(super) struct Prepared<T: Scalar> {
    pub(super) plan: Plan,
    pub(super) format: Format,
    pub(super) spike: Option<SpikeReport>,
    pub(super) dependent_columns: u32,
    precision: Precision<T>,
}

impl<T: Scalar> Prepared<T> {
    pub(super) fn new(auto: &Auto<'_, T>, plan: Plan) -> Result<Self> {
        // SPIKE rounds its own factors, after it has scaled the matrix.
        if plan.mixed && plan.preconditioning != Preconditioning::Spike {
            let (single, scale) = auto.matrix.in_single_precision()?;
            let null_space = auto.null_space.map(|space| space.rounded(single.gpu())).transpose()?;
            let operators = single.operators(request(auto, plan, null_space.as_ref()))?;
            return Ok(Self {
                plan,
                format: operators.format,
                spike: None,
                dependent_columns: 0,
                precision: Precision::Single(operators, scale),
            });
        }
        let mut operators = auto.matrix.operators(request(auto, plan, auto.null_space))?;
        Ok(Self {
            plan,
            format: operators.format,
            spike: operators.spike.take(),
            dependent_columns: operators.dependent_columns,
            precision: Precision::Full(operators),
        })
    }

    pub(super) fn solve<'s>(
        &'s self,
        (matrix, null_space, units): (&'s dyn Operator<T>, Option<&'s NullSpace<T>>, KnownUnits),
        stopping: Stopping<'s>,
        (b, x): (View<'s, T>, ViewMut<'s, T>),
    ) -> Result<Report> {
        match &self.precision {
            Precision::Full(operators) => {
                let solver = operators.solver(self.plan.method);
                Solver { system: System { null_space, ..solver.system }, stopping, units, ..solver }.solve(b, x)
            }
            Precision::Single(operators, scale) => {
                let mut solver = DefectCorrection::new(matrix, operators.solver(self.plan.method));
                (solver.system.null_space, solver.stopping, solver.inner_scale) = (null_space, stopping, *scale);
                solver.units = units;
                solver.solve(b, x)
            }
        }
    }
}

fn request<'a, T: Scalar, U: Scalar>(
    auto: &Auto<'_, T>,
    Plan { method, preconditioning, mixed, .. }: Plan,
    null_space: Option<&'a NullSpace<U>>,
) -> Request<'a, U> {
    let spike = if mixed { auto.spike.clone().single_precision(true) } else { auto.spike.clone() };
    Request { method, preconditioning, null_space, storage: auto.storage, spike }
}
