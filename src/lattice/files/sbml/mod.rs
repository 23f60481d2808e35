//! SBML, levels 2 and 3, as a well-mixed model.

mod definitions;
mod element;
mod math;
mod polynomial;
mod reactions;
mod refusals;
mod state;
mod substance;
mod symbols;

use std::collections::HashMap;

use element::{Element, by_id};
use state::State;
use symbols::Symbols;

use super::{ModelFile, ReadOptions, Settings};
use crate::io::input::Origin;
use crate::lattice::Model;
use crate::{Error, Result};

const TIMES: &[(&str, f64)] = &[("second", 1.0), ("dimensionless", 1.0)];

pub(super) fn read(origin: &Origin, text: &str, options: ReadOptions<'_>) -> Result<ModelFile> {
    let document = roxmltree::Document::parse(text)
        .map_err(|error| origin.fault(Some(error.pos().row.into()), format!("the XML is not valid: {error}")))?;
    let (source, is_level_2) = supported_model(Element { origin, node: document.root_element() })?;
    let mut model = Model { is_first_format: options.is_first_format, ..Model::well_mixed() };
    let symbols = Symbols::read(source, options.parameters)?;
    let at_start = symbols.at_start()?;
    let amounts = symbols.amounts(&at_start)?;
    let units = Units { source, definitions: by_id(source.list("listOfUnitDefinitions"), Ok)? };
    let items_per_unit = substance::items_per_unit(&units, &amounts, is_level_2, options)?;
    let seconds = source.locate(units.size(source.attribute("timeUnits").or(is_level_2.then_some("time")), TIMES))?;
    model.kinetics.time_unit = seconds.unwrap_or(1.0);

    let state = State::new(&mut model, symbols, &at_start, &amounts, items_per_unit)?;
    for reaction in state.symbols.all.iter().filter(|symbol| symbol.element.parent_tag() == "listOfReactions") {
        reactions::add(&mut model, &state, reaction)?;
    }
    for (event, number) in source.list("listOfEvents").zip(1..) {
        state.add_event(&mut model, event, number)?;
    }
    Ok(ModelFile::new(model, Settings::default(), Vec::new()))
}

/// The `model` element, and whether it is of level 2.
fn supported_model(root: Element<'_>) -> Result<(Element<'_>, bool)> {
    let model = root.child("model").filter(|_| root.tag() == "sbml");
    let model = model.ok_or_else(|| root.fault("this XML is not SBML: it needs <model> inside <sbml>"))?;
    let level = root.need("level")?;
    if !["2", "3"].contains(&level) {
        return Err(root.fault(format_args!("SBML level {level} is not supported; convert it to level 2 or 3")));
    }
    refusals::check(root, model)?;
    Ok((model, level == "2"))
}

struct Units<'a> {
    source: Element<'a>,
    definitions: HashMap<&'a str, Element<'a>>,
}

impl Units<'_> {
    /// The size of a unit in terms of `kinds`, or `None` if it is left to a default.
    fn size(&self, name: Option<&str>, kinds: &[(&str, f64)]) -> Result<Option<f64>> {
        let Some(name) = name else { return Ok(None) };
        let kind = |name: &str| kinds.iter().find(|(kind, _)| *kind == name).map(|&(_, size)| size);
        let refuse = || Error::invalid(format!("the unit `{name}` is not a multiple of `{}`", kinds[0].0));
        let Some(definition) = self.definitions.get(name).copied() else {
            return if ["substance", "time"].contains(&name) {
                Ok(None)
            } else {
                kind(name).map(Some).ok_or_else(refuse)
            };
        };
        let [unit] = definition.list("listOfUnits").collect::<Vec<_>>()[..] else { return Err(refuse()) };
        let scale = format!("1e{}", unit.attribute("scale").unwrap_or("0")).parse::<f64>().map_err(|_| refuse())?;
        let factor = scale * unit.number("multiplier").map_err(|_| refuse())?.unwrap_or(1.0);
        let is_multiple =
            unit.number("exponent").map_err(|_| refuse())?.unwrap_or(1.0) == 1.0 && factor > 0.0 && factor.is_finite();
        unit.attribute("kind").and_then(kind).filter(|_| is_multiple).map(|size| Some(size * factor)).ok_or_else(refuse)
    }
}
