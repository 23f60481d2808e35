//! Writing the results of a run as it goes. Every rank takes part, and rank 0 has the files.

use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::execute::{BATCH, Position};
use super::folder::CHECKPOINT;
use super::table::{Kept, Table, TableEnd};
use super::{Plan, frames};
use crate::Result;
use crate::lattice::ranks::{Ranks, from_each};
use crate::lattice::tidy;
use crate::lattice::{Counts, Simulation};

/// Checkpoints are at least this far apart, and take at most a twentieth of the time.
const CHECKPOINT_GAP: Duration = Duration::from_secs(1);

/// The counts, and where the model has them, the counts by region and the kymograph.
type Tables = [Option<Table>; 3];

pub(super) struct Writer<'p> {
    plan: &'p Plan,
    /// The replicates in a batch.
    batch: usize,
    /// Those of the folder, and then spools for each later batch that is running. Other ranks than 0 have none.
    tables: Vec<Tables>,
    next_checkpoint: Instant,
}

impl<'p> Writer<'p> {
    pub(super) fn open(plan: &'p Plan, batch: usize, resumed: Option<Position>, rank: usize) -> Result<Self> {
        let tables = if rank == 0 { vec![open_folder(plan, batch, resumed)?] } else { Vec::new() };
        Ok(Self { plan, batch, tables, next_checkpoint: Instant::now() + CHECKPOINT_GAP })
    }

    /// Runs the batches of a simulation side by side. `written` is the last interval whose rows are written already.
    pub(super) fn run<R: Ranks + Clone>(&mut self, simulation: &mut Simulation<R>, written: Option<u64>) -> Result<()> {
        let (plan, [replicates, _, species]) = (self.plan, simulation.shape());
        let (first, last) = (0..self.batch.min(replicates), (replicates - 1) / self.batch * self.batch..replicates);
        self.open_spools(last.start / self.batch)?;
        if written.is_none() {
            let counts = simulation.counts()?;
            self.write_interval(simulation, &counts, 0)?;
        }
        // A lattice stops at each interval for its kymograph. A well-mixed model takes more at once while they are
        // quick.
        let most_at_once =
            if plan.model().lattice().is_some() { 1 } else { (BATCH / (replicates * species)).clamp(1, 1 << 14) };
        let (mut done, mut at_once) = (written.unwrap_or(0), 1);
        while done < plan.intervals {
            let start = Instant::now();
            for counts in simulation.sample(plan.interval(), (at_once as u64).min(plan.intervals - done) as usize)? {
                done += 1;
                self.write_interval(simulation, &counts, done)?;
            }
            self.own_tables().try_for_each(Table::flush)?;
            // Rank 0's clock decides for all.
            let verdicts = [start.elapsed() < CHECKPOINT_GAP / 8, Instant::now() >= self.next_checkpoint];
            let [was_quick, is_due] = from_each(&simulation.ranks, verdicts.map(u64::from))?[0].map(|word| word != 0);
            if was_quick {
                at_once = (4 * at_once).min(most_at_once);
            }
            if is_due && done < plan.intervals {
                self.checkpoint(simulation, first.clone(), done)?;
            }
        }
        let Some(rest) = plan.rest else {
            self.empty_spools()?;
            return self.checkpoint(simulation, last, done);
        };
        // The last checkpoint comes before a partial interval, so that a longer run can go on from it.
        self.checkpoint(simulation, first, done)?;
        for counts in simulation.sample(rest, 1)? {
            self.write_rows(simulation, &counts, plan.duration())?;
        }
        self.empty_spools()?;
        self.own_tables().try_for_each(|table| table.sync().map(drop))
    }

    fn own_tables(&mut self) -> impl Iterator<Item = &mut Table> {
        self.tables.iter_mut().take(1).flatten().flatten()
    }

    fn open_spools(&mut self, batches: usize) -> Result<()> {
        for _ in 0..batches {
            let Some(own) = self.tables.first() else { break };
            let [totals, by_region, kymograph] =
                own.each_ref().map(|table| table.as_ref().map(Table::spool).transpose());
            self.tables.push([totals?, by_region?, kymograph?]);
        }
        Ok(())
    }

    fn empty_spools(&mut self) -> Result<()> {
        for spools in self.tables.split_off(self.tables.len().min(1)) {
            for (table, spool) in self.tables[0].iter_mut().zip(spools) {
                if let (Some(table), Some(spool)) = (table, spool) {
                    table.append(spool)?;
                }
            }
        }
        Ok(())
    }

    /// The replicate that frames and the kymograph follow, as this simulation numbers it, unless it lacks that one.
    fn followed<R: Ranks + Clone>(&self, simulation: &Simulation<R>) -> Option<usize> {
        let (replicates, followed) = (&simulation.course.replicates, self.plan.record.frames_of);
        replicates.contains(&followed).then(|| followed - replicates.start)
    }

