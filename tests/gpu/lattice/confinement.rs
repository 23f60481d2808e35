//! No species is ever outside its regions.

use lanework::lattice::{Amount, Model, Reaction, Simulation};

use super::{PER_MOLAR, REFLECTING, add_slab, after, model, start};
use crate::support::gpu;

/// M goes anywhere. L stays in the region `left`, and R in `right`.
fn halves() -> Model {
    let mut model = model([4, 2, 2], REFLECTING, &[("M", 0.2), ("L", 0.2), ("R", 0.2)]);
    add_slab(&mut model, "left", 0..2);
    add_slab(&mut model, "right", 2..4);
    model.confine("L", &["left"]).and_then(|()| model.confine("R", &["right"])).unwrap();
    model.place("M", Amount::Count(20), &[]).unwrap();
    model
}

#[test]
fn a_reaction_with_no_regions_happens_only_where_its_products_may_be() {
    let mut model = halves();
    model.add_reaction(Reaction::new("M -> M + L", 0.1)).unwrap();
    model.add_reaction(Reaction::new("-> R", 0.1 / PER_MOLAR)).unwrap();
    let counts = after(&model, 1, 30.0).counts().unwrap();
    let [left, right] = [1, 2].map(|region| counts.in_region(0, region).unwrap());
    assert!(left[1] > 10 && left[2] == 0 && right[1] == 0 && right[2] > 10, "{left:?} and {right:?}");
}

#[test]
fn what_would_put_a_species_elsewhere_is_refused() {
    type Change = fn(&mut Model) -> lanework::Result<()>;
    let changes: [(Change, &str); 5] = [
        (
            |model| model.add_reaction(Reaction::new("M -> L", 0.1).within(&["right"])).map(drop),
            "would make L in right",
        ),
        (|model| model.add_reaction(Reaction::new("L -> R", 0.1)).map(drop), "can happen nowhere"),
        (|model| model.place("L", Amount::Count(1), &["right"]), "would place L in right"),
        (|model| model.place_at("R", 1, [0, 0, 0]), "would place R in left"),
        (|model| model.hold("R", "left", 1.0 / PER_MOLAR), "would hold R in left"),
    ];
    for (change, expected) in changes {
        let mut model = halves();
        let error = change(&mut model).and_then(|()| Simulation::builder().start(gpu(), &model)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_hook_cannot_go_on_while_it_has_left_a_particle_outside() {
    let mut model = halves();
    model.place("L", Amount::Count(5), &[]).unwrap();
    let mut simulation = start(&model, 1);
    let regions = simulation.site_regions();
    simulation.set_site_regions(&[2; 16]).unwrap();
    assert!(simulation.advance(1.0).unwrap_err().to_string().contains("has left L in right"));
    simulation.set_site_regions(&regions).and_then(|()| simulation.advance(1.0)).unwrap();
}
