//! The pictures of a finished run.

use std::error::Error;
use std::path::Path;

use lanework::lattice::files::Plan;

use super::statistics::{self, Stretch, Stretches};
use crate::outcome::Failure;
use crate::plot::{self, HeatMap, Histogram, Histograms, Labels, Line, Lines, Slices};

/// About the pixels up a picture.
const MOST_POSITIONS: usize = 360;

pub fn draw(plan: &Plan, folder: &Path) -> Result<(), Failure> {
    let mut shown = match plan.chosen_species() {
        Some(chosen) => chosen.to_vec(),
        None => statistics::most_changing(plan, plot::MOST_SERIES)?,
    };
    shown.truncate(plot::MOST_SERIES);
    let (course, endings) = statistics::counts(plan, &shown)?;
    let names = Vec::from_iter(shown.iter().map(|&species| plan.model().species()[species].clone()));
    draw_counts(plan, folder, &names, &course)?;
    if plan.also_writes("histogram.png") {
        let title = format!("{} replicates at {} s", plan.replicates(), plan.duration());
        let histograms = names.into_iter().zip(endings).map(|(name, tally)| Histogram { name, tally }).collect();
        let labels = Labels { title: &title, x: "particles", y: "replicates" };
        plot::write(&folder.join("histogram.png"), &Histograms { labels, histograms })?;
    }
    if plan.also_writes("passages.png") {
        draw_passages(plan, folder)?;
    }
    if let Some(lattice) = plan.model().lattice().filter(|_| plan.also_writes("geometry.png")) {
        let (names, regions) = (plan.model().regions(), plan.site_regions());
        let slices = Slices { size: lattice.size(), micrometres: lattice.spacing() * 1e6, names, regions };
        plot::write(&folder.join("geometry.png"), &slices)?;
    }
    draw_kymograph(plan, folder)
}

fn unreadable(path: &Path) -> impl Fn(Box<dyn Error>) -> Failure {
    move |error| Failure::not_done("failed", format!("{}: {error}", path.display()))
}

fn draw_counts(plan: &Plan, folder: &Path, names: &[String], course: &Stretches) -> Result<(), Failure> {
    let (replicates, species) = (plan.replicates(), plan.model().species().len());
    let line = |(column, name): (usize, &String)| {
        let at = |deviations: f64| {
            move |one: &Stretch| (one.time, (one.means[column] + deviations * one.standard_deviation(column)).max(0.0))
        };
        let band = course.iter().map(at(1.0)).chain(course.iter().rev().map(at(-1.0))).filter(|_| replicates > 1);
        Line { name: name.clone(), points: course.iter().map(at(0.0)).collect(), band: band.collect() }
    };
    let mut title = if replicates > 1 { format!("Mean ± SD of {replicates} replicates") } else { "Counts".into() };
    if names.len() < species {
        title += &format!(", {} of {species} species", names.len());
    }
    let labels = Labels { title: &title, x: "time (s)", y: "particles" };
    let series = names.iter().enumerate().map(line).collect();
    plot::write(&folder.join("counts.png"), &Lines { labels, series, log_y: false })
}

fn draw_passages(plan: &Plan, folder: &Path) -> Result<(), Failure> {
    let table = folder.join("passages.csv");
    let passed = statistics::passages(&table, plan).map_err(unreadable(&table))?;
    let series = passed.into_iter().map(|(name, points)| Line { name, points, band: Vec::new() }).collect();
    let title = format!("First passage, looked for every {} s", plan.interval());
    let labels = Labels { title: &title, x: "time (s)", y: "share of replicates" };
    plot::write(&folder.join("passages.png"), &Lines { labels, series, log_y: false })
}

fn draw_kymograph(plan: &Plan, folder: &Path) -> Result<(), Failure> {
    let Some(((axis, species), lattice)) = plan.kymograph().zip(plan.model().lattice()) else { return Ok(()) };
    let (table, planes) = (folder.join("kymograph.csv"), lattice.size()[axis as usize]);
    let course = statistics::kymograph(&table, plan, planes.min(MOST_POSITIONS)).map_err(unreadable(&table))?;
    let columns = course.iter().map(|stretch| stretch.means.clone()).collect();
    let names = Vec::from_iter(species.iter().map(|&species| plan.model().species()[species].as_str())).join(" + ");
    let what = if names.len() <= 40 { names } else { format!("{} species", species.len()) };
    let whose =
        if plan.replicates() > 1 { format!(", replicate {}", plan.followed_replicate()) } else { String::new() };
    let (title, position) =
        (format!("{what} in each plane{whose}"), format!("{} (µm)", format!("{axis:?}").to_lowercase()));
    let (labels, y) =
        (Labels { title: &title, x: "time (s)", y: &position }, 0.0..planes as f64 * lattice.spacing() * 1e6);
    plot::write(&folder.join("kymograph.png"), &HeatMap { labels, x: 0.0..plan.duration(), y, columns })
}
