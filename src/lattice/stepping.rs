//! Taking steps on a lattice.
//!
//! One launch for each slab ends a step with its reactions and begins the next with its hops along all three axes. It reads
//! one word for an empty site and does no more there, unless the site's region has a source or a held species. A
//! submission holds up to 512 such launches. After each submission, the ranks agree that none has met a fault.

use std::collections::VecDeque;
use std::ops::Range;

use super::course::Course;
use super::extent::Extent;
use super::faults::Fault;
use super::ranks::{Ranks, least};
use super::sites::Sites;
use super::slab::Slab;
use super::tables::Tables;
use super::{Axis, Boundary};
use crate::gpu::{Kernel, Tunable, Work};
use crate::{AdapterKind, Readback, Recorder, Result};

/// At most 256, which is what the kernel's queue can name.
static WORKGROUP: Tunable = Tunable::new("LATTICE_WORKGROUP", 128, 128);
/// The quads, of four sites each, that an invocation looks at, or 0 to choose by how full the lattice is.
static QUADS: Tunable = Tunable::new("LATTICE_QUADS", 0, 0);

pub(super) static STEP: Kernel =
    Kernel::new("lattice/step").choices(&[("part", &["false", "true"])]).workgroup(&WORKGROUP);

/// The most reactions of a site in a step, as in `shaders/lattice/lib/react.wgsl`.
const MOST_FIRINGS: f64 = 1000.0;

const ALL_AXES: u32 = 0b111;

/// What one launch does, at the border between step `step − 1` and step `step`.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) step: u64,
    /// Whether it ends the earlier step with its reactions.
    pub(super) reacts: bool,
    /// A bit for each axis along which it makes the later step's hops.
    pub(super) axes: u32,
}

impl Stage {
    fn crosses_planes(self) -> bool {
        self.axes & 1 << Axis::Z as u32 != 0
    }
}

/// How a slab stands at the end of a submission.
struct Health {
    extent: Extent,
    faults: Readback<u32>,
    spilled: Readback<u32>,
}

/// How far a call of [`Sites::advance`] went.
pub(super) struct Taken {
    pub(super) steps: u64,
    pub(super) is_cancelled: bool,
}

impl Sites {
    /// Whether particles pass between ranks.
    pub(super) fn exchanges_in(&self, stage: Stage, ranks: &dyn Ranks) -> bool {
        stage.crosses_planes() && self.whole.is_cut_among(ranks)
    }

    /// Records a stage. If particles pass between ranks, it also submits and waits: the planes next to other ranks go
    /// first, and their particles travel while the device works on the rest.
    pub(super) fn record(
        &mut self,
        rec: &mut Recorder<'_>,
        tables: &Tables,
        course: &Course,
        stage: Stage,
        ranks: &dyn Ranks,
    ) -> Result<()> {
        let exchanges = self.exchanges_in(stage, ranks);
        let mut inner: Vec<_> = self.slabs.iter().map(|slab| slab.extent.stored(slab.extent.sites())).collect();
        let mut departures = Vec::new();
        if exchanges {
            for (slab, sites) in inner.iter_mut().enumerate() {
                if self.outer_ghosts(slab).next().is_some() {
                    let start = sites.start + self.own.area();
                    let end = (sites.end - self.own.area()).max(start);
                    self.record_sites(rec, tables, course, stage, slab, sites.start..start)?;
                    self.record_sites(rec, tables, course, stage, slab, end..sites.end)?;
                    *sites = start..end;
                }
            }
            departures = self.record_departures(rec)?;
            rec.flush()?;
        }
        for (slab, sites) in inner.into_iter().enumerate() {
            self.record_sites(rec, tables, course, stage, slab, sites)?;
            let Slab { current, next, .. } = &mut self.slabs[slab];
            std::mem::swap(current, next);
        }
        if exchanges {
            rec.flush()?;
            self.exchange(rec, departures, stage.step, ranks)?;
        }
        if stage.crosses_planes() { self.record_crossings(rec, stage.step) } else { Ok(()) }
    }

    /// Records a stage for a range of a slab's stored sites.
    fn record_sites(
        &mut self,
        rec: &mut Recorder<'_>,
        tables: &Tables,
        course: &Course,
        stage: Stage,
        slab: usize,
        sites: Range<usize>,
    ) -> Result<()> {
        let (quads, work) = (self.quads(tables, sites.len()), self.work(tables, sites.len()));
        let Slab { extent, current: before, next: after, regions, faults, .. } = &mut self.slabs[slab];
        let variant = STEP.plain().with("part", if extent.is_whole() { "false" } else { "true" });
        let launch = Slab::over(extent, extent.describe(rec.launch(variant)), &sites);
        course
            .describe(launch, extent.replicates().start, stage.step)
            .param("axes", stage.axes)
            .flag("reacts", stage.reacts)
            .param("periodic", extent.lattice.faces_with(Boundary::Periodic))
            .param("absorbing", extent.lattice.faces_with(Boundary::Absorbing))
            .param("quads", quads as u32)
            .param("region_count", tables.region_count)
            .flag("has_sources", tables.has_sources)
            .read("traits", &tables.traits)
            .read("channels", &tables.channels)
            .read("lists", &tables.lists)
            .read("regions", &*regions)
            .write("before", before)
            .write("after", after)
            .write("faults", faults)
            .work(work)
            .workgroups(sites.len().div_ceil(4 * quads * self.gpu.tuned(&WORKGROUP)))
    }

