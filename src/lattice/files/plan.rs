//! Settling what a run will do, before it needs a device.

use std::hash::{BuildHasher, RandomState};

use super::folder::{CHECKPOINT, Record};
use super::passages::Condition;
use super::{COLUMNS, ModelFile, ReadOptions, Run, lm, ownership};
use crate::error::check_limit;
use crate::lattice::checkpoint::format::Header;
use crate::lattice::simulation::MOST_STEPS;
use crate::lattice::timestep::divide;
use crate::lattice::{Axis, Model};
use crate::{Error, Gpu, Result};

const DEFAULT_INTERVALS: f64 = 100.0;
const MOST_INTERVALS: u64 = 1_000_000_000;
const MOST_REPLICATES: u64 = 1_000_000_000;
const MOST_ROWS: u64 = 10_000_000_000;
const SHOWN_BY_DEFAULT: usize = 16;

const FIRST_FORMAT: &str = "this run is of format 1, so it goes on by the rules that it began with: rates of order 2 are \
    not corrected for the spacing, species may be made outside their regions, and SBML's X² counts pairs; start it afresh for \
    the present ones";

impl Run {
    /// Reads the model, and checks the options and the folder. It writes nothing. A mesh is filled on the default device.
    pub fn plan(self) -> Result<Plan> {
        self.plan_with(Gpu::open)
    }

    /// Like [`plan`](Self::plan), but fills meshes on the device that `open` gives. It is called only if the model has one.
    pub fn plan_with(self, open: impl Fn() -> Result<Gpu>) -> Result<Plan> {
        let earlier = if self.resume { Record::read(&self.folder)? } else { None };
        let mut parameters = earlier.as_ref().map(|earlier| earlier.parameters.clone()).unwrap_or_default();
        parameters.extend(self.parameters.clone());
        let pairs: Vec<_> = parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        let (system_size, checkpoint) =
            (self.system_size.or(earlier.as_ref().and_then(|run| run.system_size)), self.folder.join(CHECKPOINT));
        let is_first_format = earlier.as_ref().is_some_and(|run| run.version == 1) && checkpoint.exists();
        let saved = if is_first_format { Header::read(&checkpoint)?.regions } else { Vec::new() };
        let site_regions = bytemuck::cast_slice(&saved);
        let options = ReadOptions { parameters: &pairs, system_size, is_first_format, site_regions, device: &open };
        let mut file = ModelFile::read(&self.model, options)?;
        if is_first_format {
            file.warnings.push(FIRST_FORMAT.into());
        }
        file.model.is_always_linear = earlier.as_ref().is_some_and(|run| !run.tree);
        if file.model.allows_coarse_steps {
            file.warnings.extend(file.model.warnings());
        }
        file.model.timestep = file.timestep;
        let before = earlier.as_ref();
        let shown = before.filter(|_| self.shown.is_empty()).map_or(&self.shown, |run| &run.shown).clone();
        if !shown.is_empty() {
            file.settings.shown = Some(shown.iter().map(|name| file.model.species.find(name)).collect::<Result<_>>()?);
            file.settings.kymograph_species = None;
        }
        let (model, settings) = (&file.model, &file.settings);
        let conditions =
            Condition::parse_all(before.iter().flat_map(|run| &run.passages).chain(&self.passages), model)?;

        let duration = self.duration.or(before.map(|run| run.duration)).or(settings.duration).ok_or_else(|| {
            Error::invalid(format!("{} doesn't say how long to run; give a duration", self.model.display()))
        })?;
        let interval = self.interval.or(before.map(|run| run.interval)).or(settings.interval);
        let mut record = Record {
            version: if is_first_format { 1 } else { Record::VERSION },
            // Every JSON reader keeps 53 bits.
            seed: self
                .seed
                .or(before.map(|run| run.seed))
                .or(settings.seed)
                .unwrap_or(RandomState::new().hash_one(0) >> 11),
            model: self.model.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            model_checksum: file.checksum,
            parameters,
            replicates: self.replicates.or(before.map(|run| run.replicates)).or(settings.replicates).unwrap_or(1),
            duration,
            interval: interval.unwrap_or(if duration > 0.0 { duration / DEFAULT_INTERVALS } else { 1.0 }),
            timestep: file.timestep,
            size: model.lattice().map(|lattice| lattice.size()),
            spacing: model.lattice().map(|lattice| lattice.spacing()),
            species: model.species().to_vec(),
            regions: model.regions().to_vec(),
            system_size,
            frames: settings.frames != Some(f64::INFINITY),
            tree: model.has_tree(),
            shown,
            frames_of: self.frames_of.or(before.map(|run| run.frames_of)).unwrap_or(0),
            passages: conditions.iter().map(|condition| condition.heading.clone()).collect(),
            also: Vec::new(),
            complete: false,
        };
        let has_lm = self.lm || before.is_some_and(|run| run.also_writes(lm::RESULTS));
        record.also = ownership::optional_files(&record, has_lm);
        let (intervals, rest) = divide(record.duration, record.interval)?;
        check(&record, intervals)?;
        if let Some(earlier) = &earlier {
            record.check_continues(earlier, &self.folder)?;
        }

        let frames =
            settings.frames.filter(|seconds| seconds.is_finite()).map(|seconds| divide(seconds, record.interval));
        let intervals_per_frame = match frames.transpose()? {
            _ if model.lattice().is_none() || settings.frames == Some(f64::INFINITY) => None,
            Some((whole, Some(_))) => {
                let seconds = (whole + 1) as f64 * record.interval;
                file.warnings.push(format!("frames fall on whole intervals, so they are {seconds} s apart"));
                Some(whole + 1)
            }
            Some((whole, None)) => Some(whole.max(1)),
            None => Some(1),
        };
        let resumes = earlier.is_some();
        let plan = Plan { resumes, run: self, file, record, conditions, intervals, rest, intervals_per_frame };
        if has_lm {
            lm::check_size(&plan)?;
        }
        plan.claim_folder().map(|_| plan)
    }
}

