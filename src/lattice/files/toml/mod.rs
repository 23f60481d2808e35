//! The TOML model file.

mod events;
mod field;
mod parser;
mod reactions;
mod scope;
mod shapes;
mod value;

use std::path::Path;

use events::Changing;
use field::{Document, Field};
use reactions::Rates;
use shapes::Shapes;

use super::units::{CONCENTRATION, DIFFUSION, LENGTH, TIME, VOLUME};
use super::{BOUNDARIES, ModelFile, ReadOptions, Settings};
use crate::Result;
use crate::io::input::Origin;
use crate::lattice::equation::Equation;
use crate::lattice::{Amount, Axis, Lattice, Model, check_positive};

const TOP_KEYS: &[&str] = &[
    "title",
    "parameters",
    "lattice",
    "well_mixed",
    "run",
    "shape",
    "region",
    "species",
    "transition",
    "place",
    "hold",
    "reaction",
    "event",
    "output",
];

/// Masks and meshes are found from `folder`.
pub(super) fn read(origin: &Origin, folder: &Path, text: &str, options: ReadOptions<'_>) -> Result<ModelFile> {
    let document = Document::parse(origin, text, options.parameters)?;
    let root = document.root().with_keys(TOP_KEYS)?;
    let (mut model, rates) = empty_model(root)?;
    document.scope.set_volume(&model);
    let mut changing = Changing::new(&mut model, root)?;
    let mut shapes = Shapes::new(&model, folder, options.device);
    shapes.add_regions(&mut model, root)?;
    if options.is_first_format {
        (model.is_first_format, model.has_site_rates, model.allows_coarse_steps) = (true, true, true);
        for (own, &saved) in model.site_regions.iter_mut().zip(options.site_regions) {
            *own = saved;
        }
    }
    let species = root.entries_of("species")?;
    for &table in &species {
        add_species(&mut model, table)?;
    }
    for table in root.items_of("transition") {
        add_transition(&mut model, table)?;
    }
    for table in root.items_of("place") {
        add_placement(&mut model, &mut shapes, table)?;
    }
    for table in root.items_of("hold") {
        add_held(&mut model, &mut changing, table)?;
    }
    for table in root.items_of("reaction") {
        let first = model.reactions.len();
        reactions::add(&mut model, &mut changing, rates, table)?;
        for reaction in &model.reactions[first..] {
            check_can_meet(&model, &reaction.equation, &species, table)?;
        }
    }
    events::add(&mut model, changing, &root.items_of("event"))?;

    let mut settings = Settings::default();
    root.optional("run", |run| read_run(&mut model, &mut settings, run))?;
    root.optional("output", |output| read_output(&model, &mut settings, output))?;
    Ok(ModelFile::new(model, settings, shapes.warnings))
}

fn empty_model(root: Field<'_>) -> Result<(Model, Rates)> {
    let kinds =
        [("well_mixed", Rates::WellMixed), ("per_site", Rates::PerSite), ("lattice_microbes", Rates::LatticeMicrobes)];
    let rates_in = |table: Field<'_>| table.get("rates").map_or(Ok(Rates::WellMixed), |rates| rates.choice(&kinds));
    match (root.get("lattice"), root.get("well_mixed")) {
        (Some(_), Some(both)) => Err(both.fault("a model has `[lattice]` or `[well_mixed]`, not both")),
        (Some(lattice), None) => {
            let (model, rates) = (Model::on(read_lattice(lattice)?), rates_in(lattice)?);
            Ok((Model { has_site_rates: rates != Rates::WellMixed, ..model }, rates))
        }
        (None, Some(mixed)) => {
            let rates = rates_in(mixed.with_keys(&["volume", "rates"])?)?;
            if rates == Rates::LatticeMicrobes && mixed.get("volume").is_none() {
                return Ok((Model::well_mixed(), rates));
            }
            let volume = mixed.need("volume")?;
            Ok((volume.locate(Model::well_mixed_in(volume.quantity(VOLUME)?))?, rates))
        }
        (None, None) => Ok((Model::well_mixed(), Rates::WellMixed)),
    }
}

