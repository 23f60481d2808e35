//! What a model says of each of its ids: its starting value, and the rule or events that change it.

use std::collections::HashMap;

use super::definitions::Meanings;
use super::element::{Element, by_id};
use super::math::{Locals, Reader};
use crate::lattice::files::unknown_parameter;
use crate::lattice::law::{Formula, Leaf};
use crate::{Error, Result};

pub(super) struct Symbol<'a> {
    pub(super) id: &'a str,
    pub(super) element: Element<'a>,
    /// Its value at the start, unless it has a rule.
    start: Option<Formula>,
    /// What it always equals: an assignment rule, or a reaction's kinetic law.
    pub(super) rule: Option<Formula>,
    pub(super) is_set_by_event: bool,
    /// For a reaction, what the user says in place of its attribute `reversible`.
    pub(super) is_reversible: Option<bool>,
}

/// A species' symbol has the species' own number.
pub(super) struct Species {
    /// What its symbol is multiplied by to give its amount: 1, or its compartment's symbol.
    pub(super) volume: Formula,
    /// At the start, in the model's unit of substance.
    amount: Option<Formula>,
    /// Whether reactions leave it alone.
    pub(super) is_fixed: bool,
}

pub(super) struct Symbols<'a> {
    pub(super) all: Vec<Symbol<'a>>,
    pub(super) species: Vec<Species>,
    pub(super) math: Reader<'a>,
}

pub(super) fn symbol(number: usize) -> Formula {
    Formula::leaf(Leaf::Symbol(number as u32))
}

impl<'a> Symbols<'a> {
    /// `overrides` replace the values of parameters, and their initial assignments, or say whether a reaction is reversible.
    pub(super) fn read(source: Element<'a>, overrides: &[(&str, &str)]) -> Result<Self> {
        let values = || {
            ["listOfSpecies", "listOfCompartments", "listOfParameters"].into_iter().flat_map(|list| source.list(list))
        };
        by_id(values(), Ok)?;
        let reactions = || source.list("listOfReactions");
        let references = reactions().flat_map(|one| one.list("listOfReactants").chain(one.list("listOfProducts")));
        let (mut all, mut numbers) = (Vec::new(), HashMap::new());
        for element in values().chain(reactions()).chain(references.filter(|one| one.attribute("id").is_some())) {
            let id = element.need("id")?;
            numbers.entry(id).or_insert(all.len() as u32);
            all.push(Symbol { id, element, start: None, rule: None, is_set_by_event: false, is_reversible: None });
        }
        let mut symbols = Self { all, species: Vec::new(), math: Reader::new(source, numbers)? };
        (0..symbols.all.len()).try_for_each(|number| symbols.read_own(number))?;

        for (list, key) in [("listOfInitialAssignments", "symbol"), ("listOfRules", "variable")] {
            let mut seen = vec![false; symbols.all.len()];
            for element in source.list(list) {
                let number = symbols.target(element, key)?;
                if std::mem::replace(&mut seen[number], true) {
                    return Err(element.fault(format_args!("`{}` is assigned twice", symbols.all[number].id)));
                }
                let Some(formula) = symbols.math.read(element, &Locals::new())? else { continue };
                if let Some(species) = symbols.species.get_mut(number) {
                    species.amount = Some(symbol(number) * &species.volume);
                    species.is_fixed |= key == "variable";
                }
                let Symbol { start, rule, .. } = &mut symbols.all[number];
                if key == "variable" {
                    *rule = Some(formula);
                } else {
                    *start = Some(formula);
                }
            }
        }
        for assignment in source.list("listOfEvents").flat_map(|event| event.list("listOfEventAssignments")) {
            let number = symbols.target(assignment, "variable")?;
            let Symbol { id, rule, is_set_by_event, .. } = &mut symbols.all[number];
            if rule.is_some() {
                return Err(assignment.fault(format_args!("`{id}` has a rule, so an event cannot set it")));
            }
            *is_set_by_event = true;
        }
        overrides.iter().try_for_each(|&(name, text)| symbols.set(name, text))?;
        Ok(symbols)
    }

    /// Reads what a symbol's own element says.
    fn read_own(&mut self, number: usize) -> Result<()> {
        let element = self.all[number].element;
        self.all[number].start = match element.tag() {
            _ if element.parent_tag() == "listOfSpecies" => self.add_species(element)?,
            "compartment" if element.number("spatialDimensions")? == Some(0.0) => Some(1.0.into()),
            "compartment" => element.number("size")?.map(Formula::from),
            "speciesReference" => Some(element.number("stoichiometry")?.unwrap_or(1.0).into()),
            "reaction" => {
                let Some(law) = element.child("kineticLaw") else { return Ok(()) };
                let parameters = law.list("listOfParameters").chain(law.list("listOfLocalParameters"));
                let locals = by_id(parameters, |local| Ok(local.number("value")?.map(Formula::from)))?;
                self.all[number].rule = self.math.read(law, &locals)?;
                None
            }
            _ => element.number("value")?.map(Formula::from),
        };
        Ok(())
    }

