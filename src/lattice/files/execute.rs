//! Running a plan, with its results streamed to disk.
//!
//! Replicates run in batches whose size depends only on the model, so the files are the same on every adapter.
//! A checkpoint notes how long each table was, and its CRC. Resuming cuts the tables back to that, and writes the rest again.
//!
//! Ranks share one batch at a time if the model is well mixed or its lattice is very large. Otherwise they run as many
//! batches at once as there are ranks, and the rows of the later batches wait until the first is done. A checkpoint holds
//! only the first of them, so the others start again when the run is resumed.

use std::ops::Range;

use super::folder::{CHECKPOINT, Record, cannot_resume};
use super::lock::Lock;
use super::table::TableEnd;
use super::writer::Writer;
use super::{Plan, lm};
use crate::lattice::checkpoint::format::Header;
use crate::lattice::extent::Extent;
use crate::lattice::ranks::{Alone, Ranks, check_alike, from_each, meet, together};
use crate::lattice::start::MOST_ON_LATTICE;
use crate::lattice::tidy;
use crate::lattice::{Simulation, SimulationBuilder};
use crate::{Gpu, Result};

/// The most sites, particles or counts in a batch.
pub(super) const BATCH: usize = 1 << 22;

/// The most words in the trees of a well-mixed batch. A word that is kept for events counts as eight, since
/// every checkpoint has to write it.
const MOST_FURTHER_WORDS: usize = 1 << 27;

/// A larger lattice may not fit one GPU, so all ranks share each of its replicates.
const MOST_SITES_FOR_ONE_RANK: usize = 1 << 26;

/// How far a run has got: every earlier batch is done, and the rows of this one are written up to `interval`.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) first_replicate: usize,
    pub(super) interval: u64,
    /// Where `counts.csv`, `regions.csv` and `kymograph.csv` end.
    pub(super) tables: [TableEnd; 3],
}

impl Plan {
    /// Runs the model and writes the folder, which is made if it doesn't exist. It fails if another run is writing there.
    pub fn execute(&self, gpu: &Gpu) -> Result<()> {
        self.execute_on(&Alone, gpu)
    }

    /// Like [`execute`](Self::execute), over the ranks of a [`Cluster`](crate::cluster::Cluster), each of which passes its own device and a
    /// plan of the same run. Rank 0 writes the folder that a single device would. If the seed is fresh, it is that of
    /// rank 0's plan.
    pub fn execute_on<R: Ranks + Clone>(&self, cluster: &R, gpu: &Gpu) -> Result<()> {
        together(cluster, || {
            let _lock = if cluster.rank() == 0 { Some(Lock::take(&self.run.folder)?) } else { None };
            meet(cluster)?;
            let (seed, resumed) = self.agree(cluster)?;
            let (batch, mut writer) = (self.batch(seed)?, None);
            let mut first = resumed.map_or(0, |position| position.first_replicate);
            while first < self.replicates() {
                let position = resumed.filter(|position| position.first_replicate == first);
                let batches = if position.is_some() { 1 } else { self.batches_at_once(batch, cluster.count()) };
                let end = self.replicates().min(first + batches * batch);
                let mut simulation = self.options(first..end).seed(seed).start_on(cluster, gpu, self.model())?;
                if position.is_some() {
                    simulation.restore(self.run.folder.join(CHECKPOINT))?;
                }
                // Nothing is touched until every rank has accepted the simulation.
                meet(cluster)?;
                let writer = match &mut writer {
                    Some(writer) => writer,
                    None => writer.insert(Writer::open(self, batch, resumed, cluster.rank())?),
                };
                writer.run(&mut simulation, position.map(|position| position.interval))?;
                first = end;
            }
            let record = Record { complete: true, ..self.record.clone() };
            if cluster.rank() == 0 {
                self.write_passages()?;
                if record.also_writes(lm::RESULTS) {
                    lm::write(self)?;
                }
                record.write(&self.run.folder)?;
            }
            meet(cluster)
        })
    }