fn read_lattice(table: Field<'_>) -> Result<Lattice> {
    let (size, spacing) =
        (table.with_keys(&["size", "spacing", "boundary", "overflow", "rates"])?.need("size")?, table.need("spacing")?);
    let metres = spacing.locate(check_positive("the spacing", spacing.quantity(LENGTH)?))?;
    let mut lattice = size.locate(Lattice::new(size.triple(|side| side.size())?, metres))?;
    if let Some(boundary) = table.get("boundary") {
        let across = if boundary.text().is_ok() { [boundary; 3] } else { boundary.triple(Ok)? };
        for (axis, faces) in [Axis::X, Axis::Y, Axis::Z].into_iter().zip(across) {
            let [low, high] = match faces.items()[..] {
                [both] => [both; 2],
                [low, high] => [low, high],
                _ => return Err(faces.fault("an axis has two faces: that at 0, and the far one")),
            };
            lattice = faces.locate(lattice.faces(axis, low.choice(BOUNDARIES)?, high.choice(BOUNDARIES)?))?;
        }
    }
    if let Some(room) = table.get("overflow") {
        lattice = lattice.overflow(room.size()?);
    }
    Ok(lattice)
}

/// The known regions that a table's `regions` names.
fn regions<'a>(model: &Model, table: Field<'a>) -> Result<Vec<&'a str>> {
    let Some(field) = table.get("regions") else { return Ok(Vec::new()) };
    let names = field.names()?;
    field.locate(model.find_regions(&names)).map(|_| names)
}

fn known_species<'a>(model: &Model, field: Field<'a>) -> Result<&'a str> {
    field.locate(model.species.find(field.text()?)).and_then(|_| field.text())
}

fn add_species(model: &mut Model, table: Field<'_>) -> Result<()> {
    let name = table.with_keys(&["diffusion", "regions", "count", "concentration"])?.name;
    let (by_region, everywhere) = match table.get("diffusion") {
        Some(diffusion) if diffusion.is_table() => (diffusion.entries()?, 0.0),
        Some(diffusion) => (Vec::new(), diffusion.quantity(DIFFUSION)?),
        None => (Vec::new(), 0.0),
    };
    table.locate(model.add_species(name, everywhere))?;
    for region in &by_region {
        region.locate(model.set_diffusion(name, region.name, region.name, region.quantity(DIFFUSION)?))?;
    }
    let listed = regions(model, table)?;
    model.confine(
        name,
        &if listed.is_empty() { by_region.iter().map(|region| region.name).collect() } else { listed },
    )?;
    if let Some((field, amount)) = amount(table)? {
        field.locate(model.place(name, amount, &[]))?;
    }
    Ok(())
}

fn amount(table: Field<'_>) -> Result<Option<(Field<'_>, Amount)>> {
    match (table.get("count"), table.get("concentration")) {
        (Some(_), Some(both)) => Err(both.fault("give a `count` or a `concentration`, not both")),
        (Some(count), None) => Ok(Some((count, Amount::Count(count.whole()?)))),
        (None, Some(molar)) => Ok(Some((molar, Amount::Concentration(molar.quantity(CONCENTRATION)?)))),
        (None, None) => Ok(None),
    }
}

fn add_transition(model: &mut Model, table: Field<'_>) -> Result<()> {
    let diffusion = table.with_keys(&["species", "from", "to", "diffusion"])?.need("diffusion")?.quantity(DIFFUSION)?;
    let [from, to] = ["from", "to"].map(|key| {
        let field = table.need(key)?;
        field.locate(model.regions.find(field.text()?)).and_then(|_| field.text())
    });
    let (from, to) = (from?, to?);
    let mut listed = table.need("species")?.items().into_iter();
    listed.try_for_each(|species| model.set_diffusion(known_species(model, species)?, from, to, diffusion))
}

