//! `results.lm`, which is made from a run's other files at its end.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};
use std::path::Path;

use rust_hdf5::{H5Dataset, H5File, H5Group, Hdf5Error};

use super::super::folder::at;
use super::super::{Plan, Row, frames};
use super::lattices::{Layout, Listed, places_for, read_frame};
use super::reactions::{CONSTANTS, LIKE_PAIR, rate_per_constant};
use super::space::MOST_ROUTES;
use super::writing::{Failure, Written, array, counts, text, wide};
use super::{FORMAT_VERSION, MAGIC, OWN_MARK, RESULTS};
use crate::Result;
use crate::error::check_limit;
use crate::io::Draft;
use crate::lattice::extent::Extent;
use crate::lattice::{Model, tidy};

const OWN_VERSION: usize = 1;
const USER_BLOCK: u64 = 512;

/// Each replicate and each frame is an object, and the writer holds a record of all of them.
const MOST_OBJECTS: u64 = 100_000;
const MOST_ROWS_EACH: u64 = 1 << 26;
/// The matrices of the network are dense.
const MOST_MATRIX_ENTRIES: u64 = 1 << 26;
/// The counts that wait in memory, since the table has them by time and the file by replicate.
const COUNTS_AT_ONCE: usize = 1 << 25;
/// An attribute must fit in 64 KiB.
const LONGEST_LIST: usize = 60_000;

/// Fails, before a run starts, if its results would not fit the format.
pub(in crate::lattice::files) fn check_size(plan: &Plan) -> Result<()> {
    let (species, regions) = (plan.model().species().len() as u64, plan.model().regions().len() as u64);
    let limits = [
        ("replicates", plan.replicates() as u64, MOST_OBJECTS),
        ("frames", plan.frames_by(plan.intervals), MOST_OBJECTS),
        ("rows of counts for a replicate", plan.rows_each(), MOST_ROWS_EACH),
        ("species times reactions", species * plan.model().reactions.len() as u64, MOST_MATRIX_ENTRIES),
        ("species times pairs of regions", species * regions * regions, MOST_ROUTES),
    ];
    limits.into_iter().try_for_each(|(what, count, most)| check_limit(format_args!("{what} in {RESULTS}"), count, most))
}

/// The file appears whole or not at all.
pub(in crate::lattice::files) fn write(plan: &Plan) -> Result<()> {
    let path = plan.run.folder.join(RESULTS);
    let draft = Draft::new(&plan.run.folder, false).map_err(at(&path))?;
    fill(plan, draft.path()).map_err(|failure| match failure {
        Failure::Writing(Hdf5Error::Io(error)) => at(&path)(error),
        Failure::Writing(error) => at(&path)(io::Error::other(error.to_string())),
        Failure::Reading(error) => error,
    })?;
    let mut file = draft.file();
    let marked = file.rewind().and_then(|()| file.write_all(MAGIC)).and_then(|()| file.sync_all());
    marked.and_then(|()| draft.finish(&path, true)).map_err(at(&path))
}

fn fill(plan: &Plan, path: &Path) -> Written {
    let file = H5File::options().userblock(USER_BLOCK).no_locking().create(path)?;
    counts(&file.root_group(), &[("formatVersion", FORMAT_VERSION as usize), (OWN_MARK, OWN_VERSION)])?;
    write_parameters(plan, &file.create_group("Parameters")?)?;
    let (model, simulations) = (file.create_group("Model")?, file.create_group("Simulations")?);
    let starting_counts = write_counts(plan, &simulations)?;
    write_network(plan.model(), &model.create_group("Reaction")?, &starting_counts)?;
    if let Some(&lattice) = plan.model().lattice() {
        let mut start = plan.model().starting_particles(&Extent::whole(lattice, 1), plan.seed(), 0)?;
        start.sort_unstable();
        let start = Vec::from_iter(start.into_iter().map(|particle| frames::row(&lattice, particle)));
        let mut places = places_for(&start);
        for frame in 0..plan.frames_by(plan.intervals) {
            places = places.max(places_for(&read_frame(plan, frame)?));
        }
        let layout = Layout { lattice, places, bytes: if plan.model().species().len() < 256 { 1 } else { 4 } };
        write_space(plan.model(), &model.create_group("Diffusion")?, layout, start)?;
        write_frames(plan, &simulations.group(&group_name(plan.record.frames_of))?, layout)?;
    }
    Ok(file.close_no_sync()?)
}

fn group_name(replicate: usize) -> String {
    format!("{:07}", replicate + 1)
}

fn write_parameters(plan: &Plan, group: &H5Group) -> Written {
    let model = plan.model();
    let times = [
        ("maxTime", Some(plan.duration())),
        ("timestep", plan.record.timestep),
        ("writeInterval", Some(plan.interval())),
        ("latticeWriteInterval", plan.intervals_per_frame.map(|apart| tidy(apart as f64 * plan.interval()))),
    ];
    for (name, seconds) in times {
        if let Some(seconds) = seconds {
            text(group, name, &format!("{seconds:?}"))?;
        }
    }
    text(group, "seed", &plan.seed().to_string())?;
    for (name, list) in [("speciesNames", model.species().join(",")), ("siteTypeNames", model.regions().join(","))] {
        if list.len() <= LONGEST_LIST {
            text(group, name, &list)?;
        }
    }
    let names = Vec::from_iter(model.species().iter().map(String::as_str));
    group.write_vlen_strings_nd("SpeciesNames", &names, &[names.len() as u64, 1])?;
    Ok(())
}

/// One replicate's counts on their way to the file.
struct Series {
    dataset: H5Dataset,
    rows_written: usize,
    waiting: Vec<i32>,
}

