use lanework::Error;
use lanework::internals::{Kernel, launch};
use lanework::lattice::{Amount, Reaction};

use super::*;
use crate::support::Random;

fn well_mixed(mut model: Model, start: &[(&str, u64)], reactions: &[(&str, f64)]) -> Model {
    for &(name, count) in start {
        model.add_species(name, 0.0).unwrap();
        model.place(name, Amount::Count(count), &[]).unwrap();
    }
    reactions.iter().for_each(|&(equation, rate)| _ = model.add_reaction(Reaction::new(equation, rate)).unwrap());
    model
}

pub fn dimerisation() -> Model {
    well_mixed(Model::well_mixed(), &[("P", 100), ("P2", 0)], &[("2 P -> P2", 5e-4), ("P2 -> 2 P", 0.01)])
}

#[test]
fn integer_waiting_times_agree_with_the_logarithm_to_seven_digits() {
    static WAITS: Kernel = Kernel::with_text(
        "waits",
        "#use lattice/lib/firing\n#write cases: vec4u
         fn run(group: u32, lane: u32) {
             let given = cases_at(group * WORKGROUP + lane);
             let drawn = exponential(given.xy);
             let wait = waiting_time(rate_of(given.z), given.xy);
             cases_set(group * WORKGROUP + lane, vec4u(drawn.mantissa, bitcast<u32>(drawn.exponent), wait));
         }",
    );
    let mut random = Random(3);
    // Draws of every size near 0 and near 1.
    let mut draw = |index: u64| ((random.bits() >> (index % 60)) | 1) ^ if index % 128 < 64 { 0 } else { !1 };
    let cases: Vec<[u64; 2]> = (0..2048).map(|index| [draw(index), 1 + index % 77]).collect();
    let (mut words, mut rec) = (gpu().upload::<[u32; 4]>(bytemuck::cast_slice(&cases)).unwrap(), gpu().record());
    launch(&mut rec, WAITS.plain()).write("cases", &mut words).invocations(cases.len()).unwrap();
    rec.submit().unwrap();
    for ([bits, rate], [mantissa, exponent, low, high]) in cases.into_iter().zip(words.to_vec().unwrap()) {
        let fraction = |bits: u64| bits as f64 / 2_f64.powi(64);
        let exact = if bits >> 63 == 0 { -(-fraction(bits)).ln_1p() } else { -fraction(bits.wrapping_neg()).ln() };
        let drawn = f64::from(mantissa) * 2_f64.powi(exponent as i32 - 32);
        assert!((drawn / exact - 1.0).abs() < 1e-7, "{bits:#x} gave {drawn}, not {exact}");
        let (wait, expected) = (2.0 * fraction(u64::from(high) << 32 | u64::from(low)), (exact / rate as f64).min(1.0));
        assert!((wait - expected).abs() <= 1e-7 * expected + 2e-19, "{bits:#x} waits {wait}, not {expected}");
    }
}

#[test]
fn birth_and_death_in_a_volume_is_poisson_at_every_sample() {
    let per_molar = 6.022_140_76e23 * 1e-15;
    let model =
        well_mixed(Model::well_mixed_in(1e-15).unwrap(), &[("A", 0)], &[("-> A", 3.0 / per_molar), ("A ->", 0.5)]);
    for (counts, half_seconds) in start(&model, 4000).sample(0.5, 6).unwrap().iter().zip(1..) {
        let values: Vec<_> = (0..4000).map(|replicate| counts.totals(replicate).unwrap()[0].into()).collect();
        assert_distribution(&values, &poisson(6.0 * (1.0 - (-0.25 * f64::from(half_seconds)).exp())));
    }
}

#[test]
fn huge_counts_and_a_tiny_rate_multiply_without_loss() {
    let start = [("A", 2_000_000_000), ("B", 1_000_000_000), ("C", 0)];
    let model = well_mixed(Model::well_mixed(), &start, &[("A + B -> C", 1.5e-18)]);
    assert_distribution(&totals(&mut after(&model, 4000, 1.0), 2), &poisson(3.0));
}

#[test]
fn a_run_that_needs_many_launches_is_the_same_however_its_samples_are_grouped() {
    let model = well_mixed(Model::well_mixed(), &[("A", 0), ("B", 0)], &[("-> A", 3000.0), ("A -> B", 1.0)]);
    let (together, mut apart) = (start(&model, 5).sample(1.0, 4).unwrap(), start(&model, 5));
    assert_eq!(together, [1, 3].map(|samples| apart.sample(1.0, samples).unwrap()).concat());
    assert_mean(&totals(&mut apart, 0), 3000.0 * (1.0 - (-4.0_f64).exp()), 3000.0);
}

#[test]
fn many_samples_are_the_same_however_few_bits_they_come_back_in() {
    for largest in [255, 256, 65_535, 65_536] {
        let model = well_mixed(Model::well_mixed(), &[("A", 3), ("B", largest), ("C", 0)], &[("A -> C", 0.3)]);
        let (together, mut apart) = (start(&model, 7001).sample(1.0, 5).unwrap(), start(&model, 7001));
        for counts in together {
            let alone = apart.sample(1.0, 1).unwrap().remove(0);
            assert_eq!(counts.totals(7000), alone.totals(7000));
            assert!(counts == alone && counts.in_region(7000, 0).unwrap()[1] == largest as u32, "{largest}");
        }
    }
}

#[test]
fn sixteen_thousand_species_and_reactions_run_well_mixed() {
    let mut model = Model::well_mixed();
    (0..16_384).for_each(|kind| _ = model.add_species(&format!("S{kind}"), 0.0).unwrap());
    model.place("S16378", Amount::Count(1), &[]).unwrap();
    (1..16_384)
        .for_each(|kind| _ = model.add_reaction(Reaction::new(format!("S{} -> S{kind}", kind - 1), 50.0)).unwrap());
    assert_eq!(totals(&mut after(&model, 3, 1.0), 16_383), [1.0; 3]);
}

#[test]
fn counts_and_rates_can_be_changed_saved_and_restored() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut simulation) = (folder.path().join("state"), after(&dimerisation(), 2, 1.0));
    simulation.set_counts(&[1, 0, 0, 30]).unwrap();
    simulation.set_rate(0, 0.0).unwrap();
    simulation.save(&path).unwrap();
    let mut restored = start(&dimerisation(), 2);
    restored.restore(&path).unwrap();
    assert_eq!(restored.sample(40.0, 2).unwrap(), simulation.sample(40.0, 2).unwrap());
    restored.advance(1e4).unwrap();
    assert_eq!(totals(&mut restored, 0), [1.0, 60.0]);
}

#[test]
fn a_count_or_a_rate_that_outgrows_its_word_is_an_error() {
    let endless = well_mixed(Model::well_mixed(), &[("A", 1)], &[("A -> A", 1e30)]);
    assert!(start(&endless, 1).advance(1.0).unwrap_err().to_string().contains("check the rates"));
    let model = well_mixed(Model::well_mixed(), &[("A", 0), ("B", 1)], &[("B -> 1000000 B", 1.0)]);
    let error = start(&model, 2).advance(100.0).unwrap_err();
    assert!(
        matches!(error, Error::Crowded { .. }) && error.to_string().starts_with("the count of B passed"),
        "{error}"
    );
}