    /// Returns the starting value of its symbol.
    fn add_species(&mut self, element: Element<'a>) -> Result<Option<Formula>> {
        let compartment = element.need("compartment")?;
        let size = self.number(compartment).filter(|&number| self.all[number].element.tag() == "compartment");
        let size = symbol(size.ok_or_else(|| element.fault(format_args!("unknown compartment `{compartment}`")))?);
        let is_amount = element.flag("hasOnlySubstanceUnits")? == Some(true);
        let volume = if is_amount { 1.0.into() } else { size.clone() };
        let (amount, start) = match (element.number("initialAmount")?, element.number("initialConcentration")?) {
            (Some(amount), _) => (Some(amount.into()), Some(amount / &volume)),
            (None, Some(given)) => (Some(given * &size), Some(if is_amount { given * &size } else { given.into() })),
            (None, None) => (None, None),
        };
        let is_fixed = element.flag("boundaryCondition")? == Some(true) || element.flag("constant")? == Some(true);
        self.species.push(Species { volume, amount, is_fixed });
        Ok(start)
    }

    pub(super) fn number(&self, id: &str) -> Option<usize> {
        self.math.symbols.get(id).map(|&number| number as usize)
    }

    /// The symbol that an element's attribute `key` says it assigns to.
    pub(super) fn target(&self, element: Element<'_>, key: &str) -> Result<usize> {
        let id = element.need(key)?;
        let number = self.number(id).filter(|&number| self.all[number].element.tag() != "reaction");
        number.ok_or_else(|| element.fault(format_args!("`{id}` is not a species, compartment or parameter")))
    }

    fn set(&mut self, name: &str, text: &str) -> Result<()> {
        if let Some(id) = name.strip_suffix(".reversible") {
            let reaction = self.all.iter_mut().find(|one| one.id == id && one.element.tag() == "reaction");
            let reaction = reaction.ok_or_else(|| Error::invalid(format!("the model has no reaction `{id}`")))?;
            let not_a_flag = |_| Error::invalid(format!("`{name}` takes `true` or `false`, not `{text}`"));
            reaction.is_reversible = Some(text.trim().to_lowercase().parse().map_err(not_a_flag)?);
            return Ok(());
        }
        let not_a_number = || Error::invalid(format!("the SBML parameter `{name}` takes a bare number, not `{text}`"));
        let value: f64 = text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(not_a_number)?;
        let is_parameter = |symbol: &Symbol<'_>| symbol.element.tag() == "parameter";
        let Some(number) = self.number(name).filter(|&number| is_parameter(&self.all[number])) else {
            return Err(unknown_parameter(name, self.all.iter().filter(|one| is_parameter(one)).map(|one| one.id)));
        };
        if self.all[number].rule.is_some() {
            return Err(Error::invalid(format!("the parameter `{name}` has a rule, so set those that the rule uses")));
        }
        self.all[number].start = Some(value.into());
        Ok(())
    }

    /// Resolves a formula for each symbol, with the time fixed or not.
    pub(super) fn resolve(&self, definitions: &[Option<Formula>], time: Option<f64>) -> Result<Meanings> {
        Meanings::resolve(definitions, time).map_err(|number| {
            let Symbol { id, element, .. } = &self.all[number as usize];
            element.fault(format_args!("`{id}` is defined by itself, through rules or initial assignments"))
        })
    }

    /// What the symbols are at time 0.
    pub(super) fn at_start(&self) -> Result<Meanings> {
        self.resolve(&Vec::from_iter(self.all.iter().map(|one| one.rule.clone().or(one.start.clone()))), Some(0.0))
    }

    /// A formula with its symbols replaced. An error has the line of `user`.
    pub(super) fn meaning(&self, formula: &Formula, meanings: &Meanings, user: Element<'_>) -> Result<Formula> {
        meanings
            .of(formula)
            .map_err(|lacking| user.fault(format_args!("`{}` has no value", self.all[lacking as usize].id)))
    }

    /// Each species' amount at the start, in the model's unit of substance.
    pub(super) fn amounts(&self, at_start: &Meanings) -> Result<Vec<f64>> {
        let amount = |(Species { amount, .. }, Symbol { id, element, .. }): (&Species, &Symbol<'_>)| {
            let lacking = || element.fault(format_args!("{id} has no initial amount or concentration"));
            let compartment = element.need("compartment")?;
            let has_size =
                self.number(compartment).and_then(|number| at_start.number(number)).is_some_and(|size| size > 0.0);
            if !has_size
                && element.attribute("initialConcentration").is_some()
                && element.attribute("initialAmount").is_none()
            {
                return Err(
                    element.fault(format_args!("{id} is a concentration, but {compartment} has no size above 0"))
                );
            }
            let amount = self.meaning(amount.as_ref().ok_or_else(lacking)?, at_start, *element)?.number();
            amount
                .filter(|amount| amount.is_finite())
                .ok_or_else(|| element.fault(format_args!("the initial amount of {id} is not a finite number")))
        };
        self.species.iter().zip(&self.all).map(amount).collect()
    }
}
