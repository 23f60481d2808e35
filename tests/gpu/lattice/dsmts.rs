//! The discrete stochastic models test suite (Evans, Gillespie and Wilkinson, 2008), by its own criterion.
//!
//! Each model runs 10,000 times on a GPU. Model 003-04 has rare resets that break the criterion's test of the variance, so it
//! is compared with its master equation instead.

use std::path::Path;

use lanework::AdapterKind;
use lanework::lattice::files::read_model;

use super::*;
use crate::support::data_file;

/// Models with 90,000 events in a run, which a software adapter takes fewer runs of.
const LONG: [&str; 2] = ["00005", "00023"];
/// Its counts are too skewed for the test of the variance.
const SKEWED: &str = "00003";

/// The times and species at which the mean is off by 3 standard errors, or the variance by 5.
fn misses(folder: &Path, case: &str, seed: u64) -> usize {
    let model = read_model(folder.join(format!("{case}-sbml-l3v1.xml")), &[]).unwrap();
    let runs = match gpu().adapter().kind {
        AdapterKind::Software if LONG.contains(&case) => 128,
        // Formulas are slow there.
        AdapterKind::Software if folder.parent().unwrap().ends_with("dsmts-general") => 500,
        _ => 10_000,
    };
    let samples =
        Simulation::builder().seed(seed).replicates(0..runs).start(gpu(), &model).unwrap().sample(1.0, 50).unwrap();

    let text = std::fs::read_to_string(folder.join(format!("{case}-results.csv"))).unwrap();
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').map(str::trim).collect()).collect();
    let mut misses = 0;
    for (species, name) in model.species().iter().enumerate() {
        let column = |kind| rows[0].iter().position(|heading| *heading == format!("{name}-{kind}")).unwrap();
        for (counts, row) in samples.iter().zip(&rows[2..52]) {
            let [exact, deviation]: [f64; 2] = ["mean", "sd"].map(|kind| row[column(kind)].parse().unwrap());
            let errors: Vec<_> =
                (0..runs).map(|run| f64::from(counts.in_region(run, 0).unwrap()[species]) - exact).collect();
            if deviation == 0.0 {
                assert_eq!(mean(&errors), 0.0, "{name} of {case} is fixed");
                continue;
            }
            let variance = mean(&errors.iter().map(|error| error * error).collect::<Vec<_>>());
            let z = (runs as f64).sqrt() * mean(&errors) / deviation;
            let y = (runs as f64 / 2.0).sqrt() * (variance / (deviation * deviation) - 1.0);
            misses += usize::from(z.abs() >= 3.0) + usize::from(y.abs() >= 5.0 && case != SKEWED);
        }
    }
    misses
}

/// Chance alone fails a right solver now and then, so a model may miss once on its first seed, or else on both of two
/// more.
#[test]
#[ignore = "needs LANEWORK_DATA"]
fn every_model_of_the_suite_passes() {
    let entries = ["dsmts", "dsmts-general"].into_iter().flat_map(|name| std::fs::read_dir(data_file(name)).unwrap());
    let folders = entries.map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(folders.len() >= 28);
    for folder in folders {
        // Each has its own seeds, since several models are one process written in different ways.
        let case = folder.file_name().unwrap().to_str().unwrap();
        let passes = |attempt: u64| misses(&folder, case, 10 * case.parse::<u64>().unwrap() + attempt) <= 1;
        assert!(passes(1) || (passes(2) && passes(3)), "case {case}");
    }
}
