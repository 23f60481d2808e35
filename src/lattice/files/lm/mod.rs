//! The HDF5 files of Lattice Microbes: a model in, and a run's results out.
//!
//! `/Parameters` has the names and times as text, `/Model/Reaction` the network, `/Model/Diffusion` the lattice if there is one,
//! and `/Simulations` a group for each replicate. Lattices are indexed x, y, z and then place within the site, where 0 is
//! empty and species count from 1.

mod lattices;
mod names;
mod reactions;
mod reading;
mod results;
mod space;
mod times;
mod writing;

use flate2::Crc;

pub(super) use reactions::rate_per_constant;
use reading::Reader;
pub(super) use results::{check_size, write};

use super::{BOUNDARIES, ModelFile, ReadOptions, unknown_parameter};
use crate::io::hdf5::Group;
use crate::io::input::{Origin, Stream};
use crate::io::text::quote;
use crate::lattice::model::MOST_SPECIES;
use crate::lattice::particle::unpack;
use crate::lattice::{Amount, Boundary, Model};
use crate::{Error, Result};

pub(super) const RESULTS: &str = "results.lm";

/// What the 512 bytes before the HDF5 data start with.
const MAGIC: &[u8] = b"LMH5";
const FORMAT_VERSION: u32 = 4;
/// An attribute that only our own results have. Its value is their version.
const OWN_MARK: &str = "laneworkResults";

/// Whether a stream is HDF5, with that start or without, and the stream with nothing taken from it.
pub(super) fn is_hdf5(origin: &Origin, stream: Stream) -> Result<(bool, Stream)> {
    origin.peek(stream, MAGIC.len()).map(|(start, stream)| (start == MAGIC || start == b"\x89HDF", stream))
}

/// `crc` takes in all that the model is made of, and not the results that the file may hold.
pub(super) fn read(origin: &Origin, options: ReadOptions<'_>, crc: &mut Crc) -> Result<ModelFile> {
    let root = Group::open(origin)?;
    if root.attribute(OWN_MARK)?.is_some() {
        return Err(root.fault("these are results, which don't hold the whole model; run the file that they came from"));
    }
    let not_lm = || root.fault("this HDF5 file is not a model of Lattice Microbes, which has /Model and /Parameters");
    let (top, parameters) = root.group("Model")?.zip(root.group("Parameters")?).ok_or_else(not_lm)?;
    let (network, space) = (top.group("Reaction")?, top.group("Diffusion")?);
    let version = root.attribute("formatVersion")?.and_then(|version| version.parse::<u32>().ok()).unwrap_or(0);
    // Before version 4, a lattice's axes are in another order.
    if !(if space.is_some() { FORMAT_VERSION } else { 2 }..=FORMAT_VERSION).contains(&version) {
        let known = format!("{FORMAT_VERSION}, or from 2 if the model is well mixed");
        return Err(root.fault(format!("the file's formatVersion is {version}, and must be {known}")));
    }
    let settable: &[&str] = if space.is_some() { &["boundary", "timestep"] } else { &[] };
    if let Some((name, _)) = options.parameters.iter().find(|(name, _)| !settable.contains(name)) {
        let unknown = unknown_parameter(name, settable.iter().copied());
        return Err(Error::invalid(format!("{unknown}; --duration and --interval replace the file's times")));
    }
    let given = |name| options.parameters.iter().find(|(own, _)| *own == name).map(|&(_, value)| value);

    let reader = &mut Reader { crc, warnings: Vec::new() };
    let counted = network.as_ref().or(space.as_ref()).ok_or_else(|| top.fault("the model is empty"))?;
    let species = names::species(reader, &parameters, reading::count(counted, "numberSpecies", MOST_SPECIES as u64)?)?;
    let mut model = match &space {
        Some(space) => space::read(reader, space, &parameters, &species, boundary(given("boundary"))?)?,
        None => Model::well_mixed(),
    };
    if space.is_none() {
        species.iter().try_for_each(|name| model.add_species(name, 0.0).map(drop))?;
    } else if given("boundary").is_none() {
        reader.warnings.push(
            "the file doesn't state its boundary, so it is periodic, as Lattice Microbes is built by default; \
             --set boundary=reflecting or absorbing changes that"
                .into(),
        );
    }
    if let Some(network) = &network {
        let counts = reader.wholes(network, "InitialSpeciesCounts", &[species.len()], 1 << 31)?;
        start_with(&mut model, &counts, &mut reader.warnings)?;
        reactions::add(reader, &mut model, network, space.as_ref())?;
    }
    let settings = times::read(reader, &mut model, &parameters, given("timestep"))?;
    Ok(ModelFile::new(model, settings, std::mem::take(&mut reader.warnings)))
}

fn boundary(given: Option<&str>) -> Result<Boundary> {
    let Some(given) = given else { return Ok(Boundary::Periodic) };
    let found = BOUNDARIES.iter().find(|(name, _)| name.eq_ignore_ascii_case(given));
    let unknown =
        || Error::invalid(format!("a boundary is periodic, reflecting or absorbing, and not {}", quote(given)));
    found.map(|&(_, boundary)| boundary).ok_or_else(unknown)
}

/// A lattice has its particles already, so there the counts only check them.
fn start_with(model: &mut Model, counts: &[u64], warnings: &mut Vec<String>) -> Result<()> {
    let names = model.species().to_vec();
    if model.lattice.is_none() {
        return names.iter().zip(counts).try_for_each(|(name, &count)| model.place(name, Amount::Count(count), &[]));
    }
    let mut found = vec![0; counts.len()];
    for &particle in &model.fixed_particles {
        let (_, species) = unpack(particle);
        found[species] += 1;
    }
    if let Some(odd) = (0..counts.len()).find(|&species| found[species] != counts[species]) {
        warnings.push(format!(
            "the run starts from the file's lattice, which holds {} of {} where InitialSpeciesCounts says {}",
            found[odd], names[odd], counts[odd]
        ));
    }
    Ok(())
}