    fn write_interval<R: Ranks + Clone>(
        &mut self,
        simulation: &Simulation<R>,
        counts: &Counts,
        interval: u64,
    ) -> Result<()> {
        let plan = self.plan;
        self.write_rows(simulation, counts, plan.time_of(interval))?;
        match plan.intervals_per_frame.zip(self.followed(simulation)) {
            Some((apart, followed)) if interval.is_multiple_of(apart) => {
                let particles = counts.totals(followed).into_iter().flatten().map(u64::from).sum();
                simulation.with_sites("a frame", |sites| {
                    frames::write(plan, interval / apart, sites, followed, particles, &simulation.ranks)
                })
            }
            _ => Ok(()),
        }
    }

    fn write_rows<R: Ranks + Clone>(&mut self, simulation: &Simulation<R>, counts: &Counts, time: f64) -> Result<()> {
        let (replicates, time) = (&simulation.course.replicates, time.to_string());
        for (index, replicate) in replicates.clone().enumerate() {
            let Some([Some(totals), by_region, _]) = self.tables.get_mut(index / self.batch) else { break };
            totals.push(format_args!("{replicate},{time}"), &counts.totals(index).unwrap_or_default())?;
            let Some(table) = by_region else { continue };
            for (region, name) in simulation.model().regions().iter().enumerate() {
                table.push(
                    format_args!("{replicate},{time},{name}"),
                    counts.in_region(index, region).unwrap_or_default(),
                )?;
            }
        }
        if let Some(((axis, species), followed)) = self.plan.kymograph().zip(self.followed(simulation)) {
            let sum = |plane: &Vec<u32>| species.iter().map(|&species| plane[species]).fold(0, u32::saturating_add);
            let sums = Vec::from_iter(simulation.profile(followed, axis)?.iter().map(sum));
            if let Some([_, _, Some(table)]) = self.tables.get_mut(followed / self.batch) {
                table.push(format_args!("{time}"), &sums)?;
            }
        }
        Ok(())
    }

    /// Saves one batch of the simulation: the last whose rows are in the folder's tables.
    fn checkpoint<R: Ranks + Clone>(
        &mut self,
        simulation: &Simulation<R>,
        batch: Range<usize>,
        interval: u64,
    ) -> Result<()> {
        let (plan, start, first_replicate) = (self.plan, Instant::now(), simulation.course.replicates.start);
        let mut notes = vec![(first_replicate + batch.start) as u64, interval, plan.duration().to_bits()];
        for table in self.tables.first_mut().into_iter().flatten() {
            let TableEnd { bytes, crc } = match table {
                Some(table) => table.sync()?,
                None => TableEnd::default(),
            };
            notes.extend([bytes, crc]);
        }
        if let Some(apart) = plan.intervals_per_frame
            && self.followed(simulation).is_some()
            && simulation.ranks.rank() == 0
        {
            frames::write_index(&plan.run.folder, plan.frames_by(interval), apart as f64 * plan.interval())?;
        }
        simulation.save_with(&plan.run.folder.join(CHECKPOINT), batch, &notes)?;
        self.next_checkpoint = Instant::now() + CHECKPOINT_GAP.max(20 * start.elapsed());
        Ok(())
    }
}

/// Clears the folder, or cuts it back to where the run is resumed.
fn open_folder(plan: &Plan, batch: usize, resumed: Option<Position>) -> Result<Tables> {
    let (path, model, species) = (&plan.run.folder, plan.model(), plan.model().species().join(","));
    let kept = |table: usize, name| Kept::check(path.join(name), resumed.unwrap_or_default().tables[table]);
    let (counts, regions, kymograph) = (kept(0, "counts.csv")?, kept(1, "regions.csv")?, kept(2, "kymograph.csv")?);
    let kept_frames = |position: Position| match plan.record.frames_of.checked_sub(position.first_replicate) {
        None => plan.frames_by(plan.intervals),
        Some(within) if within < batch => plan.frames_by(position.interval),
        Some(_) => 0,
    };
    plan.clear_folder(resumed.map_or(0, kept_frames))?;
    let positions = plan.kymograph().zip(model.lattice()).map(|((axis, _), lattice)| {
        let centres = (0..lattice.size()[axis as usize]).map(|plane| tidy((plane as f64 + 0.5) * lattice.spacing()));
        centres.fold("time".to_owned(), |header, metres| header + &format!(",{metres:e}"))
    });
    let by_region = (model.regions().len() > 1).then(|| format!("replicate,time,region,{species}"));
    let open = |kept, header: Option<String>| header.map(|header| Table::open(kept, &header));
    plan.record.write(path)?;
    Ok([
        open(counts, Some(format!("replicate,time,{species}"))).transpose()?,
        open(regions, by_region).transpose()?,
        open(kymograph, positions).transpose()?,
    ])
}
