//! SBML reactions as mass-action ones.

use std::cell::Cell;
use std::collections::HashMap;

use super::element::{Element, by_id};
use super::math::{Evaluator, MOST_STEPS_IN_MODEL, Polynomial, Symbols};
use crate::Result;
use crate::lattice::Model;
use crate::lattice::reaction::{Equation, Lone, Side};

pub(super) struct Reactions<'a> {
    pub(super) globals: Symbols<'a>,
    pub(super) functions: HashMap<&'a str, Element<'a>>,
    /// For each species, whether reactions leave it alone.
    pub(super) is_fixed: Vec<bool>,
    /// The events a second in one unit of a kinetic law.
    pub(super) events_per_unit: f64,
    /// The parts of the laws so far.
    pub(super) steps: Cell<usize>,
}

impl Reactions<'_> {
    /// Adds a reaction for each term of the kinetic law: forwards for a positive one, and backwards for a negative one.
    /// A species in the term that is not consumed is a catalyst.
    pub(super) fn add(&self, model: &mut Model, reaction: Element<'_>) -> Result<()> {
        let id = reaction.need("id")?;
        if reaction.flag("fast")? == Some(true) {
            return Err(reaction.unsupported(format_args!("the `fast` reaction {id}")));
        }
        let sides = [self.side(model, reaction, "listOfReactants")?, self.side(model, reaction, "listOfProducts")?];
        reaction.locate(Equation::new(id, &sides[0], &sides[1]))?;
        let law = reaction.child("kineticLaw").filter(|law| law.child("math").is_some());
        let law = law.ok_or_else(|| reaction.fault(format_args!("the reaction {id} has no kinetic law")))?;
        let refuse = || law.unsupported(format_args!("the kinetic law of {id}, which doesn't match its reactants,"));

        let unclear = || {
            law.fault(format_args!(
                "the kinetic law of {id} takes another amount than one particle from X in X (X − a), which is not mass \
                 action; with a system size, write X²"
            ))
        };
        for (species, coefficient, lone_weight) in counting_pairs(self.evaluate(law)?).ok_or_else(unclear)? {
            let is_reverse = coefficient < 0.0;
            let (mut left, mut right) =
                (sides[usize::from(is_reverse)].clone(), sides[usize::from(!is_reverse)].clone());
            let mut powers = Side::new();
            species.iter().for_each(|&species| *powers.entry(species).or_default() += 1);
            let has_reactants = left.iter().all(|(species, copies)| powers.get(species) >= Some(copies));
            let needs_two = left.values().any(|&copies| copies == 2);
            if !has_reactants || (is_reverse && reaction.flag("reversible")? == Some(false)) {
                return Err(refuse());
            }
            for (catalyst, copies) in powers {
                let further = copies - left.insert(catalyst, copies).unwrap_or(0);
                if further > 0 {
                    *right.entry(catalyst).or_default() += further;
                }
            }
            let equation = law.locate(Equation::new(id, &left, &right))?;
            let number = law.locate(model.add_rule(equation, coefficient.abs() * self.events_per_unit, &[]))?;
            if lone_weight > 0.0 && !model.is_first_format {
                model.rules[number].lone = Lone { weight: lone_weight, needs_two };
            }
        }
        Ok(())
    }

    fn side(&self, model: &Model, reaction: Element<'_>, list: &str) -> Result<Side> {
        let mut side = Side::new();
        for reference in reaction.list(list) {
            if let Some(math) = reference.child("stoichiometryMath") {
                return Err(math.unsupported("`stoichiometryMath`"));
            }
            let species = reference.locate(model.species.find(reference.need("species")?))?;
            let copies = reference.number("stoichiometry")?.unwrap_or(1.0);
            if copies < 0.0 || copies.fract() != 0.0 {
                return Err(reference.unsupported(format_args!("the stoichiometry {copies}")));
            }
            if copies > 0.0 && !self.is_fixed[species] {
                let sum = side.entry(species as u32).or_default();
                *sum = sum.saturating_add(copies as u32);
            }
        }
        Ok(side)
    }

    fn evaluate(&self, law: Element<'_>) -> Result<Polynomial> {
        // The first version of level 2 lets a law have units of its own.
        for (attribute, usual) in [("substanceUnits", "substance"), ("timeUnits", "time")] {
            if law.attribute(attribute).is_some_and(|unit| unit != usual) {
                return Err(law.unsupported(format_args!("`{attribute}` on a kinetic law")));
            }
        }
        let parameters = law.list("listOfParameters").chain(law.list("listOfLocalParameters"));
        let locals = by_id(parameters, |local| Ok(local.number("value")?.map(Polynomial::constant)))?;
        let evaluator = Evaluator { globals: &self.globals, functions: &self.functions, steps: 0.into() };
        let polynomial = evaluator.evaluate(law.child("math").unwrap_or(law), &locals, 0)?;
        self.steps.update(|steps| steps + evaluator.steps.get());
        if self.steps.get() > MOST_STEPS_IN_MODEL {
            return Err(law.fault(format_args!("the kinetic laws may have {MOST_STEPS_IN_MODEL} parts in all")));
        }
        Ok(polynomial)
    }
}

/// The terms of a law: the species, the coefficient, and for a square the weight w that makes it k X (X − 1 + w).
///
/// So k X² has the weight 1, and k X (X − 1) the weight 0. Any other term in X alone of the opposite sign might be a reverse
/// reaction, and the result is then `None`.
fn counting_pairs(mut law: Polynomial) -> Option<Vec<(Vec<u32>, f64, f64)>> {
    let squares = law.0.iter().filter(|(species, _)| matches!(species[..], [first, second] if first == second));
    let mut weights = HashMap::new();
    for (species, square) in squares.map(|(species, &square)| (species.clone(), square)).collect::<Vec<_>>() {
        let weight = 1.0 + law.0.remove(&species[..1]).unwrap_or(0.0) / square;
        weights.insert(species, if weight.abs() <= 1e-9 { 0.0 } else { Some(weight).filter(|&weight| weight >= 1.0)? });
    }
    let weighted = |(species, coefficient)| {
        let weight = weights.get(&species).copied().unwrap_or(0.0);
        (species, coefficient, weight)
    };
    Some(law.0.into_iter().map(weighted).collect())
}