fn check(record: &Record, intervals: u64) -> Result<()> {
    if record.replicates == 0 {
        return Err(Error::invalid("a run needs at least one replicate"));
    }
    if record.frames_of > 0 && record.size.is_none() {
        return Err(Error::invalid("frames need a lattice, and this model is well mixed"));
    }
    if record.frames_of >= record.replicates {
        let (number, last) = (record.frames_of, record.replicates - 1);
        return Err(Error::invalid(format!(
            "there is no replicate {number} to take frames of; they count from 0 to {last}"
        )));
    }
    check_limit("replicates in a run", record.replicates as u64, MOST_REPLICATES)?;
    check_limit("intervals in a run", intervals, MOST_INTERVALS)?;
    check_limit("replicates times intervals in a run", record.replicates as u64 * intervals, MOST_ROWS)?;
    check_limit("steps in a run", record.timestep.map_or(0, |step| (record.duration / step) as u64), MOST_STEPS)?;
    let columns = &COLUMNS[..if record.regions.len() > 1 { 3 } else { 2 }];
    match record.species.iter().find(|name| columns.contains(&name.as_str())) {
        Some(name) => {
            Err(Error::invalid(format!("`{name}` is a column of the results, so no species can have that name")))
        }
        None => Ok(()),
    }
}

/// A run whose model has been read and whose options are settled. The [module](super) has an example.
#[derive(Debug)]
pub struct Plan {
    pub(super) run: Run,
    pub(super) file: ModelFile,
    pub(super) record: Record,
    pub(super) conditions: Vec<Condition>,
    pub(super) resumes: bool,
    /// The whole intervals in the duration, and any seconds that are left.
    pub(super) intervals: u64,
    pub(super) rest: Option<f64>,
    pub(super) intervals_per_frame: Option<u64>,
}

impl Plan {
    /// The model.
    pub fn model(&self) -> &Model {
        &self.file.model
    }

    /// What the user should know before trusting the results.
    pub fn warnings(&self) -> &[String] {
        &self.file.warnings
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.record.seed
    }

    /// The number of replicates.
    pub fn replicates(&self) -> usize {
        self.record.replicates
    }

    /// The seconds to simulate.
    pub fn duration(&self) -> f64 {
        self.record.duration
    }

    /// The seconds between rows of counts.
    pub fn interval(&self) -> f64 {
        self.record.interval
    }

    /// The numbers of the species that the user has chosen for frames and pictures.
    #[doc(hidden)]
    pub fn chosen_species(&self) -> Option<&[usize]> {
        self.file.settings.shown.as_deref()
    }

    /// The chosen species, or else the first 16.
    pub(super) fn species_in_frames(&self) -> Vec<usize> {
        let first = || (0..self.model().species().len().min(SHOWN_BY_DEFAULT)).collect();
        self.chosen_species().map_or_else(first, <[usize]>::to_vec)
    }

    /// The replicate that frames and the kymograph follow.
    #[doc(hidden)]
    pub fn followed_replicate(&self) -> usize {
        self.record.frames_of
    }

    /// The region of each site, with x changing fastest. It is empty if the model has only one.
    #[doc(hidden)]
    pub fn site_regions(&self) -> &[u8] {
        &self.model().site_regions
    }

    /// Whether the folder gets a file of this name, of those that only some runs have.
    #[doc(hidden)]
    pub fn also_writes(&self, name: &str) -> bool {
        self.record.also_writes(name)
    }

    /// The axis of the kymograph and the numbers of the species that it adds up, unless the model is well mixed.
    #[doc(hidden)]
    pub fn kymograph(&self) -> Option<(Axis, Vec<usize>)> {
        let (size, settings) = (self.model().lattice()?.size(), &self.file.settings);
        let longest = [Axis::X, Axis::Y, Axis::Z].into_iter().max_by_key(|&axis| size[axis as usize]);
        let species = settings.kymograph_species.clone().or_else(|| settings.shown.clone());
        Some((
            settings.kymograph_axis.or(longest)?,
            species.unwrap_or_else(|| (0..self.model().species().len()).collect()),
        ))
    }
}
