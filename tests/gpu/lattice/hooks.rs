use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use lanework::Error;
use lanework::lattice::{Amount, Axis, Particle, Pass, Reaction, SimulationBuilder};

use super::*;

/// Ten A on the left, where they stay, and a reaction in the other region that is switched off.
fn waiting() -> Model {
    let mut model = model([4, 2, 2], REFLECTING, &[("A", 0.0), ("B", 0.0)]);
    add_slab(&mut model, "active", 3..4);
    model.place_at("A", 10, [0, 1, 0]).unwrap();
    model.add_reaction(Reaction::new("A -> B", 0.0).within(&["active"])).unwrap();
    model
}

#[test]
fn a_hook_is_called_at_each_interval_and_can_stop_the_run() {
    let (mut simulation, mut times) = (start(&waiting(), 1), Vec::new());
    let mut note_until = |stop: f64, simulation: &mut Simulation| {
        times.push(simulation.time());
        Ok(if simulation.time() >= stop { Break(()) } else { Continue(()) })
    };
    assert_eq!(simulation.run(100.0, 2.0, |simulation| note_until(6.0, simulation)).unwrap(), Break(()));
    assert_eq!(simulation.run(4.5, 2.0, |simulation| note_until(99.0, simulation)).unwrap(), Continue(()));
    assert_eq!(times, [2.0, 4.0, 6.0, 8.0, 10.0, 10.5]);
}

#[test]
fn a_hook_changes_particles_rates_and_regions() {
    let (mut simulation, mut seen) = (start(&waiting(), 1), Vec::new());
    let hook = |simulation: &mut Simulation| {
        seen.push(simulation.counts()?.totals(0).unwrap());
        match seen.len() {
            1 => simulation
                .set_particles(&[simulation.particles(..)?, vec![Particle::new(0, [3, 0, 1], 0); 3]].concat())?,
            2 => simulation.set_rate(0, 50.0)?,
            _ => {
                simulation.set_site_regions(&simulation.site_regions().iter().map(|old| 1 - old).collect::<Vec<_>>())?
            }
        }
        Ok(Continue(()))
    };
    assert!(simulation.run(4.0, 1.0, hook).unwrap().is_continue());
    assert_eq!(seen, [[10, 0], [13, 0], [10, 3], [0, 13]]);
    assert_eq!(simulation.rates(), [50.0]);
}

#[test]
fn a_progress_callback_cancels_a_long_run() {
    let options = Simulation::builder().on_progress(|done| if done.time > 100.0 { Break(()) } else { Continue(()) });
    assert!(matches!(options.start(gpu(), &waiting()).unwrap().advance(1e12), Err(Error::Cancelled { .. })));
}

/// Options whose callback cancels once, at its first call.
pub(super) fn cancelling_once() -> SimulationBuilder {
    let has_cancelled = AtomicBool::new(false);
    Simulation::builder()
        .seed(1)
        .on_progress(move |_| if has_cancelled.swap(true, Relaxed) { Continue(()) } else { Break(()) })
}

#[test]
fn a_cancelled_lattice_goes_on_along_the_same_trajectory() {
    let mut model = model([2, 2, 6], PERIODIC, &[("A", 0.2), ("B", 0.1)]);
    model.place_at("A", 50, [0; 3]).unwrap();
    model.add_reaction(Reaction::new("A -> B", 0.001)).unwrap();
    let (end, expected) = (1200.0 * STEP, after(&model, 1, 1200.0 * STEP).particles(..).unwrap());
    let mut simulation = cancelling_once().start(gpu(), &model).unwrap();
    assert!(matches!(simulation.advance(end), Err(Error::Cancelled { .. })));
    assert!(0.0 < simulation.time() && simulation.time() < end, "{}", simulation.time());
    simulation.advance(end - simulation.time()).unwrap();
    assert_eq!(simulation.particles(..).unwrap(), expected);
}

#[test]
fn a_cancelled_well_mixed_model_is_as_it_was() {
    let mut model = Model::well_mixed();
    model.add_species("A", 0.0).unwrap();
    model.add_reaction(Reaction::new("-> A", 100.0)).unwrap();
    let mut simulation = cancelling_once().replicates(0..3).start(gpu(), &model).unwrap();
    assert!(matches!(simulation.advance(1e9), Err(Error::Cancelled { .. })));
    assert_eq!((simulation.time(), totals(&mut simulation, 0)), (0.0, vec![0.0; 3]));
    simulation.advance(2.0).unwrap();
    assert_eq!(totals(&mut simulation, 0), totals(&mut after(&model, 3, 2.0), 0));
}

#[test]
fn an_empty_model_runs() {
    for model in [Model::well_mixed(), model([3, 1, 2], PERIODIC, &[])] {
        assert_eq!(start(&model, 2).sample(2.0, 2).unwrap()[1].totals(1).unwrap(), [0u32; 0]);
    }
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let (mut simulation, mut rec) = (start(&waiting(), 2), gpu().record());
    let mut unstable = waiting();
    unstable.add_species("fast", 0.6).unwrap();
    let mut mixed = start(&mixed::dimerisation(), 1);
    let mut huge = model([20_000, 20_000, 10], PERIODIC, &[("A", 0.1)]);
    huge.place("A", Amount::Count(1 << 30), &[]).unwrap();
    assert!(matches!(Simulation::builder().start(gpu(), &huge), Err(Error::Limit { .. })));
    let outcomes = [
        Simulation::builder().start(gpu(), &unstable).map(drop),
        Simulation::builder().replicates(0..0).start(gpu(), &waiting()).map(drop),
        simulation.advance(f64::NAN),
        simulation.advance(1e300),
        simulation.run(1.0, 0.0, |_| Ok(Continue(()))).map(drop),
        simulation.set_particles(&[Particle::new(0, [4, 0, 0], 0)]),
        simulation.set_particles(&[Particle::new(2, [0; 3], 0)]),
        simulation.set_site_regions(&[2; 16]),
        simulation.set_site_regions(&[0; 15]),
        simulation.set_rate(1, 1.0),
        simulation.set_rate(0, -1.0),
        simulation.set_counts(&[0; 4]),
        simulation.profile(2, Axis::X).map(drop),
        mixed.particles(..).map(drop),
        mixed.record(&mut rec, Pass::Reactions),
        [Axis::Y, Axis::X].into_iter().try_for_each(|axis| simulation.record(&mut rec, Pass::Diffusion(axis))),
        simulation.advance(1.0),
    ];
    drop(rec);
    insta::assert_snapshot!(outcomes.map(|outcome| outcome.unwrap_err().to_string()).join("\n"));
    assert_eq!(totals(&mut simulation, 0), [10.0; 2]);
}
