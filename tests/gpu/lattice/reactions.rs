use lanework::lattice::{Amount, Axis, Reaction};

use super::*;

#[test]
fn birth_and_death_from_empty_gives_poisson_counts() {
    let mut model = model([2, 2, 2], PERIODIC, &[("A", 0.2)]);
    model.add_reaction(Reaction::new("-> A", 0.1 / PER_MOLAR)).unwrap();
    model.add_reaction(Reaction::new("A ->", 0.1)).unwrap();
    assert_distribution(&totals(&mut after(&model, 1500, 10.0), 0), &poisson(8.0 * (1.0 - (-1.0_f64).exp())));
}

#[test]
fn binding_reaches_the_exact_equilibrium_distribution() {
    let mut model = model([2, 2, 1], PERIODIC, &[("A", 0.25), ("B", 0.25), ("C", 0.1)]);
    model.place("A", Amount::Count(5), &[]).unwrap();
    model.place("B", Amount::Count(4), &[]).unwrap();
    model.add_reaction(Reaction::new("A + B -> C", 0.18 * PER_MOLAR)).unwrap();
    model.add_reaction(Reaction::new("C -> A + B", 0.15)).unwrap();
    let constant: f64 = 0.18 / (0.15 * 4.0);
    let weight = |c| constant.powi(c as i32) / (factorial(c) * factorial(5 - c) * factorial(4 - c));
    assert_distribution(&totals(&mut after(&model, 1500, 25.0), 2), &(0..=4).map(weight).collect::<Vec<_>>());
}

#[test]
fn a_held_plane_with_decay_gives_the_exact_decay_length() {
    let (chance, decay, source) = (0.25, 0.15_f64, 3.0);
    let mut model =
        model([6, 30, 30], [Boundary::Reflecting, Boundary::Periodic, Boundary::Periodic], &[("A", chance)]);
    add_slab(&mut model, "source", 0..1);
    model.hold("A", "source", source / PER_MOLAR).unwrap();
    model.add_reaction(Reaction::new("A ->", decay)).unwrap();
    let mut simulation = start(&model, 1);
    let mut held = vec![0.0; 900];
    simulation.particles(..).unwrap().iter().for_each(|one| held[one.site[1] + 30 * one.site[2]] += 1.0);
    assert_distribution(&held, &poisson(source));

    simulation.advance(30.0).unwrap();
    let per_site = (1.0 + decay.exp_m1() / (2.0 * chance)).acosh();
    for (x, plane) in simulation.profile(0, Axis::X).unwrap().iter().enumerate() {
        // The far face reflects.
        let expected = 900.0 * source * ((5.5 - x as f64) * per_site).cosh() / (5.5 * per_site).cosh();
        assert_mean(&[plane[0].into()], expected, expected);
    }
}

#[test]
fn a_held_concentration_of_too_many_particles_is_refused_before_they_are_drawn() {
    let mut model = model([16; 3], PERIODIC, &[("A", 0.1)]);
    model.hold("A", "outside", 400.0 / PER_MOLAR).unwrap();
    let refused = Simulation::builder().replicates(0..2700).start(gpu(), &model);
    assert!(matches!(refused, Err(lanework::Error::Limit { requested: 4_400_000_000.., .. })), "{refused:?}");
}

/// Replicates of one site, in which nothing hops.
fn in_one_site(start: &[(&str, u64)], reactions: &[(&str, f64)]) -> Simulation {
    let mut model = model([1; 3], REFLECTING, &start.iter().map(|&(name, _)| (name, 0.0)).collect::<Vec<_>>());
    start.iter().for_each(|&(name, count)| model.place_at(name, count, [0; 3]).unwrap());
    reactions.iter().for_each(|&(equation, rate)| _ = model.add_reaction(Reaction::new(equation, rate)).unwrap());
    after(&model, 4000, STEP)
}

