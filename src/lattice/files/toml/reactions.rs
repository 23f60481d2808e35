//! A `[[reaction]]`, with a constant of mass action or a law.

use super::super::lm::rate_per_constant;
use super::super::units::{AREA, FREQUENCY, RATES, SURFACE_RATES};
use super::events::Changing;
use super::field::Field;
use crate::Result;
use crate::lattice::equation::{Equation, Side, order, parse_sides};
use crate::lattice::law::{Formula, Leaf, Operation};
use crate::lattice::{AVOGADRO, Model, check_positive};

/// What a model's constants of mass action are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rates {
    WellMixed,
    PerSite,
    /// Events a second in the whole box, for each combination of reactants.
    LatticeMicrobes,
}

pub(super) fn add<'a>(model: &mut Model, changing: &mut Changing<'a>, rates: Rates, table: Field<'a>) -> Result<()> {
    let text =
        table.with_keys(&["name", "equation", "rate", "reverse_rate", "law", "area", "regions"])?.need("equation")?;
    let ([left, right], is_reversible) = text.locate(parse_sides(text.text()?, &model.species))?;
    let (name, regions) = (text.text()?.trim(), super::regions(model, table)?);
    if let Some(law) = table.get("law") {
        if let Some(other) = ["rate", "reverse_rate", "area"].into_iter().find_map(|key| table.get(key)) {
            return Err(other.fault(format_args!("a `law` is the whole rate, so it goes without `{}`", other.name)));
        }
        let firings = firings(model, law)?;
        return law.locate(model.add_law(name, [&left, &right], &firings, is_reversible));
    }
    let mut directions = vec![(name.to_owned(), [&left, &right], table.need("rate")?)];
    match (is_reversible, table.get("reverse_rate")) {
        (true, Some(rate)) => directions.push((format!("{name}, backwards"), [&right, &left], rate)),
        (true, None) => return Err(text.fault(format_args!("`{name}` runs both ways, so it needs a `reverse_rate`"))),
        (false, Some(rate)) => return Err(rate.fault("a `reverse_rate` needs an equation with `<->`")),
        (false, None) => {}
    }
    let mut has_surface_rate = false;
    for (name, sides @ [left, right], rate) in directions {
        let equation = Equation::new(&name, left, right);
        let equation = if model.lattice.is_some() { Some(text.locate(equation)?) } else { equation.ok() };
        let on_surface = table.optional("area", |area| surface_constant(model, rate, left, area, &regions))?.flatten();
        has_surface_rate |= on_surface.is_some();
        let constant = on_surface.map_or_else(|| volume_constant(model, rates, rate, left), Ok)?;
        match equation.filter(|_| model.lattice.is_some() || constant.number().is_some()) {
            Some(equation) => {
                let at_start = changing.rate(model, &constant, rate)?;
                let number = text.locate(model.add_equation(equation, at_start, &regions))?;
                text.locate(model.check_reaction(&model.reactions[number]))?;
            }
            None => {
                let law = mass_action(model, constant, left);
                text.locate(model.add_law(&name, sides, &law, false))?;
            }
        }
    }
    match table.get("area").filter(|_| !has_surface_rate) {
        Some(area) => Err(area.fault("an `area` is for a surface rate, such as \"0.0125 um/s\" for one reactant")),
        None => Ok(()),
    }
}

/// The firings a second that a law gives.
fn firings(model: &Model, law: Field<'_>) -> Result<Formula> {
    if model.lattice.is_some() {
        return Err(law.fault("a `law` is not supported on a lattice, where reactions are mass action; give a `rate`"));
    }
    let value = law.formula()?;
    if value.has(FREQUENCY.unit().1) {
        Ok(value.formula)
    } else if value.has(RATES[0].unit().1) {
        Ok(value.formula * law.locate(law.scope().volume())?)
    } else {
        Err(law.fault(format_args!("the law has {}, and needs /s for firings or M/s", value.describe())))
    }
}

/// The constant as [`Reaction`](crate::lattice::Reaction) takes it.
fn volume_constant(model: &Model, rates: Rates, rate: Field<'_>, left: &Side) -> Result<Formula> {
    let order = order(left) as usize;
    let too_high = || rate.fault(format_args!("a `rate` is for up to {} reactants; give a `law`", RATES.len() - 1));
    let &kind = RATES.get(order).ok_or_else(too_high)?;
    if rates == Rates::LatticeMicrobes {
        let reactants = Vec::from_iter(left.iter().flat_map(|(&species, &copies)| vec![species; copies as usize]));
        return Ok(rate.changing(FREQUENCY)? * rate_per_constant(model, &reactants));
    }
    // An error takes a pass over the file to find its line, so none is made for a good reaction.
    rate.changing(if model.particles_per_molar.is_some() { kind } else { FREQUENCY }).map_err(|error| {
        if rate.changing(kind).is_ok() {
            rate.fault(
                "a rate in M needs a volume: add `[well_mixed]` with a `volume` such as \"1 fL\", or a `[lattice]`, or \
                 give the events a second, such as \"0.5 /s\"",
            )
        } else if SURFACE_RATES.get(order).is_some_and(|&kind| rate.changing(kind).is_ok()) {
            rate.fault("a surface rate needs the `area` of the surface, such as \"12 um^2\"")
        } else {
            error
        }
    })
}

/// Like [`volume_constant`], if the rate has the unit of a surface's. The surface is spread over the volume of the regions.
fn surface_constant(
    model: &Model,
    rate: Field<'_>,
    left: &Side,
    area: Field<'_>,
    regions: &[&str],
) -> Result<Option<Formula>> {
    let order = order(left) as usize;
    let Some(&kind) = SURFACE_RATES.get(order).filter(|&&kind| rate.has_unit_of(kind)) else { return Ok(None) };
    let per_molar =
        model.particles_per_molar.ok_or_else(|| area.fault("a surface rate needs a volume or a lattice"))?;
    let sites = match model.lattice {
        Some(_) if regions.is_empty() => {
            return Err(area.fault("a surface rate needs the `regions` that are the surface"));
        }
        Some(lattice) => {
            let forms = model.region_forms(&lattice);
            model.find_regions(regions)?.iter().map(|&region| forms[usize::from(region)].sites).sum()
        }
        None => 1,
    };
    // The particles in a cubic metre at one mole a litre.
    let molar = 1e3 * AVOGADRO;
    let square_metres = area.locate(check_positive("the area", area.quantity(AREA)?))?;
    let thickness = area
        .locate(check_positive("the volume of the surface's regions", sites as f64 * per_molar / molar))?
        / square_metres;
    Ok(Some(rate.changing(kind)? * [1.0 / (thickness * molar), 1.0 / thickness, thickness * molar][order]))
}

/// The well-mixed law for a constant that changes, or for more than two reactants.
fn mass_action(model: &Model, constant: Formula, left: &Side) -> Formula {
    let per_molar = model.particles_per_molar.unwrap_or(1.0);
    let particles = left.iter().flat_map(|(&species, &copies)| (0..copies).map(move |taken| (species, taken)));
    particles.fold(constant * per_molar, |law, (species, taken)| {
        let left = Formula::leaf(Leaf::Count(species)) - f64::from(taken);
        law * if taken > 1 { left.with(Operation::Max, 0.0) } else { left } / per_molar
    })
}
