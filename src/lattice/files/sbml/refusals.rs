//! Finding all that a model has which cannot be simulated, so that one message names it.

use std::collections::HashSet;

use super::element::Element;
use crate::Result;

/// What a model may hold. Any other list that is not empty changes its meaning.
const UNDERSTOOD: [&str; 11] = [
    "listOfFunctionDefinitions",
    "listOfUnitDefinitions",
    "listOfCompartmentTypes",
    "listOfSpeciesTypes",
    "listOfCompartments",
    "listOfSpecies",
    "listOfParameters",
    "listOfInitialAssignments",
    "listOfRules",
    "listOfReactions",
    "listOfEvents",
];

const MOST_KINDS: usize = 20;

/// One kind of thing that is not supported, with the first element of that kind.
struct Finding<'a> {
    kind: String,
    element: Element<'a>,
    count: usize,
}

#[derive(Default)]
struct Found<'a>(Vec<Finding<'a>>);

impl<'a> Found<'a> {
    fn note(&mut self, kind: &str, element: Element<'a>) {
        match self.0.iter().position(|known| known.kind == kind) {
            Some(index) => self.0[index].count += 1,
            None if self.0.len() < MOST_KINDS => self.0.push(Finding { kind: kind.to_owned(), element, count: 1 }),
            None => {}
        }
    }

    fn note_all(&mut self, kind: &str, elements: impl Iterator<Item = Element<'a>>) {
        for element in elements {
            self.note(kind, element);
        }
    }
}

pub(super) fn check<'a>(root: Element<'a>, model: Element<'a>) -> Result<()> {
    let mut found = Found::default();
    let required =
        root.node.attributes().filter(|flag| flag.name() == "required" && matches!(flag.value(), "true" | "1"));
    for package in required.filter_map(|flag| flag.namespace()) {
        found.note(&format!("the package `{}`", package.rsplit('/').nth(1).unwrap_or(package)), root);
    }
    let is_core = |list: &Element<'_>| list.node.tag_name().namespace() == model.node.tag_name().namespace();
    let others = model.children().filter(|list| is_core(list) && !UNDERSTOOD.contains(&list.tag()));
    for other in others.flat_map(Element::children).chain(model.list("listOfRules")) {
        match other.tag() {
            "assignmentRule" => {}
            "rateRule" => found.note("a rate rule", other),
            "algebraicRule" => found.note("an algebraic rule", other),
            "constraint" => found.note("a constraint", other),
            tag => found.note(&format!("`{tag}`"), other),
        }
    }
    let converted =
        model.list("listOfSpecies").chain([model]).filter(|one| one.attribute("conversionFactor").is_some());
    found.note_all("a conversion factor", converted);
    let mut pending = Vec::from_iter(model.children().filter(is_core));
    while let Some(element) = pending.pop() {
        if element.tag() == "csymbol" && !["time", "avogadro"].contains(&element.meaning()) {
            found.note(&format!("the function `{}`", element.meaning()), element);
        }
        // Early versions of level 2 let these have units of their own.
        let is_unusual = |(name, usual)| element.attribute(name).is_some_and(|unit| unit != usual);
        if ["kineticLaw", "event"].contains(&element.tag())
            && [("substanceUnits", "substance"), ("timeUnits", "time")].into_iter().any(is_unusual)
        {
            found.note("a kinetic law or an event with units of its own", element);
        }
        pending.extend(element.children());
    }
    check_changes(model, &mut found)?;

    found.0.sort_by_key(|finding| finding.element.node.range().start);
    let Some(first) = found.0.first() else { return Ok(()) };
    let described = Vec::from_iter(found.0.iter().map(|Finding { kind, element, count }| {
        let subject = ["variable", "species", "id"].iter().find_map(|name| element.attribute(name));
        let subject = subject.map(|subject| format!("`{subject}`, ")).unwrap_or_default();
        let more = if *count > 1 { format!(", and {} more", count - 1) } else { String::new() };
        format!("{kind} ({subject}line {}{more})", element.line())
    }));
    Err(first.element.fault(format_args!("the model has what is not supported: {}", described.join("; "))))
}

/// Looks at what reactions and events do.
fn check_changes<'a>(model: Element<'a>, found: &mut Found<'a>) -> Result<()> {
    let assignments = |event: Element<'a>| event.list("listOfEventAssignments");
    let variable = |element: Element<'a>| element.attribute("variable");
    let by_events: HashSet<_> = model.list("listOfEvents").flat_map(assignments).filter_map(variable).collect();
    let by_rules: HashSet<_> = model.list("listOfRules").filter_map(variable).collect();
    let (mut fixed, mut resized_by_events, mut resized_by_rules) = (HashSet::new(), HashSet::new(), HashSet::new());
    for species in model.list("listOfSpecies") {
        let (id, compartment) = (species.need("id")?, species.need("compartment")?);
        let is_concentration = species.flag("hasOnlySubstanceUnits")? != Some(true);
        if species.flag("boundaryCondition")? == Some(true) {
            fixed.insert(id);
        }
        if is_concentration && by_events.contains(compartment) {
            resized_by_events.insert(id);
        }
        if is_concentration && by_rules.contains(compartment) {
            resized_by_rules.insert(id);
        }
    }
    for event in model.list("listOfEvents") {
        let is_delayed = event.child("delay").is_some();
        let is_unclear = |id| resized_by_events.contains(id) || (is_delayed && resized_by_rules.contains(id));
        let unclear = assignments(event).filter(|&assignment| variable(assignment).is_some_and(is_unclear));
        found.note_all("an event that sets a concentration while its compartment may change size", unclear);
    }
    for reaction in model.list("listOfReactions") {
        if reaction.flag("fast")? == Some(true) {
            found.note("a fast reaction", reaction);
        }
        for reference in reaction.list("listOfReactants").chain(reaction.list("listOfProducts")) {
            let copies = reference.number("stoichiometry")?.unwrap_or(1.0);
            if reference.attribute("id").is_some_and(|id| by_events.contains(id)) {
                found.note("a stoichiometry that changes", reference);
            } else if (copies < 0.0 || copies.fract() != 0.0) && !fixed.contains(reference.need("species")?) {
                found.note("a stoichiometry that is not a whole number", reference);
            }
        }
    }
    Ok(())
}
