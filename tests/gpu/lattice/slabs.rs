//! Lattices past one binding.

use lanework::cluster::Cluster;
use lanework::lattice::Boundary::{Absorbing, Periodic, Reflecting};
use lanework::lattice::{Amount, Axis, Counts, Particle, Pass, Reaction};
use lanework::{Error, Gpu, Limit, Result};
use proptest::prelude::*;

use super::repeatability::{busy_model_with, hop_on_host};
use super::*;
use crate::support::{assert_same, narrow_gpu, open, seeded};

pub fn any_faces() -> impl Strategy<Value = [Boundary; 3]> {
    prop::array::uniform3(prop::sample::select(&[Periodic, Reflecting, Absorbing][..]))
}

/// Two species that only diffuse, and where they are after three steps by the host's version of the hops.
pub fn diffusing(size: [usize; 3], faces: [Boundary; 3], density: f64, replicates: usize) -> (Model, Vec<Particle>) {
    let mut model = model(size, faces, &[("A", 0.25), ("B", 0.5)]);
    let count = (density * size.iter().product::<usize>() as f64 / 2.0) as u64;
    ["A", "B"].iter().for_each(|species| model.place(species, Amount::Count(count), &[]).unwrap());
    let mut expected = start(&model, replicates).particles(..).unwrap();
    assert_eq!(expected.len(), 2 * count as usize * replicates);
    (0..3).for_each(|step| hop_on_host(&mut expected, step, size, faces, [0.25, 0.5]));
    (model, expected)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn diffusion_between_slabs_matches_a_plain_host_version(
        size in [1..6_usize, 1..5_usize, 1..50_usize],
        faces in any_faces(),
        density in prop::sample::select(&[0.1, 2.0, 9.0][..]),
        replicates in 1..5_usize,
    ) {
        let (model, expected) = diffusing(size, faces, density, replicates);
        let mut simulation = Simulation::builder().seed(1).replicates(0..replicates).start(narrow_gpu(), &model).unwrap();
        simulation.advance(3.0).unwrap();
        assert_same(&simulation.particles(..).unwrap(), &expected, "after three steps");
    }
}

/// All that a simulation showed at one time.
#[derive(Debug, PartialEq)]
pub struct Sight {
    counts: Counts,
    profiles: Vec<Vec<Vec<u32>>>,
    particles: Vec<[usize; 5]>,
    checkpoint: Vec<u8>,
}

/// Uses everything that a simulation offers, and says what rank 0 saw after each change.
pub fn tour(
    cluster: &Cluster,
    gpu: &Gpu,
    model: &Model,
    replicates: usize,
    folder: &std::path::Path,
) -> Result<Vec<Sight>> {
    let path = |index: usize| folder.join(index.to_string());
    let mut sights = Vec::new();
    let mut look = |simulation: &mut Simulation<Cluster>| {
        let words = |one: Particle| [one.replicate, one.site[0], one.site[1], one.site[2], one.species];
        let particles = cluster.gather(&Vec::from_iter(simulation.particles(..)?.into_iter().map(words)))?.concat();
        let profiles = [Axis::X, Axis::Y, Axis::Z].map(|axis| simulation.profile(replicates - 1, axis));
        let (profiles, counts) = (profiles.into_iter().collect::<Result<_>>()?, simulation.counts()?);
        simulation.save(path(sights.len()))?;
        let checkpoint = std::fs::read(path(sights.len())).unwrap();
        sights.push(Sight { counts, profiles, particles, checkpoint });
        Ok::<_, Error>(())
    };
    let mut simulation = Simulation::builder().seed(7).replicates(3..3 + replicates).start_on(cluster, gpu, model)?;
    look(&mut simulation)?;
    simulation.advance(4.5)?;
    look(&mut simulation)?;

    let depth = model.lattice().unwrap().size()[2];
    let mut mirrored = simulation.particles(..)?;
    mirrored.iter_mut().for_each(|one| one.site[2] = depth - 1 - one.site[2]);
    simulation.set_particles(&mirrored)?;
    let regions = Vec::from_iter((0..simulation.site_regions().len()).map(|site| u8::from(site % 7 == 0)));
    simulation.set_site_regions(&regions)?;
    let mut rec = gpu.record();
    for pass in [Pass::Diffusion(Axis::X), Pass::Diffusion(Axis::Z), Pass::Reactions] {
        simulation.record(&mut rec, pass)?;
    }
    rec.submit()?;
    simulation.advance(2.0)?;
    look(&mut simulation)?;

    simulation.restore(path(1))?;
    simulation.advance(1.0)?;
    look(&mut simulation)?;
    Ok(sights)
}

