//! Particles on their way to and from a slab.
//!
//! Each particle travels as one word:
//!
//! ```text
//! bits 0..species_bits   its species
//! bits species_bits..32  its site, counted from the first of a range of sites
//! ```

use std::ops::Range;

use rayon::prelude::*;

use super::extent::most_words;
use super::particle::{Packed, pack, unpack};
use super::slab::Slab;
use crate::gpu::Kernel;
use crate::{Array, Gpu, Recorder, Result, View, ViewMut};

pub(super) static PLACE: Kernel = Kernel::new("lattice/place");
pub(super) static LIST: Kernel = Kernel::new("lattice/list");

/// The most particles that are uploaded, and that are listed, at once.
pub(super) fn particles_at_once(gpu: &Gpu) -> usize {
    (most_words(gpu) - 1).min(1 << 22)
}

/// What uploads pass through.
pub(super) struct Staged {
    words: Array<u32>,
    /// The words that work which is not yet submitted may read.
    pub(super) in_use: usize,
}

impl Staged {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { words: gpu.zeros(0)?, in_use: 0 })
    }

    fn upload(&mut self, rec: &mut Recorder<'_>, words: &[u32]) -> Result<View<'_, u32>> {
        if self.in_use + words.len() > self.words.len() {
            rec.flush()?;
            let len = (self.in_use + words.len()).next_power_of_two().min(particles_at_once(rec.gpu()));
            if len > self.words.len() {
                self.words = rec.gpu().zeros(len)?;
            }
            self.in_use = 0;
        }
        let range = self.in_use..self.in_use + words.len();
        self.in_use = range.end;
        self.words.slice_mut(range.clone())?.write(words)?;
        self.words.slice(range)
    }
}

impl Slab {
    /// The most sites that a word can tell apart.
    pub(super) fn longest_range(&self) -> usize {
        1 << (32 - self.species_bits).min(31)
    }

    /// Records adding sorted particles of its own sites.
    pub(super) fn place(&mut self, rec: &mut Recorder<'_>, staged: &mut Staged, mut rest: &[Packed]) -> Result<()> {
        let (bits, mut words) = (self.species_bits, Vec::new());
        while let Some((first_site, _)) = rest.first().copied().map(unpack) {
            let in_range = rest.partition_point(|&particle| unpack(particle).0 - first_site < self.longest_range());
            let chunk;
            (chunk, rest) = rest.split_at(in_range.min(particles_at_once(rec.gpu())));
            let word = |(site, species): (usize, usize)| ((site - first_site) << bits | species) as u32;
            chunk.par_iter().with_min_len(1 << 14).map(|&particle| word(unpack(particle))).collect_into_vec(&mut words);
            self.place_words(rec, staged, first_site, &words, 0)?;
        }
        Ok(())
    }

    /// Records adding the particles of a range that starts at one of its own sites. Faults are put down to `step`.
    pub(super) fn place_words(
        &mut self,
        rec: &mut Recorder<'_>,
        staged: &mut Staged,
        first_site: usize,
        words: &[u32],
        step: u64,
    ) -> Result<()> {
        for chunk in words.chunks(particles_at_once(rec.gpu())) {
            let particles = staged.upload(rec, chunk)?;
            rec.launch(PLACE.plain())
                .param("first_site", first_site.wrapping_sub(self.extent.origin()) as u32)
                .param("species_bits", self.species_bits)
                .param("after_sites", self.extent.stored_sites() as u32)
                .param("step", step as u32)
                .read("particles", particles)
                .write("after", &mut self.current)
                .write("faults", &mut self.faults)
                .invocations(chunk.len())?;
        }
        Ok(())
    }

    /// Records listing a range of stored sites of the array `from`: the count, and then as many particles as `list` has room for.
    pub(super) fn record_list(
        &self,
        rec: &mut Recorder<'_>,
        from: &Array<u32>,
        sites: Range<usize>,
        mut list: ViewMut<'_, u32>,
    ) -> Result<()> {
        rec.fill(list.slice_mut(..1)?, 0)?;
        let launch =
            Self::over(&self.extent, rec.launch(LIST.plain()), &sites).param("species_bits", self.species_bits);
        launch.read("before", from).write("particles", list).invocations(sites.len())
    }

    /// Gives `take` the particles of stored sites in ranges, each with how far into `sites` it starts.
    /// `expected` only sizes the work.
    pub(super) async fn list_words(
        &self,
        sites: Range<usize>,
        expected: usize,
        take: &mut dyn FnMut(usize, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let (gpu, mut start, mut span) = (self.faults.gpu(), sites.start, sites.len().min(self.longest_range()));
        let most = particles_at_once(gpu);
        let mut found = gpu.zeros::<u32>(expected.max(1024).min(most) + 1)?;
        while start < sites.end {
            let (mut rec, end) = (gpu.record(), sites.end.min(start + span));
            self.record_list(&mut rec, &self.current, start..end, found.view_mut())?;
            let count = rec.wait_for_async(found.slice(..1)?).await?[0] as usize;
            if count < found.len() {
                take(start - sites.start, &found.slice(1..=count)?.to_vec_async().await?)?;
                start = end;
            } else if count > most && span > 1 {
                span = (span / (count / most + 1)).max(1);
            } else {
                found = gpu.zeros((2 * count).min(most).max(count) + 1)?;
            }
        }
        Ok(())
    }

    /// Appends the particles of some of its own sites to `all`, in ascending order.
    pub(super) async fn list(&self, sites: Range<usize>, expected: usize, all: &mut Vec<Packed>) -> Result<()> {
        let (earlier, bits) = (all.len(), self.species_bits);
        self.list_words(self.extent.stored(sites.clone()), expected, &mut |offset, words| {
            crate::io::reserve(all, words.len())?;
            let particle = |word: usize| pack(sites.start + offset + (word >> bits), word & ((1 << bits) - 1));
            all.extend(words.iter().map(|&word| particle(word as usize)));
            Ok(())
        })
        .await?;
        all[earlier..].par_sort_unstable();
        Ok(())
    }
}
