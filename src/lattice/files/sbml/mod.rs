//! Mass-action SBML, levels 2 and 3, as a well-mixed model.

mod element;
mod math;
mod reactions;
mod substance;

use std::collections::HashMap;

use element::{Element, by_id};
use math::{Polynomial, Symbols};
use reactions::Reactions;

use super::{ModelFile, Reading, Settings, unknown_parameter};
use crate::io::input::Origin;
use crate::lattice::{Amount, Model, tidy};
use crate::{Error, Result};

/// What a model may hold. Any other list that is not empty changes its meaning.
const UNDERSTOOD: [&str; 8] = [
    "listOfFunctionDefinitions",
    "listOfUnitDefinitions",
    "listOfCompartmentTypes",
    "listOfSpeciesTypes",
    "listOfCompartments",
    "listOfSpecies",
    "listOfParameters",
    "listOfReactions",
];

const TIMES: &[(&str, f64)] = &[("second", 1.0), ("dimensionless", 1.0)];

pub(super) fn read(origin: &Origin, text: &str, reading: Reading<'_>) -> Result<ModelFile> {
    let document = roxmltree::Document::parse(text)
        .map_err(|error| origin.fault(Some(error.pos().row.into()), format!("the XML is not valid: {error}")))?;
    let (source, is_level_2) = supported_model(Element { origin, node: document.root_element() })?;
    let mut model = Model { is_first_format: reading.is_first_format, ..Model::well_mixed() };
    // These share their names.
    by_id(
        ["listOfCompartments", "listOfSpecies", "listOfParameters"].into_iter().flat_map(|list| source.list(list)),
        Ok,
    )?;
    let units = Units { source, definitions: by_id(source.list("listOfUnitDefinitions"), Ok)? };
    let mut globals = constants(source, reading.parameters)?;
    let sizes = compartment_sizes(source)?;
    globals.extend(sizes.iter().map(|(&id, &size)| (id, size.map(Polynomial::constant))));

    let species =
        source.list("listOfSpecies").map(|species| Species::read(species, &sizes)).collect::<Result<Vec<_>>>()?;
    let (items_per_unit, mut is_fixed) =
        (substance::items_per_unit(&units, &species, is_level_2, reading)?, Vec::new());
    for Species { element, amount, symbol_per_amount } in species {
        let id = element.need("id")?;
        let number = element.locate(model.add_species(id, 0.0))? as u32;
        element.locate(model.place(id, Amount::Mean(tidy(amount * items_per_unit)), &[]))?;
        let fixed = element.flag("boundaryCondition")? == Some(true) || element.flag("constant")? == Some(true);
        let symbol = |scale| match fixed {
            true => Polynomial::constant(amount * scale),
            false => Polynomial::term(vec![number], scale / items_per_unit),
        };
        globals.insert(id, symbol_per_amount.map(symbol));
        is_fixed.push(fixed);
    }

    let seconds = units.size(source.attribute("timeUnits").or(is_level_2.then_some("time")), TIMES)?;
    let functions = by_id(source.list("listOfFunctionDefinitions"), Ok)?;
    let events_per_unit = items_per_unit / seconds.unwrap_or(1.0);
    let reactions = Reactions { globals, functions, is_fixed, events_per_unit, steps: 0.into() };
    source.list("listOfReactions").try_for_each(|reaction| reactions.add(&mut model, reaction))?;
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
    let mut packages =
        root.node.attributes().filter(|flag| flag.name() == "required" && matches!(flag.value(), "true" | "1"));
    if let Some(package) = packages.find_map(|flag| flag.namespace()) {
        return Err(root.unsupported(format_args!("the package `{}`", package.rsplit('/').nth(1).unwrap_or(package))));
    }
    let is_core = |list: &Element<'_>| list.node.tag_name().namespace() == model.node.tag_name().namespace();
    let others = model.children().filter(|list| is_core(list) && !UNDERSTOOD.contains(&list.tag()));
    if let Some(other) = others.flat_map(Element::children).next() {
        return Err(other.unsupported(format_args!("`{}`", other.tag())));
    }
    match model.list("listOfSpecies").chain([model]).find(|element| element.attribute("conversionFactor").is_some()) {
        Some(element) => Err(element.unsupported("`conversionFactor`")),
        None => Ok((model, level == "2")),
    }
}

fn constants<'a>(source: Element<'a>, overrides: &[(&str, &str)]) -> Result<Symbols<'a>> {
    let mut symbols = by_id(source.list("listOfParameters"), |one| Ok(one.number("value")?.map(Polynomial::constant)))?;
    for &(name, text) in overrides {
        let not_a_number = || Error::invalid(format!("the SBML parameter `{name}` takes a bare number, not `{text}`"));
        let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(not_a_number)?;
        match symbols.get_mut(name) {
            Some(symbol) => *symbol = Some(Polynomial::constant(value)),
            None => return Err(unknown_parameter(name, symbols.keys().copied())),
        }
    }
    Ok(symbols)
}

fn compartment_sizes<'a>(source: Element<'a>) -> Result<HashMap<&'a str, Option<f64>>> {
    let size = |compartment: Element<'_>| match compartment.number("spatialDimensions")? {
        Some(0.0) => Ok(Some(1.0)),
        _ => compartment.number("size"),
    };
    by_id(source.list("listOfCompartments"), size)
}

struct Species<'a> {
    element: Element<'a>,
    /// At the start, in the model's unit of substance.
    amount: f64,
    /// What its name means in a law, for one unit of substance. It is unknown for a concentration with no volume.
    symbol_per_amount: Option<f64>,
}

impl<'a> Species<'a> {
    fn read(element: Element<'a>, sizes: &HashMap<&str, Option<f64>>) -> Result<Self> {
        let (id, compartment) = (element.need("id")?, element.need("compartment")?);
        let size = *sizes
            .get(compartment)
            .ok_or_else(|| element.fault(format_args!("unknown compartment `{compartment}`")))?;
        let needs_size =
            || element.fault(format_args!("{id} is a concentration, but {compartment} has no size above 0"));
        let size = size.filter(|&size| size > 0.0);
        let amount = match (element.number("initialAmount")?, element.number("initialConcentration")?) {
            (Some(amount), _) => amount,
            (None, Some(concentration)) => concentration * size.ok_or_else(needs_size)?,
            (None, None) => return Err(element.fault(format_args!("{id} has no initial amount or concentration"))),
        };
        let is_amount = element.flag("hasOnlySubstanceUnits")? == Some(true);
        Ok(Self { element, amount, symbol_per_amount: if is_amount { Some(1.0) } else { size.map(f64::recip) } })
    }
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
        let refuse =
            |place: Element<'_>| place.fault(format_args!("the unit `{name}` is not a multiple of `{}`", kinds[0].0));
        let Some(definition) = self.definitions.get(name).copied() else {
            return if ["substance", "time"].contains(&name) {
                Ok(None)
            } else {
                kind(name).map(Some).ok_or_else(|| refuse(self.source))
            };
        };
        let [unit] = definition.list("listOfUnits").collect::<Vec<_>>()[..] else { return Err(refuse(definition)) };
        let scale = unit.parse(&format!("1e{}", unit.attribute("scale").unwrap_or("0")))?;
        let factor = scale * unit.number("multiplier")?.unwrap_or(1.0);
        let is_multiple = unit.number("exponent")?.unwrap_or(1.0) == 1.0 && factor > 0.0;
        kind(unit.need("kind")?).filter(|_| is_multiple).map(|size| Some(size * factor)).ok_or_else(|| refuse(unit))
    }
}