fn add_placement(model: &mut Model, shapes: &mut Shapes<'_>, table: Field<'_>) -> Result<()> {
    let species =
        table.with_keys(&["species", "count", "concentration", "regions", "within", "site"])?.need("species")?;
    let (species, regions) = (known_species(model, species)?, regions(model, table)?);
    let (field, amount) = amount(table)?.ok_or_else(|| table.fault("`place` needs a `count` or a `concentration`"))?;
    match (table.get("site"), table.get("within"), amount) {
        (None, None, _) => field.locate(model.place(species, amount, &regions)),
        (None, Some(within), _) => field.locate(model.place_within(species, amount, &shapes.keep(within)?, &regions)),
        (Some(site), None, Amount::Count(count)) if regions.is_empty() => {
            site.locate(model.place_at(species, count, site.triple(|at| at.size())?))
        }
        (Some(site), ..) => Err(site.fault("a `site` goes with a `count`, and without `regions` or `within`")),
    }?;
    table.locate(model.check_placement(model.placements.last().expect("a placement has just been added")))
}

fn add_held<'a>(model: &mut Model, changing: &mut Changing<'a>, table: Field<'a>) -> Result<()> {
    let molar = table.with_keys(&["species", "regions", "concentration"])?.need("concentration")?;
    let (species, concentration) = (known_species(model, table.need("species")?)?, molar.changing(CONCENTRATION)?);
    table.need("regions")?;
    regions(model, table)?.into_iter().try_for_each(|region| {
        let (species_number, region_number) = (model.species.find(species)?, model.regions.find(region)? as u8);
        table.locate(model.check_may_be(species_number, region_number, "the model would hold"))?;
        molar.locate(model.needs_lattice("holding a concentration"))?;
        let at_start = changing.hold(model, (region_number, species_number as u32), &concentration, molar)?;
        molar.locate(model.hold(species, region, at_start))
    })
}

/// Refuses a reaction of two reactants that stay still only because their `diffusion` was forgotten.
fn check_can_meet(model: &Model, equation: &Equation, species: &[Field<'_>], table: Field<'_>) -> Result<()> {
    let has_room = model.lattice.is_some_and(|lattice| lattice.sites() > 1) && !model.is_first_format;
    let is_unsaid = |&number: &u32| {
        species[number as usize].get("diffusion").is_none() && model.mobility[number as usize].directed.is_empty()
    };
    if has_room && equation.reactants.len() == 2 && equation.reactants.iter().all(is_unsaid) {
        return Err(table.need("equation")?.fault(format_args!(
            "neither reactant of `{}` has a `diffusion`, so they can never move to meet; give one, or write \
             `diffusion = 0` if that is meant",
            equation.text
        )));
    }
    Ok(())
}

fn positive_time(field: Field<'_>) -> Result<f64> {
    field.locate(check_positive(format_args!("`{}`", field.name), field.quantity(TIME)?))
}

fn read_run(model: &mut Model, settings: &mut Settings, run: Field<'_>) -> Result<()> {
    run.with_keys(&["duration", "interval", "timestep", "allow_coarse_steps", "seed", "replicates"])?;
    settings.duration = run.optional("duration", |duration| duration.quantity(TIME))?;
    settings.interval = run.optional("interval", positive_time)?;
    settings.seed = run.optional("seed", |seed| seed.whole())?;
    settings.replicates = run.optional("replicates", |replicates| replicates.size())?;
    if run.optional("allow_coarse_steps", |allows| allows.flag())? == Some(true) {
        model.allow_coarse_steps();
    }
    if let Some(timestep) = run.get("timestep") {
        let seconds = positive_time(timestep)?;
        // The well-mixed solver is exact and has no step.
        if model.lattice.is_some() {
            timestep.locate(model.set_timestep(seconds))?;
        }
    }
    Ok(())
}

fn read_output(model: &Model, settings: &mut Settings, output: Field<'_>) -> Result<()> {
    let species = |list: Field<'_>| list.names()?.iter().map(|name| list.locate(model.species.find(name))).collect();
    settings.shown = output.with_keys(&["frames", "species", "kymograph"])?.optional("species", species)?;
    settings.frames = match output.get("frames") {
        Some(frames) if frames.as_bool().is_none() => Some(positive_time(frames)?),
        frames => frames.filter(|frames| frames.as_bool() == Some(false)).map(|_| f64::INFINITY),
    };
    if let Some(kymograph) = output.get("kymograph") {
        settings.kymograph_species = kymograph.with_keys(&["species", "axis"])?.optional("species", species)?;
        let axes = [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];
        settings.kymograph_axis = kymograph.optional("axis", |axis| axis.choice(&axes))?;
    }
    Ok(())
}
