//! SBML reactions: as mass action where their laws multiply out to that, and otherwise with their laws.

use std::collections::HashMap;

use super::element::Element;
use super::polynomial::Polynomial;
use super::state::State;
use super::symbols::{Symbol, symbol};
use crate::Result;
use crate::lattice::Model;
use crate::lattice::equation::{Equation, Side};
use crate::lattice::reaction::Lone;

/// A reaction of mass action, with its rate in the model's units.
struct MassAction {
    equation: Equation,
    rate: f64,
    lone: Lone,
}

/// A term of a law: a coefficient times the counts of some species.
struct Term {
    species: Vec<u32>,
    coefficient: f64,
    /// For a square, the w that makes it k X (X − 1 + w). So k X² has the weight 1, and k X (X − 1) the weight 0.
    weight: f64,
}

pub(super) fn add(
    model: &mut Model,
    state: &State<'_>,
    Symbol { id, element: reaction, rule, is_reversible, .. }: &Symbol<'_>,
) -> Result<()> {
    let [left, right] =
        [side(model, state, *reaction, "listOfReactants")?, side(model, state, *reaction, "listOfProducts")?];
    let (Some(law), Some(place)) = (rule, reaction.child("kineticLaw")) else {
        return Err(reaction.fault(format_args!("the reaction {id} has no kinetic law")));
    };
    let is_reversible = is_reversible.or(reaction.flag("reversible")?) != Some(false);
    let terms =
        Polynomial::of(law, &state.polynomials).and_then(|law| mass_action(id, [&left, &right], law, is_reversible));
    let Some(terms) = terms else {
        let firings = state.meaning(law, place)? * state.items_per_unit;
        return place.locate(model.add_law(id, [&left, &right], &firings, is_reversible));
    };
    let events_per_unit = state.items_per_unit / model.kinetics.time_unit;
    for MassAction { equation, rate, lone } in terms {
        let number = place.locate(model.add_equation(equation, rate * events_per_unit, &[]))?;
        if lone.weight > 0.0 && !model.is_first_format {
            model.reactions[number].lone = lone;
        }
    }
    Ok(())
}

fn side(model: &Model, state: &State<'_>, reaction: Element<'_>, list: &str) -> Result<Side> {
    let mut side = Side::new();
    for reference in reaction.list(list) {
        let species = reference.locate(model.species.find(reference.need("species")?))?;
        if state.symbols.species[species].is_fixed {
            continue;
        }
        let own_symbol = reference.attribute("id").and_then(|id| state.symbols.number(id));
        let own_symbol = own_symbol.filter(|&number| state.symbols.all[number].element.node == reference.node);
        let copies = match (state.formula_in(reference.child("stoichiometryMath"))?, own_symbol) {
            (Some(formula), _) => formula.number(),
            (None, Some(number)) => state.meaning(&symbol(number), reference)?.number(),
            (None, None) => reference.number("stoichiometry")?.or(Some(1.0)),
        };
        let copies = copies.ok_or_else(|| reference.unsupported("a stoichiometry that changes"))?;
        if copies < 0.0 || copies.fract() != 0.0 {
            return Err(reference.unsupported(format_args!("the stoichiometry {copies}")));
        }
        if copies > 0.0 {
            let sum = side.entry(species as u32).or_default();
            *sum = sum.saturating_add(copies as u32);
        }
    }
    Ok(side)
}

/// A reaction for each term of a law, if all are mass action of order 2 at most: forwards for a positive term, and backwards for
/// a negative one. A species in the term that is not consumed is a catalyst.
fn mass_action(id: &str, sides: [&Side; 2], law: Polynomial, is_reversible: bool) -> Option<Vec<MassAction>> {
    let term = |Term { species, coefficient, weight }| {
        let is_reverse = coefficient < 0.0;
        let (mut left, mut right) = (sides[usize::from(is_reverse)].clone(), sides[usize::from(!is_reverse)].clone());
        let mut powers = Side::new();
        for species in species {
            *powers.entry(species).or_default() += 1;
        }
        let has_reactants = left.iter().all(|(species, copies)| powers.get(species) >= Some(copies));
        let needs_two = left.values().any(|&copies| copies == 2);
        if !has_reactants || !coefficient.is_finite() || (is_reverse && !is_reversible) {
            return None;
        }
        for (catalyst, copies) in powers {
            let further = copies - left.insert(catalyst, copies).unwrap_or(0);
            if further > 0 {
                let made = right.entry(catalyst).or_default();
                *made = made.saturating_add(further);
            }
        }
        let equation = Equation::new(id, &left, &right).ok()?;
        Some(MassAction { equation, rate: coefficient.abs(), lone: Lone { weight, needs_two } })
    };
    counting_pairs(law)?.into_iter().map(term).collect()
}

/// The terms of a law, with each term in X alone joined to the term in X². If the two have opposite signs and are not
/// k X (X − 1), the term in X might be a reverse reaction, and the result is `None`.
fn counting_pairs(mut law: Polynomial) -> Option<Vec<Term>> {
    let squares = law.0.iter().filter(|(species, _)| matches!(species[..], [first, second] if first == second));
    let mut weights = HashMap::new();
    for (species, square) in squares.map(|(species, &square)| (species.clone(), square)).collect::<Vec<_>>() {
        let weight = 1.0 + law.0.remove(&species[..1]).unwrap_or(0.0) / square;
        weights.insert(species, if weight.abs() <= 1e-9 { 0.0 } else { Some(weight).filter(|&weight| weight >= 1.0)? });
    }
    let weighted = |(species, coefficient)| {
        let weight = weights.get(&species).copied().unwrap_or(0.0);
        Term { species, coefficient, weight }
    };
    Some(law.0.into_iter().map(weighted).collect())
}
