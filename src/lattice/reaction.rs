//! Reactions, as users give them and as a model keeps them.

use super::equation::{AT_LEAST_TWO, Equation, NO_REACTANT};
use super::law::Formula;

/// A reaction with mass-action kinetics and at most two reactants.
///
/// The equation is written `A + B -> C`, `2 A -> B`, `-> A` or `A ->`. With Ω the particles that one mole a litre
/// puts in a site, or in a well-mixed volume, the rate k gives these events a second:
///
/// | Reactants | Unit of k | Events a second |
/// |---|---|---|
/// | None | M/s | k Ω |
/// | A | 1/s | k a |
/// | A + B | 1/(M s) | k a b / Ω |
/// | 2 A | 1/(M s) | k a (a − 1) / Ω |
///
/// On a lattice, a rate of order 2 is the one that a well-mixed experiment measures. The rate in a site is higher, to make up
/// for the time that pairs take to meet, unless the model [has site rates](super::Model::use_site_rates).
#[derive(Clone, Debug)]
pub struct Reaction {
    pub(super) equation: String,
    pub(super) rate: f64,
    pub(super) regions: Vec<String>,
}

impl Reaction {
    /// A reaction that happens wherever its products may be. [`Model::add_reaction`](super::Model::add_reaction) checks it.
    pub fn new(equation: impl Into<String>, rate: f64) -> Self {
        Self { equation: equation.into(), rate, regions: Vec::new() }
    }

    /// Limits the reaction to these regions.
    #[must_use]
    pub fn within(self, regions: &[&str]) -> Self {
        Self { regions: regions.iter().map(|&name| name.to_owned()).collect(), ..self }
    }
}

/// A reaction as a model keeps it.
#[derive(Clone, Debug)]
pub(super) struct ModelReaction {
    pub(super) equation: Equation,
    pub(super) rate: f64,
    /// Empty for all regions.
    pub(super) regions: Vec<u8>,
    pub(super) lone: Lone,
    /// In place of mass action, its firings in the model's unit of time. The rate multiplies them.
    pub(super) law: Option<Formula>,
}

/// Firings that a well-mixed reaction of two like reactants has for each particle, beyond those for each pair.
/// SBML's law k a² needs them: with a weight of 1, k a (a − 1) becomes k a².
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lone {
    /// Each particle adds this many pairs.
    pub(super) weight: f64,
    /// Whether a single particle still cannot react.
    pub(super) needs_two: bool,
}

impl Lone {
    /// The reactants of those further events, as the kernel takes them.
    fn key(self, species: u32) -> u32 {
        species << 16 | if self.needs_two { AT_LEAST_TWO } else { NO_REACTANT }
    }
}

/// A term of a well-mixed reaction's rate. The kernels treat each term as a reaction of its own.
#[derive(Clone, Copy)]
pub(super) struct RateTerm {
    /// A factor on the reaction's rate constant.
    pub(super) weight: f64,
    /// Packed as by [`Equation::key`].
    pub(super) reactants: u32,
}

impl ModelReaction {
    /// The terms of its well-mixed rate: one, and a second for its [`Lone`] firings if it has those.
    pub(super) fn terms(&self) -> Vec<RateTerm> {
        let mut terms = vec![RateTerm { weight: 1.0, reactants: self.equation.key() }];
        if self.lone.weight > 0.0 {
            terms.push(RateTerm { weight: self.lone.weight, reactants: self.lone.key(self.equation.reactants[0]) });
        }
        terms
    }

    /// The events a second for each combination of reactants.
    pub(super) fn frequency(&self, particles_per_molar: f64) -> f64 {
        match self.equation.reactants.len() {
            0 => self.rate * particles_per_molar,
            1 => self.rate,
            _ => self.rate / particles_per_molar,
        }
    }
}
