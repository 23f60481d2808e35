//! `/Model/Diffusion`: the lattice, its regions, how species move, and where they start.

use super::names;
use super::reading::{Reader, count, shaped};
use crate::Result;
use crate::error::check_limit;
use crate::io::hdf5::Group;
use crate::io::{reserve, zeros};
use crate::lattice::model::MOST_REGIONS;
use crate::lattice::particle::pack;
use crate::lattice::{Boundary, Lattice, MOST_PARTICLES_IN_SITE, Model, Shape, check_not_negative};

/// In the table of diffusion between regions.
pub(super) const MOST_ROUTES: u64 = 1 << 24;
/// Each is read, though it may take no room in the file.
const MOST_PLACES: u64 = 1 << 34;

/// A model with everything but its reactions and its step.
pub(super) fn read(
    reader: &mut Reader<'_>,
    space: &Group,
    parameters: &Group,
    species: &[String],
    boundary: Boundary,
) -> Result<Model> {
    let here = |error: crate::Error| space.fault(error.to_string());
    let side = |axis| count(space, &format!("lattice{axis}Size"), u32::MAX.into());
    let (size, spacing) = ([side("X")?, side("Y")?, side("Z")?], reader.number(space, "latticeSpacing")?);
    let lattice = Lattice::new(size, spacing.unwrap_or(0.0)).map_err(here)?.boundaries([boundary; 3]);
    let places = count(space, "particlesPerSite", MOST_PARTICLES_IN_SITE.into())?;
    let regions = names::regions(reader, parameters, count(space, "numberSiteTypes", MOST_REGIONS as u64)?)?;
    let routes = regions.len().pow(2) * species.len();
    Shape::check_size(&lattice)
        .and_then(|()| check_limit("places for particles", lattice.sites() as u64 * places as u64, MOST_PLACES))
        .and_then(|()| check_limit("species times pairs of regions", routes as u64, MOST_ROUTES))
        .map_err(here)?;
    reader.note(size.map(|side| side as u64));

    let (kinds, contents) =
        (shaped(space, "LatticeSites", &size)?, shaped(space, "Lattice", &[size[0], size[1], size[2], places])?);
    let (mut model, mut site_regions) = (Model { has_site_rates: true, ..Model::on(lattice) }, zeros(lattice.sites())?);
    let (mut kinds, mut contents, [width, height, depth]) = (kinds.numbers(), contents.numbers(), size);
    for index in 0..lattice.sites() {
        let site = index / (height * depth) + width * (index / depth % height + height * (index % depth));
        site_regions[site] = kinds.next_below(regions.len() as u64)? as u8;
        for _ in 0..places {
            if let Some(kind) = contents.next_below(species.len() as u64 + 1)?.checked_sub(1) {
                reserve(&mut model.fixed_particles, 1)?;
                model.fixed_particles.push(pack(site, kind as usize));
            }
        }
    }
    reader.note(model.fixed_particles.iter().copied());
    model.set_regions(&regions, site_regions)?;

    species.iter().try_for_each(|name| model.add_species(name, 0.0).map(drop))?;
    let matrix = shaped(space, "DiffusionMatrix", &[regions.len(), regions.len(), species.len()])?;
    for (index, diffusion) in reader.reals(&matrix)?.into_iter().enumerate() {
        let (route, kind) = (index / species.len(), index % species.len());
        let what = format_args!("the diffusion constant of {}", species[kind]);
        let diffusion = check_not_negative(what, diffusion).map_err(|error| matrix.fault(error.to_string()))?;
        let mobility = &mut model.mobility[kind];
        if regions.len() == 1 {
            mobility.everywhere = diffusion;
        } else {
            mobility.directed.insert([route / regions.len(), route % regions.len()].map(|end| end as u8), diffusion);
        }
    }
    Ok(model)
}
