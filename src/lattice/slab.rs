//! One slab on the device, and counting its particles.
//!
//! `shaders/lattice/lib/sites.wgsl` describes the storage.

use std::ops::Range;

use super::extent::{Extent, most_words};
use super::faults::{self, Fault};
use super::{Axis, Lattice, Model};
use crate::gpu::{Kernel, Launch, Sections};
use crate::{Array, Gpu, Result};

pub(super) static CENSUS: Kernel = Kernel::new("lattice/census");

const CENSUS_SITES: usize = 8 * Kernel::WORKGROUP;

/// What a census counts. A site's bin is the sum of its x, y, z, replicate and region, each times its weight.
#[derive(Clone, Copy)]
pub(super) struct Census {
    axis_weights: [u32; 3],
    replicate_weight: u32,
    region_weight: u32,
    /// The bins of one replicate.
    pub(super) bins: usize,
    pub(super) species: usize,
}

impl Census {
    /// One bin for each replicate.
    pub(super) fn totals(species: usize) -> Self {
        Self { axis_weights: [0; 3], replicate_weight: 1, region_weight: 0, bins: 1, species }
    }

    /// A bin for each region of each replicate.
    pub(super) fn by_region(regions: usize, species: usize) -> Self {
        Self { axis_weights: [0; 3], replicate_weight: regions as u32, region_weight: 1, bins: regions, species }
    }

    /// A bin for each plane across `axis`, of one replicate.
    pub(super) fn by_plane(lattice: &Lattice, axis: Axis, species: usize) -> Self {
        let mut axis_weights = [0; 3];
        axis_weights[axis as usize] = 1;
        Self { axis_weights, replicate_weight: 0, region_weight: 0, bins: lattice.size[axis as usize], species }
    }
}

pub(super) struct Slab {
    pub(super) extent: Extent,
    /// The array that holds the particles.
    pub(super) current: Array<u32>,
    /// The empty array that a step moves them to. The two then change places.
    pub(super) next: Array<u32>,
    pub(super) regions: Array<u32>,
    pub(super) faults: Array<u32>,
    /// Enough to tell the species apart.
    pub(super) species_bits: u32,
}

impl Slab {
    /// An empty slab whose pool suits `spilled` particles.
    pub(super) fn new(gpu: &Gpu, extent: Extent, model: &Model, spilled: usize) -> Result<Self> {
        let (regions, species_bits) = (&model.site_regions, model.species().len().next_power_of_two().ilog2());
        let words = extent.words(most_words(gpu), spilled);
        let (current, next, faults) = (gpu.zeros(words)?, gpu.zeros(words)?, gpu.zeros(faults::WORDS)?);
        let region_words =
            if regions.is_empty() { 0 } else { (extent.stored_planes().len() * extent.area()).div_ceil(4) };
        let mut slab = Self { extent, current, next, regions: gpu.zeros(region_words)?, faults, species_bits };
        slab.set_regions(regions)?;
        Ok(slab)
    }

    /// Takes its part of the regions of the whole lattice.
    pub(super) fn set_regions(&mut self, regions: &[u8]) -> Result<()> {
        let (mut words, area) = (vec![0; self.regions.len()], self.extent.area());
        for (plane, z) in bytemuck::cast_slice_mut(&mut words).chunks_exact_mut(area).zip(self.extent.stored_planes()) {
            plane.copy_from_slice(&regions[z * area..][..area]);
        }
        self.regions.write(&words)
    }

    /// Waits for the work so far, and gives its earliest fault.
    pub(super) async fn fault(&self) -> Result<Option<Fault>> {
        Ok(Fault::earliest(&self.faults.view().to_vec_async().await?, self.extent.origin()))
    }

    /// Gives a launch a range of stored sites to go through.
    pub(super) fn over<'a, 'e>(extent: &Extent, launch: Launch<'a, 'e>, sites: &Range<usize>) -> Launch<'a, 'e> {
        let launch = launch.param("sites", extent.stored_sites() as u32);
        launch.param("first_site", sites.start as u32).param("end_site", sites.end as u32)
    }

    /// The counts of stored sites, by bin and species. Replicates count from the slab's first.
    /// A slab has under 2³² particles, so they are exact.
    pub(super) async fn census(&self, sites: Range<usize>, census: Census) -> Result<Vec<u32>> {
        let Census { axis_weights: [x, y, z], replicate_weight, region_weight, bins, species } = census;
        let mut rec = self.faults.gpu().record();
        let bins = bins + replicate_weight as usize * (self.extent.replicates().len() - 1);
        let mut counts = rec.scratch::<u32>(bins * species)?;
        rec.fill(&mut counts, 0)?;
        for section in Sections::new(counts.len()).of(&counts, 1) {
            Self::over(&self.extent, self.extent.describe(rec.launch(CENSUS.plain())), &sites)
                .param("species_count", species as u32)
                .param("weights", [x, y, z, replicate_weight])
                .param("region_weight", region_weight)
                .param("first_count", section.start as u32)
                .read("before", &self.current)
                .read("regions", &self.regions)
                .write("counts", counts.slice_mut(section)?)
                .workgroups(sites.len().div_ceil(CENSUS_SITES))?;
        }
        rec.wait_for_async(counts.view()).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::block_on;

    use crate::lattice::listing::Staged;
    use crate::lattice::particle::pack;

    /// No test can hold a lattice of over 2³² sites, but one slab of it is small.
    #[test]
    fn a_slab_whose_sites_pass_32_bits_lists_and_counts_what_was_placed() {
        let (gpu, lattice) = (Gpu::open().unwrap(), Lattice::new([300, 300, 65_535], 1.0).unwrap());
        let (mut model, mut rec) = (Model::on(lattice), gpu.record());
        model.add_species("A", 0.0).unwrap();
        model.add_species("B", 0.0).unwrap();
        let (border, extent) = (1 << 32, Extent { lattice, planes: 47_721..47_723 });
        let (sites, stored) = (extent.sites(), extent.stored(extent.sites()));
        let particles = [pack(sites.start, 0), pack(border - 1, 1), pack(border, 1), pack(sites.end - 1, 0)];
        let (mut slab, mut listed) = (Slab::new(&gpu, extent, &model, 0).unwrap(), Vec::new());
        slab.place(&mut rec, &mut Staged::new(&gpu).unwrap(), &particles).unwrap();
        rec.submit().unwrap();
        block_on(slab.list(sites, 0, &mut listed)).unwrap();
        assert_eq!(listed, particles);
        let by_z = block_on(slab.census(stored, Census::by_plane(&lattice, Axis::Z, 2))).unwrap();
        assert_eq!(by_z[2 * 47_721..][..4], [1, 2, 1, 0]);
    }
}