/// The tour of one unsplit device.
pub fn plain_tour(model: &Model, replicates: usize) -> Vec<Sight> {
    tour(&Cluster::alone(), gpu(), model, replicates, tempfile::tempdir().unwrap().path()).unwrap()
}

#[test]
fn everything_in_slabs_gives_what_it_does_unsplit() {
    for (size, across_z, replicates) in
        [([4, 3, 60], Periodic, 2), ([5, 4, 17], Absorbing, 1), ([3, 2, 3], Reflecting, 20)]
    {
        let model = busy_model_with(size, [Reflecting, Periodic, across_z], 40);
        let split = tour(&Cluster::alone(), narrow_gpu(), &model, replicates, tempfile::tempdir().unwrap().path());
        assert!(split.unwrap() == plain_tour(&model, replicates), "{size:?}");
    }
}

#[test]
fn slabs_get_thinner_as_their_pools_fill() {
    let mut model = model([2, 2, 40], PERIODIC, &[("A", 0.2)]);
    model.add_reaction(Reaction::new("-> A", 1.0 / PER_MOLAR)).unwrap();
    let mut split = Simulation::builder().seed(1).start(narrow_gpu(), &model).unwrap();
    split.sample(2.0, 25).unwrap();
    // A slab starts with 19 planes, and a binding cannot hold their 3,000 particles past the seventh.
    assert_same(&split.particles(..).unwrap(), &after(&model, 1, 50.0).particles(..).unwrap(), "after 50 steps");
}

#[test]
fn a_fault_in_a_slab_names_its_place_in_the_whole_lattice() {
    let mut model = model([2, 2, 50], PERIODIC, &[("A", 0.0)]);
    model.place_at("A", 1, [1, 0, 37]).unwrap();
    model.add_reaction(Reaction::new("A -> A", 1e4)).unwrap();
    let error = Simulation::builder().replicates(5..6).start(narrow_gpu(), &model).unwrap().advance(STEP).unwrap_err();
    assert!(error.to_string().contains("at site [1, 0, 37] of replicate 5 in step 1;"), "{error}");
}

#[test]
fn what_cannot_be_split_is_refused_with_its_limit() {
    let refusal = |lattice: Lattice| {
        let error = Simulation::builder().start(narrow_gpu(), &model_on(lattice, &[("A", 0.1)])).unwrap_err();
        assert!(matches!(error, Error::Limit { .. }), "{error}");
        error.to_string()
    };
    let lattice = |size| Lattice::new(size, SPACING).unwrap();
    assert!(Simulation::builder().start(narrow_gpu(), &model_on(lattice([8, 7, 9]), &[])).is_ok());
    assert_eq!(refusal(lattice([19, 3, 9])), "sites in a plane across z on this adapter: 57 is past the limit of 56");
    assert_eq!(
        refusal(lattice([2, 2, 9]).overflow(482)),
        "particles in the lattice's `overflow` on this adapter: 482 is past the limit of 481"
    );
}

#[test]
fn a_lattice_past_the_memory_is_refused_before_its_particles_are_drawn() {
    let mut model = model([1000, 1000, 60_000], PERIODIC, &[("A", 0.1)]);
    model.place("A", Amount::Count(2_000_000_000), &[]).unwrap();
    let small = open(Gpu::builder().limit(Limit::MemoryBytes, 1 << 20));
    let error = Simulation::builder().start(&small, &model).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
}

#[test]
fn counts_past_one_binding_are_those_of_the_particles() {
    let names = Vec::from_iter((0..40).map(|kind| format!("S{kind}")));
    let mut model = model([1, 2, 90], PERIODIC, &Vec::from_iter(names.iter().map(|name| (name.as_str(), 0.1))));
    names.iter().for_each(|name| model.place(name, Amount::Count(9), &[]).unwrap());
    let simulation = Simulation::builder().start(narrow_gpu(), &model).unwrap();
    let mut expected = vec![vec![0; 40]; 90];
    simulation.particles(..).unwrap().iter().for_each(|one| expected[one.site[2]][one.species] += 1);
    assert_eq!(simulation.profile(0, Axis::Z).unwrap(), expected);
}