    /// The seed and where the run resumes, once the ranks are known to have planned alike.
    fn agree(&self, ranks: &dyn Ranks) -> Result<(u64, Option<Position>)> {
        let path = self.run.folder.join(CHECKPOINT);
        let notes = if self.resumes && path.exists() { Some(Header::read(&path)?.notes) } else { None };
        let found = [&[self.resumes.into()], notes.as_deref().unwrap_or_default()].concat();
        check_alike(ranks, &found, "the run that they find to resume; its folder must be on a shared file system")?;
        let Record { model_checksum, parameters, replicates, duration, interval, system_size, frames_of, .. } =
            &self.record;
        let options =
            format!("{:?}", (model_checksum, parameters, replicates, duration, interval, system_size, frames_of));
        check_alike(ranks, &Vec::from_iter(options.bytes().map(u64::from)), "their model file or options")?;
        Ok((from_each(ranks, [self.seed()])?[0][0], notes.map(|notes| self.position_of(&notes)).transpose()?))
    }

    fn batches_at_once(&self, batch: usize, ranks: usize) -> usize {
        match self.model().lattice() {
            Some(lattice) if lattice.sites() <= MOST_SITES_FOR_ONE_RANK => ranks.min(MOST_ON_LATTICE / batch),
            _ => 1,
        }
    }

    fn batch(&self, seed: u64) -> Result<usize> {
        let model = self.model();
        let counts = model.regions().len() * model.species().len();
        Ok(match model.lattice() {
            Some(lattice) if self.replicates() > 1 && lattice.sites() < BATCH => {
                let particles = model.starting_particles(&Extent::whole(*lattice, 1), seed, 0)?.len();
                (BATCH / counts.max(lattice.sites()).max(particles)).clamp(1, 1 << 15)
            }
            Some(_) => 1,
            None => {
                let (for_events, for_tree) = (model.event_words(), model.tree_words());
                (BATCH / counts).min(MOST_FURTHER_WORDS / (8 * for_events + for_tree).max(1)).clamp(1, 1 << 20)
            }
        })
    }

    fn options(&self, replicates: Range<usize>) -> SimulationBuilder {
        let (watcher, duration, all) = (self.run.on_progress.clone(), self.duration(), self.replicates() as f64);
        let (done, running) = (replicates.start as f64, replicates.len() as f64);
        let report = move |crate::lattice::Progress { time }| {
            let fraction = (done + running * (time / duration).min(1.0)) / all;
            watcher.ask(super::Progress { fraction })
        };
        Simulation::builder().replicates(replicates).on_progress(report)
    }

    fn position_of(&self, notes: &[u64]) -> Result<Position> {
        let refuse = |what: &str| Err(cannot_resume(&self.run.folder, what));
        let Some((&[first_replicate, interval, duration], tables)) =
            notes.split_first_chunk().filter(|_| notes.len() == 9)
        else {
            return refuse("a checkpoint that is not of a run");
        };
        if first_replicate >= self.replicates() as u64 {
            return refuse("a checkpoint of more replicates");
        }
        if interval > self.intervals {
            return refuse(&format!("already reached {} s", tidy(interval as f64 * self.interval())));
        }
        if first_replicate > 0 && duration != self.duration().to_bits() {
            return refuse(&format!("replicates that ended at {} s", f64::from_bits(duration)));
        }
        let tables = std::array::from_fn(|table| TableEnd { bytes: tables[2 * table], crc: tables[2 * table + 1] });
        Ok(Position { first_replicate: first_replicate as usize, interval, tables })
    }

    /// The time of a row of counts, by its number among those of a replicate.
    pub(super) fn time_of(&self, row: u64) -> f64 {
        if row > self.intervals { self.duration() } else { tidy(row as f64 * self.interval()) }
    }

    /// The rows of counts that each replicate has.
    pub(super) fn rows_each(&self) -> u64 {
        self.intervals + 1 + u64::from(self.rest.is_some())
    }

    /// The frames up to and including this interval.
    pub(super) fn frames_by(&self, interval: u64) -> u64 {
        self.intervals_per_frame.map_or(0, |apart| interval / apart + 1)
    }
}
