//! The plans that are still to be tried for a right-hand side.
//!
//! While the direct solver is among them, iterations run against its price. Those that this cuts short get another turn if
//! factoring proves dear, and an unhurried one if it proves impossible.

use std::collections::VecDeque;

use super::plan::Plan;
use super::race::Race;
use crate::solve::krylov::Pace;
use crate::solve::{Analysis, Report, Status};

/// A plan, with the pace that it must keep if it races against the direct solver.
#[derive(Clone, Copy)]
pub(super) struct PacedPlan {
    pub(super) plan: Plan,
    pub(super) pace: Option<Pace>,
}

pub(super) struct Queue {
    waiting: VecDeque<Plan>,
    cut_short: Vec<Plan>,
    race: Option<Race>,
    is_hermitian: bool,
}

impl Queue {
    /// With `repeats_first`, the first plan gets a second turn, as a preconditioner does that was only updated.
    pub(super) fn new(plans: Vec<Plan>, race: Option<Race>, repeats_first: bool) -> Self {
        let is_hermitian = plans.iter().any(|plan| plan.method.needs_hermitian());
        let mut waiting = VecDeque::from(plans);
        if repeats_first {
            waiting.push_front(waiting[0]);
        }
        Self { waiting, cut_short: Vec::new(), race, is_hermitian }
    }

    /// Whether the plans were made for a Hermitian matrix.
    pub(super) fn is_hermitian(&self) -> bool {
        self.is_hermitian
    }

    pub(super) fn next(&mut self) -> Option<PacedPlan> {
        loop {
            let plan = self.waiting.pop_front()?;
            let is_racing = !plan.is_exact && self.waiting.iter().any(|later| later.is_direct());
            let Some(race) = self.race.as_ref().filter(|_| is_racing) else {
                return Some(PacedPlan { plan, pace: None });
            };
            match race.pace(plan) {
                Some(pace) => return Some(PacedPlan { plan, pace: Some(pace) }),
                None => self.cut_short.push(plan),
            }
        }
    }

    /// Charges a plan that raced for its iterations, and remembers it if the race cut it short.
    pub(super) fn note(&mut self, PacedPlan { plan, pace }: PacedPlan, report: &Report) {
        let Some((race, pace)) = self.race.as_mut().zip(pace) else { return };
        race.charge(plan, report.iterations);
        if report.status == Status::Stagnated && report.iterations >= pace.grace {
            self.cut_short.push(plan);
        }
    }

    /// Puts the direct solver's plan behind the iterations again if its `analysis` shows it to be dear, and says so.
    pub(super) fn postpones(&mut self, direct: Plan, analysis: &Analysis) -> bool {
        let is_dear = self.race.as_mut().is_some_and(|race| race.finds_dear(analysis));
        if is_dear {
            self.take_back();
            let place = self.waiting.iter().position(|plan| plan.is_exact).unwrap_or(self.waiting.len());
            self.waiting.insert(place, direct);
        }
        is_dear
    }

    /// Notes that a plan could not be run. If its factors showed the matrix to be singular, no others need be made.
    pub(super) fn note_unfit(&mut self, plan: Plan, is_singular: bool) {
        if is_singular {
            self.waiting.retain(|plan| !plan.is_exact);
        } else if plan.is_direct() {
            self.take_back();
        }
    }

    /// Puts the plans that were cut short back at the front.
    fn take_back(&mut self) {
        self.cut_short.drain(..).rev().for_each(|plan| self.waiting.push_front(plan));
    }
}