#[test]
fn two_reactions_of_the_same_pair_fire_in_proportion_to_their_rates() {
    let start = [("A", 1), ("B", 1), ("C", 0), ("D", 0), ("E", 0)];
    let rates = [("A + B -> C", 0.2), ("B + A -> D", 0.2), ("A + B -> E", 0.6)].map(|(text, k)| (text, k * PER_MOLAR));
    let mut simulation = in_one_site(&start, &rates);
    for (species, share) in [(2, 0.2), (3, 0.2), (4, 0.6)] {
        assert_distribution(&totals(&mut simulation, species), &binomial(1, share * (1.0 - (-1.0_f64).exp())));
    }
}

#[test]
fn a_chain_of_reactions_runs_exactly_within_one_step() {
    let mut simulation = in_one_site(&[("A", 6), ("B", 0), ("C", 0)], &[("A -> B", 1.0), ("B -> C", 1.0)]);
    assert_distribution(&totals(&mut simulation, 2), &binomial(6, 1.0 - 2.0 / std::f64::consts::E));
}

#[test]
fn a_species_meets_itself_n_times_n_minus_one_ways() {
    for count in [1, 3] {
        let mut simulation = in_one_site(&[("A", count), ("B", 0)], &[("2 A -> B", 0.05 * PER_MOLAR)]);
        let chance = 1.0 - (-0.05 * (count * (count - 1)) as f64).exp();
        assert_distribution(&totals(&mut simulation, 1), &binomial(1, chance));
    }
}

#[test]
fn reactions_happen_only_in_their_regions() {
    let mut model = model([3, 4, 4], REFLECTING, &[("A", 0.0), ("B", 0.0), ("C", 0.0)]);
    add_slab(&mut model, "middle", 1..2);
    add_slab(&mut model, "right", 2..3);
    ["outside", "middle", "right"].iter().for_each(|region| model.place("A", Amount::Count(20), &[region]).unwrap());
    model.add_reaction(Reaction::new("A -> B", 30.0).within(&["middle"])).unwrap();
    model.add_reaction(Reaction::new("-> C", 2.0 / PER_MOLAR).within(&["right"])).unwrap();
    let counts = after(&model, 1, STEP).counts().unwrap();
    let [outside, middle, right] = [0, 1, 2].map(|region| counts.in_region(0, region).unwrap());
    assert_eq!([outside, middle, &right[..2]], [&[20, 0, 0][..], &[0, 20, 0], &[20, 0]]);
    assert_mean(&[right[2].into()], 32.0, 32.0);
}

#[test]
fn sixteen_thousand_species_and_reactions_each_keep_their_own_equation() {
    const KINDS: usize = 8000;
    let mut model = model([20, 20, 10], PERIODIC, &[("hub", 0.0), ("seed", 0.0)]);
    for kind in 0..KINDS {
        ["X", "Y"].iter().for_each(|letter| _ = model.add_species(&format!("{letter}{kind}"), 0.0).unwrap());
        let site = [kind % 20, kind / 20 % 20, kind / 400 % 10];
        model.place_at(&format!("X{kind}"), 1, site).unwrap();
        model.place_at(if kind < KINDS / 2 { "hub" } else { "seed" }, 1, site).unwrap();
        model.add_reaction(Reaction::new(format!("hub + X{kind} -> hub + 2 Y{kind}"), 40.0 * PER_MOLAR)).unwrap();
        model.add_reaction(Reaction::new(format!("seed -> X{kind}"), 0.01)).unwrap();
    }
    let counts = after(&model, 1, STEP).counts().unwrap().totals(0).unwrap();
    assert_eq!(counts[..2], [4000, 0]);
    assert!(counts[2..].chunks(2).all(|pair| pair[0] == 0 && pair[1] >= 2));
    // Each seed has become one of the species, at random.
    let from_seeds: Vec<_> = counts[2..].chunks(2).map(|pair| f64::from(pair[1] / 2 - 1)).collect();
    assert_eq!(mean(&from_seeds), 0.5);
    assert_distribution(&from_seeds, &poisson(0.5));
}