    /// The work of a step on so many sites, if their particles are spread evenly and all have the fastest reaction.
    fn work(&self, tables: &Tables, sites: usize) -> Work {
        let particles = self.particles_in(sites);
        let busy = if tables.has_sources { sites } else { particles.min(sites) };
        let firings = (tables.most_events * (particles as f64 / sites as f64).max(1.0).powi(2)).min(MOST_FIRINGS);
        Work::JUMP * (busy + particles) + Work::JUMP * 16 * (busy as f64 * firings) as usize
    }

    /// A workgroup takes more of an emptier lattice, as long as enough workgroups remain to fill the device.
    fn quads(&self, tables: &Tables, sites: usize) -> usize {
        let filling = if self.gpu.adapter().kind == AdapterKind::Software { 1 << 11 } else { 1 << 20 };
        match self.gpu.tuned(&QUADS) {
            0 if tables.has_sources => 1,
            0 => {
                (sites / self.particles_in(sites).saturating_mul(4).saturating_add(1)).min(sites / filling).clamp(1, 8)
            }
            forced => forced.min(8),
        }
    }

    /// The steps in a submission: as many as are quick, within 512 launches of slabs.
    fn steps_at_once(&self) -> usize {
        let work: usize = if self.gpu.adapter().kind == AdapterKind::Software { 1 << 22 } else { 1 << 29 };
        let sites = self.own.sites().len();
        (work / sites.saturating_add(self.particles_in(sites)).max(1)).min(512 / self.slabs.len().max(1)).max(1)
    }

    /// Takes whole steps. Each submission is recorded while the one before it runs.
    ///
    /// If the callback cancels, the step that has begun is the last.
    pub(super) async fn advance(
        &mut self,
        tables: &Tables,
        course: &Course,
        mut steps: u64,
        ranks: &dyn Ranks,
    ) -> Result<Taken> {
        let at_once = least(ranks, self.steps_at_once())? as u64;
        let (mut rec, mut running) = (self.gpu.record(), VecDeque::new());
        let mut is_cancelled = false;
        for done in 0.. {
            let axes = if done < steps { ALL_AXES } else { 0 };
            self.record(&mut rec, tables, course, Stage { step: course.step + done, reacts: done > 0, axes }, ranks)?;
            // The first submission is short, so that the GPU starts early.
            if done < steps && done % at_once != at_once / 16 {
                continue;
            }
            let health = self.slabs.iter().map(|Slab { extent, current, faults, .. }| {
                let spilled = rec.read(current.view().element(extent.pool_start()))?;
                Ok(Health { extent: extent.clone(), faults: rec.read(faults)?, spilled })
            });
            running.push_back((health.collect::<Result<Vec<_>>>()?, done));
            rec.flush()?;
            for (health, done) in running.drain(..running.len() - usize::from(done < steps)) {
                is_cancelled |= self.tend(&mut rec, health, course, done as f64 * tables.step, ranks).await?;
            }
            if done == steps {
                break;
            } else if is_cancelled {
                steps = done + 1;
            }
        }
        Ok(Taken { steps, is_cancelled })
    }

    /// Waits for a submission, and fails with its earliest fault or else makes room for the next.
    /// Reports the `seconds` that the call has covered, and returns whether any rank cancels.
    async fn tend(
        &mut self,
        rec: &mut Recorder<'_>,
        health: Vec<Health>,
        course: &Course,
        seconds: f64,
        ranks: &dyn Ranks,
    ) -> Result<bool> {
        let (mut found, mut pools) = (Vec::new(), Vec::new());
        for Health { extent, faults, spilled } in health {
            found.extend(Fault::earliest(&faults.wait_async().await?, extent.origin()));
            pools.push((extent, spilled.wait_async().await?[0] as usize));
        }
        let is_cancelled = course.agree(found.into_iter().min(), course.cancels_after(seconds), ranks)?;
        for (extent, spilled) in pools {
            self.keep_room(rec, &extent, spilled, &course.model).await?;
        }
        Ok(is_cancelled)
    }
}
