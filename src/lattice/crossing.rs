//! Moving particles from ghost planes to the slabs, on this device or another rank's, that have those planes.
//!
//! A message between ranks is a list of ranges of sites. Each range has two words for its first site, a word for its number
//! of particles, and a word for each particle as in `listing`.
//!
//! A rank steps the planes next to its neighbours first, so their particles travel while it steps the rest.

use std::ops::Range;

use super::extent::Ghost;
use super::listing::particles_at_once;
use super::ranks::Ranks;
use super::sites::Sites;
use super::slab::Slab;
use crate::gpu::{Kernel, Sections, block_on};
use crate::{Readback, Recorder, Result};

pub(super) static CROSS: Kernel = Kernel::new("lattice/cross");

/// The particles in a range of a ghost plane's sites, on their way to the host.
pub(super) struct Departure {
    slab: usize,
    stored: Range<usize>,
    /// The site that the first of them stands for.
    first_site: usize,
    list: Readback<u32>,
}

/// What starts a range in a message.
pub(crate) fn site_words(site: usize) -> [u32; 2] {
    [site as u32, (site as u64 >> 32) as u32]
}

/// The ranges of a message, each with its first site.
pub(crate) fn ranges_in(mut message: &[u32]) -> impl Iterator<Item = (usize, &[u32])> {
    std::iter::from_fn(move || {
        let (&[low, high, count], rest) = message.split_first_chunk()?;
        let particles;
        (particles, message) = rest.split_at_checked(count as usize)?;
        Some(((u64::from(high) << 32 | u64::from(low)) as usize, particles))
    })
}

impl Sites {
    /// The ghost planes of a slab that stand for another rank's.
    pub(super) fn outer_ghosts(&self, slab: usize) -> impl Iterator<Item = Ghost> {
        self.slabs[slab].extent.ghosts().filter(|ghost| !self.own.planes.contains(&ghost.plane))
    }

    /// Records listing the particles that have hopped towards other ranks. They are still in each slab's `next` array.
    pub(super) fn record_departures(&self, rec: &mut Recorder<'_>) -> Result<Vec<Departure>> {
        let room = (self.leaving + self.leaving / 16 + 256).min(particles_at_once(&self.gpu));
        let mut departures = Vec::new();
        for (index, slab) in self.slabs.iter().enumerate() {
            for Ghost { stored, plane } in self.outer_ghosts(index) {
                for range in Sections::new(stored.len()).at_most(slab.longest_range()) {
                    let (first_site, stored) =
                        (plane * stored.len() + range.start, stored.start + range.start..stored.start + range.end);
                    // Scratch of a few sizes is found in the pool again.
                    let mut list = rec.scratch::<u32>((room + 1).next_power_of_two())?;
                    slab.record_list(rec, &slab.next, stored.clone(), list.slice_mut(..=room)?)?;
                    departures.push(Departure {
                        slab: index,
                        stored,
                        first_site,
                        list: rec.read(list.slice(..=room)?)?,
                    });
                }
            }
        }
        Ok(departures)
    }

    /// Sends the departures, once all recorded work has been submitted, and records placing what the other ranks send.
    pub(super) fn exchange(
        &mut self,
        rec: &mut Recorder<'_>,
        departures: Vec<Departure>,
        step: u64,
        ranks: &dyn Ranks,
    ) -> Result<()> {
        (self.leaving, self.staged.in_use) = (0, 0);
        for (_, message) in &mut self.messages {
            message.clear();
        }
        for departure in departures {
            self.post(departure, ranks)?;
        }
        for message in ranks.exchange(&self.messages)? {
            for (first_site, particles) in ranges_in(&message) {
                let slab = self.slab_of(first_site / self.own.area()).expect("ranks agree on who has a plane");
                self.slabs[slab].place_words(rec, &mut self.staged, first_site, particles, step)?;
            }
        }
        Ok(())
    }

    /// Waits for a departure, and adds it to the message for its rank.
    fn post(&mut self, Departure { slab, stored, first_site, list }: Departure, ranks: &dyn Ranks) -> Result<()> {
        let to = self.whole.owner(first_site / self.own.area(), ranks);
        let (_, message) = match self.messages.iter().position(|&(rank, _)| rank == to) {
            Some(known) => &mut self.messages[known],
            None => self.messages.push_mut((to, Vec::new())),
        };
        message.extend(site_words(first_site));
        let start = message.len();
        list.visit(|bytes| {
            message.extend_from_slice(bytemuck::cast_slice(bytes));
            Ok(())
        })?;
        let count = message[start] as usize;
        self.leaving = self.leaving.max(count);
        if start + count < message.len() {
            message.truncate(start + 1 + count);
            return Ok(());
        }
        // More are leaving than there was room for.
        message.truncate(start - 2);
        block_on(self.slabs[slab].list_words(stored, count, &mut |offset, particles| {
            message.extend(site_words(first_site + offset).iter().chain(&[particles.len() as u32]).chain(particles));
            Ok(())
        }))
    }

    /// Records emptying every ghost plane, into the slab that has its plane if that is on this device.
    pub(super) fn record_crossings(&mut self, rec: &mut Recorder<'_>, step: u64) -> Result<()> {
        for from in 0..self.slabs.len() {
            for Ghost { stored, plane } in self.slabs[from].extent.ghosts() {
                let (source, target) = match self.slab_of(plane) {
                    Some(to) => {
                        let [source, target] =
                            self.slabs.get_disjoint_mut([from, to]).expect("a ghost is another's plane");
                        (source, Some(target))
                    }
                    None => (&mut self.slabs[from], None),
                };
                let (first_target, after_sites) = target.as_ref().map_or((0, 0), |Slab { extent, .. }| {
                    ((plane * extent.area()).wrapping_sub(extent.origin()), extent.stored_sites())
                });
                let (after, faults) = target.map(|slab| (slab.current.view_mut(), slab.faults.view_mut())).unzip();
                Slab::over(&source.extent, rec.launch(CROSS.plain()), &stored)
                    .param("first_target", first_target as u32)
                    .param("after_sites", after_sites as u32)
                    .param("step", step as u32)
                    .write("before", &mut source.current)
                    .write_some("after", after)
                    .write_some("faults", faults)
                    .invocations(stored.len())?;
            }
        }
        Ok(())
    }
}
