//! Rate laws, rules and events: one expression tree, from MathML or TOML text to WGSL.
//!
//! A reader builds [`Formula`]s with `functions`. `bounds` turns one that depends on time into its range over a window,
//! `lower` and `code` turn any into instructions, and `wgsl` writes the part of the kernel that runs them.
//! That kernel is compiled when a run starts. It computes in `f64` made of integers, so every adapter gives the same bits.
//!
//! A law that depends on time is sampled by thinning: a firing is drawn at the law's bound for the window, and kept with the
//! chance of its value over that bound. The same bounds find the moment at which a trigger turns true.

// Only the readers of model files make formulas.

pub(super) mod bounds;
pub(super) mod code;
mod directions;
mod formula;
pub(super) mod functions;
mod lower;
mod operation;
mod product;
pub(super) mod wgsl;

pub(super) use formula::{Formula, Kind, Leaf};
pub(super) use operation::Operation;
pub(super) use product::gather_factors;

use super::Model;
use super::equation::{Equation, Side};
use crate::error::check_limit;
use crate::{Error, Result};

/// In one formula, with the functions and rules that it uses.
pub(super) const MOST_PARTS: usize = 10_000;
pub(super) const MOST_PARTS_IN_MODEL: usize = 1_000_000;
/// The nesting of a formula as it is written.
pub(super) const DEEPEST: usize = 256;
pub(super) const MOST_EVENTS: u64 = 1024;

/// What a well-mixed model has beside its reactions.
#[derive(Clone, Debug)]
pub(super) struct Kinetics {
    /// The seconds in the unit of time that formulas use.
    pub(super) time_unit: f64,
    /// The starting values of the numbers that events set.
    pub(super) variables: Vec<f64>,
    pub(super) events: Vec<Event>,
    /// The species whose counts are only reported, each with its particles. No formula reads those counts.
    pub(super) reports: Vec<(u32, Formula)>,
    /// In all the formulas so far.
    pub(super) parts: usize,
}

/// Assignments that are made when a condition turns true, as SBML defines them.
#[derive(Clone, Debug)]
pub(super) struct Event {
    pub(super) name: String,
    pub(super) trigger: Formula,
    /// The trigger's value before the start.
    pub(super) starts_true: bool,
    /// Whether it still happens if the trigger turns false while it waits.
    pub(super) is_persistent: bool,
    /// Whether its values are worked out when it is triggered, and not when it happens.
    pub(super) uses_trigger_values: bool,
    pub(super) delay: Option<Formula>,
    pub(super) priority: Option<Formula>,
    pub(super) assignments: Vec<(Target, Formula)>,
}

/// A part of a replicate's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Count(u32),
    Variable(u32),
}

impl Default for Kinetics {
    fn default() -> Self {
        Self { time_unit: 1.0, variables: Vec::new(), events: Vec::new(), reports: Vec::new(), parts: 0 }
    }
}

impl Kinetics {
    /// Counts a formula against the limits, before any work is spent on it.
    pub(super) fn admit(&mut self, formula: &Formula) -> Result<()> {
        let parts = formula.parts().take(MOST_PARTS + 1).count();
        self.parts += parts;
        if parts > MOST_PARTS || self.parts > MOST_PARTS_IN_MODEL {
            return Err(too_large());
        }
        Ok(())
    }

    pub(super) fn add_variable(&mut self, value: f64) -> u32 {
        self.variables.push(value);
        self.variables.len() as u32 - 1
    }

    pub(super) fn add_event(&mut self, event: Event) -> Result<()> {
        check_limit("events in a model", self.events.len() as u64 + 1, MOST_EVENTS)?;
        let values = event.assignments.iter().map(|(_, value)| value);
        for formula in values.chain([&event.trigger]).chain(&event.delay).chain(&event.priority) {
            self.admit(formula)?;
        }
        self.events.push(event);
        Ok(())
    }

    pub(super) fn add_report(&mut self, species: u32, particles: Formula) -> Result<()> {
        self.admit(&particles)?;
        self.reports.push((species, particles));
        Ok(())
    }
}

pub(super) fn too_large() -> Error {
    Error::invalid(format!(
        "a model's formulas may have {MOST_PARTS_IN_MODEL} parts in all, and each {MOST_PARTS}, nested {DEEPEST} deep"
    ))
}

impl Model {
    /// Adds a well-mixed reaction whose `law` is its firings in a unit of time. A reversible one is up to two reactions.
    pub(super) fn add_law(&mut self, name: &str, sides: [&Side; 2], law: &Formula, is_reversible: bool) -> Result<()> {
        self.kinetics.admit(law)?;
        let [forward, backward] = [Equation::net(name, sides[0], sides[1])?, Equation::net(name, sides[1], sides[0])?];
        let laws =
            if is_reversible { directions::directions(law, &forward.changes) } else { [law.clone(), 0.0.into()] };
        for (equation, law) in [forward, backward].into_iter().zip(laws).filter(|(_, law)| law.number() != Some(0.0)) {
            let number = self.add_equation(equation, 1.0, &[])?;
            self.reactions[number].law = Some(law);
        }
        Ok(())
    }

    /// Whether it is more than mass action.
    pub(super) fn has_formulas(&self) -> bool {
        let Kinetics { events, reports, .. } = &self.kinetics;
        !events.is_empty() || !reports.is_empty() || self.reactions.iter().any(|reaction| reaction.law.is_some())
    }
}
