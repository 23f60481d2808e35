//! Files of Lattice Microbes, run with their own meaning. tests/data/formats/make_hdf5.py says what each holds.

use lanework::lattice::files::read_model;

use super::*;

fn read(name: &str, settings: &[(&str, &str)]) -> Model {
    read_model(format!("tests/data/formats/{name}"), settings).unwrap()
}

/// The count of a species that starts as one pair, which reacts at this rate for a second.
#[track_caller]
fn assert_pair_reacts(counts: &[f64], rate: f64) {
    let survives = (-rate).exp();
    assert_mean(counts, 2.0 * survives, 4.0 * survives * (1.0 - survives));
}

#[test]
fn a_well_mixed_pair_reacts_at_its_constant_and_a_step_source_stops_at_its_threshold() {
    let mut simulation = after(&read("mixed.lm", &[]), 1000, 1.0);
    assert_pair_reacts(&totals(&mut simulation, 0), 0.5);
    assert_distribution(&totals(&mut simulation, 2), &poisson(7.0));
    let [none, one] = [poisson(3.0)[0], poisson(3.0)[1]].map(|weight| weight * (-3_f64).exp());
    assert_distribution(&totals(&mut simulation, 3), &[none, one, 1.0 - none - one]);
}

#[test]
fn on_a_lattice_constants_are_for_the_whole_box_and_a_pair_counts_twice() {
    let mut simulation = after(&read("cell.lm", &[]), 500, 1.0);
    assert_pair_reacts(&totals(&mut simulation, 1), 2.0 * 0.5);
    // The wall is a quarter of the box, and the decay of M has no region.
    assert_distribution(&totals(&mut simulation, 2), &poisson(12.0));
    assert!(totals(&mut simulation, 0).iter().all(|&count| count == 5.0));
}

#[test]
fn particles_start_in_their_sites_and_cross_periodic_faces_but_not_closed_regions() {
    let in_wall = |simulation: &mut Simulation| {
        let counts = simulation.counts().unwrap();
        Vec::from_iter((0..200).map(|replicate| f64::from(counts.in_region(replicate, 1).unwrap()[0])))
    };
    let mut simulation = start(&read("cell.lm", &[]), 200);
    let particles = Vec::from_iter(simulation.particles(199..).unwrap().iter().map(|one| (one.site, one.species)));
    assert_eq!(particles, [vec![([1, 0, 1], 1); 2], vec![([0, 2, 1], 0); 5]].concat());
    simulation.advance(0.01).unwrap();
    assert_distribution(&in_wall(&mut simulation), &binomial(5, 0.2));
    simulation.advance(2.0).unwrap();
    assert_eq!(in_wall(&mut simulation), [5.0; 200]);
    assert_eq!(in_wall(&mut after(&read("cell.lm", &[("boundary", "Reflecting")]), 200, 0.02)), [0.0; 200]);
}
