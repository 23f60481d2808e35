//! The counts that a model starts with.

use lanework::lattice::{Amount, Model};

use super::{PER_MOLAR, PERIODIC, assert_mean, model, start, totals};

#[test]
fn a_concentration_gives_the_right_mean_also_below_one_particle() {
    let mut mixed = Model::well_mixed_in(1e-15).unwrap();
    mixed.add_species("A", 0.0).and_then(|_| mixed.place("A", Amount::Concentration(0.5e-9), &[])).unwrap();
    let mut lattice = model([2, 2, 1], PERIODIC, &[("A", 0.1)]);
    lattice.place("A", Amount::Concentration(2.3 / 4.0 / PER_MOLAR), &[]).unwrap();
    for (model, mean) in [(mixed, 0.301_107), (lattice, 2.3)] {
        let counts = totals(&mut start(&model, 4000), 0);
        assert_mean(&counts, mean, 0.21);
        assert!(counts.iter().all(|count| (count - mean).abs() < 1.0));
    }
}
