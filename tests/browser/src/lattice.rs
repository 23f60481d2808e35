//! Simulations, against what theory says of them.

use std::ops::ControlFlow;

use lanework::lattice::{Amount, Axis, Lattice, Model, Particle, Pass, Reaction, Shape, Simulation};
use lanework::{Error, Gpu, Result};

use crate::support::{assert_likely, assert_same, tests, with_bindings};

tests![
    particles_spread_and_decay_at_their_rates,
    a_hook_reads_changes_and_stops_a_run,
    slabs_give_the_trajectory_of_a_whole_lattice,
    recorded_passes_take_a_step,
    a_well_mixed_model_has_poisson_counts,
    crowding_is_an_error,
];

const SPACING: f64 = 1e-7;

async fn particles_spread_and_decay_at_their_rates(gpu: &Gpu) -> Result<()> {
    // In a second, the variance along an axis is 2 D t = 8 sites squared, and 1/e of A is left.
    let mut model = Model::on(Lattice::new([41, 41, 3], SPACING)?);
    ["A", "B"].iter().try_for_each(|name| model.add_species(name, 4.0 * SPACING * SPACING).map(drop))?;
    model.add_reaction(Reaction::new("A -> B", 1.0))?;
    model.place_at("A", 500, [20, 20, 1])?;
    let mut simulation = Simulation::builder().seed(1).replicates(0..4).start(gpu, &model)?;
    simulation.advance_async(1.0).await?;

    let (particles, left) = (simulation.particles_async(..).await?, (-1f64).exp());
    let of_a = particles.iter().filter(|particle| particle.species == 0);
    assert_eq!(particles.len(), 2000);
    assert_likely(of_a.clone().count() as f64, 2000.0 * left, 2000.0 * left * (1.0 - left));
    for axis in [0, 1] {
        let squares = particles.iter().map(|particle| (particle.site[axis] as f64 - 20.0).powi(2));
        assert_likely(squares.sum::<f64>() / 2000.0, 8.0, 2.0 * 64.0 / 2000.0);
    }

    let last_a = of_a.filter(|particle| particle.replicate == 3);
    let count = last_a.clone().count() as u32;
    assert_eq!(simulation.counts_async().await?.totals(3), Some(vec![count, 500 - count]));
    for (x, counts) in simulation.profile_async(3, Axis::X).await?.iter().enumerate() {
        assert_eq!(counts[0] as usize, last_a.clone().filter(|particle| particle.site[0] == x).count());
    }
    Ok(())
}

async fn a_hook_reads_changes_and_stops_a_run(gpu: &Gpu) -> Result<()> {
    let lattice = Lattice::new([8; 3], SPACING)?;
    let mut model = Model::on(lattice);
    model.add_region("ball", &Shape::sphere(&lattice, [4.0 * SPACING; 3], 3.0 * SPACING)?)?;
    model.add_species("A", 4.0 * SPACING * SPACING)?;
    model.confine("A", &["ball"])?;
    let mut simulation = Simulation::builder().start(gpu, &model)?;
    let add_one = async |simulation: &mut Simulation| {
        let mut particles = simulation.particles_async(..).await?;
        particles.push(Particle::new(0, [4; 3], 0));
        simulation.set_particles_async(&particles).await?;
        Ok(if particles.len() == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    assert!(simulation.run_async(100.0, 0.5, add_one).await?.is_break());
    assert!((simulation.time() - 2.5).abs() < 1e-9);
    assert_eq!(simulation.sample_async(0.5, 2).await?[1].in_region(0, 1), Some(&[5][..]));
    Ok(())
}

async fn slabs_give_the_trajectory_of_a_whole_lattice(gpu: &Gpu) -> Result<()> {
    let mut model = Model::on(Lattice::new([16, 16, 40], SPACING)?);
    ["A", "B"].iter().try_for_each(|name| model.add_species(name, 4.0 * SPACING * SPACING).map(drop))?;
    model.add_reaction(Reaction::new("2 A -> B", 1e6))?;
    model.place("A", Amount::Count(3000), &[])?;
    let mut ends = Vec::new();
    for gpu in [gpu, &with_bindings(gpu, 1 << 17)?] {
        let mut simulation = Simulation::builder().seed(2).start(gpu, &model)?;
        simulation.advance_async(0.5).await?;
        ends.push(simulation.particles_async(..).await?);
    }
    assert_same(&ends[1], &ends[0]);
    assert!(ends[0].len() < 2900);
    assert_eq!(ends[0].iter().map(|particle| 1 + particle.species).sum::<usize>(), 3000);
    Ok(())
}

async fn recorded_passes_take_a_step(gpu: &Gpu) -> Result<()> {
    let mut model = Model::on(Lattice::new([5; 3], SPACING)?);
    model.add_species("A", SPACING * SPACING)?;
    model.place_at("A", 900, [2; 3])?;
    let (mut simulation, mut rec) = (Simulation::builder().start(gpu, &model)?, gpu.record());
    simulation.record(&mut rec, Pass::Diffusion(Axis::Y))?;
    simulation.record(&mut rec, Pass::Reactions)?;
    rec.submit()?;
    // The chance of a hop each way is D t / spacing².
    let (chance, planes) = (simulation.time(), simulation.profile_async(0, Axis::Y).await?);
    assert!(chance > 0.05);
    [1, 3]
        .into_iter()
        .for_each(|y| assert_likely(planes[y][0].into(), 900.0 * chance, 900.0 * chance * (1.0 - chance)));
    assert_eq!(simulation.profile_async(0, Axis::X).await?[2], [900]);
    Ok(())
}

async fn a_well_mixed_model_has_poisson_counts(gpu: &Gpu) -> Result<()> {
    let mut model = Model::well_mixed();
    model.add_species("A", 0.0)?;
    model.add_reaction(Reaction::new("-> A", 30.0))?;
    model.add_reaction(Reaction::new("A ->", 1.0))?;
    let mut simulation = Simulation::builder().replicates(0..1000).start(gpu, &model)?;
    let mut samples = simulation.sample_async(0.5, 2).await?;
    simulation.advance_async(0.5).await?;
    samples.push(simulation.counts_async().await?);
    for (counts, time) in samples.iter().zip([0.5f64, 1.0, 1.5]) {
        let total: u32 = (0..1000).filter_map(|replicate| counts.totals(replicate)).flatten().sum();
        let mean = 1000.0 * 30.0 * (1.0 - (-time).exp());
        assert_likely(total.into(), mean, mean);
    }
    Ok(())
}

async fn crowding_is_an_error(gpu: &Gpu) -> Result<()> {
    let mut model = Model::on(Lattice::new([1; 3], SPACING)?);
    model.add_species("A", SPACING * SPACING)?;
    model.add_reaction(Reaction::new("A -> 2 A", 1.0))?;
    model.place_at("A", 990, [0; 3])?;
    let mut simulation = Simulation::builder().start(gpu, &model)?;
    assert!(matches!(simulation.advance_async(0.2).await, Err(Error::Crowded { .. })));
    Ok(())
}