impl Series {
    fn flush(&mut self, species: usize) -> Written {
        let (waiting, first) = (std::mem::take(&mut self.waiting), self.rows_written);
        self.rows_written += waiting.len() / species;
        if !waiting.is_empty() {
            self.dataset.write_slice(&wide(&[first, 0]), &wide(&[waiting.len() / species, species]), &waiting)?;
        }
        Ok(())
    }
}

/// Makes each replicate's group. Returns the counts that the first starts with.
fn write_counts(plan: &Plan, simulations: &H5Group) -> Written<Vec<u32>> {
    let (species, times) =
        (plan.model().species().len(), Vec::from_iter((0..plan.rows_each()).map(|row| plan.time_of(row))));
    let (mut running, mut waiting, mut first) = (BTreeMap::new(), 0, None);
    plan.visit_rows(|Row { replicate, counts, is_last, .. }| -> Written {
        first.get_or_insert_with(|| counts.to_vec());
        let mut series = match running.remove(&replicate) {
            Some(series) => series,
            None => {
                let group = simulations.create_group(&group_name(replicate))?;
                array(&group, "SpeciesCountTimes", &[times.len()], &times)?;
                let dataset =
                    group.new_dataset::<i32>().shape(wide(&[times.len(), species])).create("SpeciesCounts")?;
                Series { dataset, rows_written: 0, waiting: Vec::new() }
            }
        };
        for &count in counts {
            check_limit(format_args!("particles of a species in {RESULTS}"), count.into(), i32::MAX as u64)?;
            series.waiting.push(count as i32);
        }
        if is_last {
            return series.flush(species);
        }
        running.insert(replicate, series);
        waiting += species;
        if waiting >= COUNTS_AT_ONCE {
            waiting = 0;
            running.values_mut().try_for_each(|series| series.flush(species))?;
        }
        Ok(())
    })?;
    Ok(first.unwrap_or_default())
}

/// A reaction that has a law has its changes, and NaN for a constant.
fn write_network(model: &Model, group: &H5Group, starting_counts: &[u32]) -> Written {
    let shape @ [species, reactions] = [model.species().len(), model.reactions.len()];
    counts(group, &[("numberSpecies", species), ("numberReactions", reactions)])?;
    array(group, "InitialSpeciesCounts", &[species], starting_counts)?;
    if reactions == 0 {
        return Ok(());
    }
    let (mut kinds, mut constants) = (Vec::new(), vec![f64::NAN; reactions * CONSTANTS]);
    let (mut changes, mut needs) = (vec![0; species * reactions], vec![0_u32; species * reactions]);
    for (number, reaction) in model.reactions.iter().enumerate() {
        let equation = &reaction.equation;
        kinds.push(match equation.reactants[..] {
            [one, other] if one == other => LIKE_PAIR as u32,
            _ => equation.reactants.len() as u32,
        });
        if reaction.law.is_none() && reaction.lone.weight == 0.0 {
            constants[number * CONSTANTS] = reaction.rate / rate_per_constant(model, &equation.reactants);
        }
        for &(kind, change) in &equation.changes {
            changes[kind as usize * reactions + number] = change;
        }
        for &kind in &equation.reactants {
            needs[kind as usize * reactions + number] = 1;
        }
    }
    array(group, "ReactionTypes", &[reactions], &kinds)?;
    array(group, "ReactionRateConstants", &[reactions, CONSTANTS], &constants)?;
    array(group, "StoichiometricMatrix", &shape, &changes)?;
    array(group, "DependencyMatrix", &shape, &needs)
}

fn write_space(model: &Model, group: &H5Group, layout: Layout, start: Vec<Listed>) -> Written {
    let (regions, species, [x, y, z]) = (model.or_all_regions(&[]), model.species().len(), layout.lattice.size);
    counts(
        group,
        &[("numberSpecies", species), ("numberReactions", model.reactions.len()), ("numberSiteTypes", regions.len())],
    )?;
    counts(group, &[("latticeXSize", x), ("latticeYSize", y), ("latticeZSize", z)])?;
    counts(group, &[("particlesPerSite", layout.places), ("bytes_per_particle", layout.bytes)])?;
    group.set_attr_array_numeric("latticeSpacing", &[layout.lattice.spacing])?;

    let routes = regions.iter().flat_map(|&from| regions.iter().map(move |&to| (from, to)));
    let diffusion = routes.flat_map(|(from, to)| model.mobility.iter().map(move |mobility| mobility.between(from, to)));
    array(group, "DiffusionMatrix", &[regions.len(), regions.len(), species], &Vec::from_iter(diffusion))?;
    if !model.reactions.is_empty() {
        let rows = model.reactions.iter().map(|reaction| model.regions_of(reaction));
        let places =
            rows.flat_map(|own| regions.iter().map(move |region| u32::from(own.binary_search(region).is_ok())));
        array(group, "ReactionLocationMatrix", &[model.reactions.len(), regions.len()], &Vec::from_iter(places))?;
    }
    layout.write_regions(group, "LatticeSites", &model.site_regions)?;
    layout.write_particles(group, "Lattice", start)
}

fn write_frames(plan: &Plan, replicate: &H5Group, layout: Layout) -> Written {
    let Some(apart) = plan.intervals_per_frame else { return Ok(()) };
    let (frames, lattices) = (0..plan.frames_by(plan.intervals), replicate.create_group("Lattice")?);
    let times = Vec::from_iter(frames.clone().map(|frame| plan.time_of(frame * apart)));
    array(replicate, "LatticeTimes", &[times.len()], &times)?;
    for frame in frames {
        layout.write_particles(&lattices, &format!("{frame:010}"), read_frame(plan, frame)?)?;
    }
    Ok(())
}
