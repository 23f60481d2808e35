//! What the pictures show of a run's tables, in memory that doesn't grow with them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use lanework::lattice::files::{Plan, Row};

/// About the pixels across a picture.
const MOST_TIMES: usize = 700;

/// Sums over the rows of each stretch of time. A stretch is a whole number of intervals, and time 0 has its own.
pub struct Stretches {
    seconds: f64,
    all: Vec<Stretch>,
}

#[derive(Clone)]
pub struct Stretch {
    rows: f64,
    pub time: f64,
    pub means: Vec<f64>,
    /// The sums of squared differences from the means.
    squares: Vec<f64>,
}

impl Stretch {
    pub fn standard_deviation(&self, column: usize) -> f64 {
        (self.squares[column] / (self.rows - 1.0).max(1.0)).sqrt()
    }
}

impl Stretches {
    fn new(plan: &Plan, columns: usize) -> Self {
        let empty = Stretch { rows: 0.0, time: 0.0, means: vec![0.0; columns], squares: vec![0.0; columns] };
        let intervals = (plan.duration() / plan.interval() / MOST_TIMES as f64).ceil().max(1.0);
        Self { seconds: plan.interval() * intervals, all: vec![empty; MOST_TIMES + 2] }
    }

    /// Welford's update.
    fn add(&mut self, time: f64, values: impl IntoIterator<Item = f64>) {
        let stretch = &mut self.all[((time / self.seconds - 1e-6).ceil() as usize).min(MOST_TIMES + 1)];
        stretch.rows += 1.0;
        stretch.time += (time - stretch.time) / stretch.rows;
        for ((mean, squares), value) in stretch.means.iter_mut().zip(&mut stretch.squares).zip(values) {
            let difference = value - *mean;
            *mean += difference / stretch.rows;
            *squares += difference * (value - *mean);
        }
    }

    /// The stretches that have rows.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Stretch> + Clone {
        self.all.iter().filter(|stretch| stretch.rows > 0.0)
    }
}

/// Up to `most` species, in the model's order: those whose counts span the widest range.
pub fn most_changing(plan: &Plan, most: usize) -> lanework::Result<Vec<usize>> {
    let mut species = Vec::from_iter(0..plan.model().species().len());
    if species.len() > most {
        let mut ranges = vec![[u32::MAX, 0]; species.len()];
        plan.visit_rows(|row| -> lanework::Result<()> {
            for ([low, high], &count) in ranges.iter_mut().zip(row.counts) {
                (*low, *high) = (count.min(*low), count.max(*high));
            }
            Ok(())
        })?;
        species.sort_by_key(|&one| {
            let [low, high] = ranges[one];
            Reverse(high.saturating_sub(low))
        });
        species.truncate(most);
        species.sort_unstable();
    }
    Ok(species)
}

/// The course of these species, and for each how many replicates end with each count.
pub fn counts(plan: &Plan, species: &[usize]) -> lanework::Result<(Stretches, Vec<BTreeMap<u32, u64>>)> {
    let (mut course, mut endings) = (Stretches::new(plan, species.len()), vec![BTreeMap::new(); species.len()]);
    plan.visit_rows(|Row { time, counts, is_last, .. }| -> lanework::Result<()> {
        course.add(time, species.iter().map(|&one| counts[one].into()));
        if is_last {
            for (tally, &one) in endings.iter_mut().zip(species) {
                *tally.entry(counts[one]).or_default() += 1;
            }
        }
        Ok(())
    })?;
    Ok((course, endings))
}

/// The means of a kymograph's planes, in this many bands.
pub fn kymograph(path: &Path, plan: &Plan, bands: usize) -> Result<Stretches, Box<dyn Error>> {
    let mut course = Stretches::new(plan, bands);
    for row in csv::Reader::from_path(path)?.into_records() {
        let numbers = row?.iter().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let (time, planes) = numbers.split_first().ok_or("a row is empty")?;
        let band = |band: usize| &planes[band * planes.len() / bands..(band + 1) * planes.len() / bands];
        course.add(*time, (0..bands).map(band).map(|planes| planes.iter().sum::<f64>() / planes.len() as f64));
    }
    Ok(course)
}

/// Each condition's heading, and the steps of the share of replicates that have met it.
pub type Passed = (String, Vec<(f64, f64)>);

pub fn passages(path: &Path, plan: &Plan) -> Result<Vec<Passed>, Box<dyn Error>> {
    let mut table = csv::Reader::from_path(path)?;
    let headings = Vec::from_iter(table.headers()?.iter().skip(1).map(String::from));
    let mut times = Vec::from_iter(headings.iter().map(|_| Stretches::new(plan, 0)));
    for row in table.into_records() {
        for (times, cell) in times.iter_mut().zip(row?.iter().skip(1)).filter(|(_, cell)| !cell.is_empty()) {
            times.add(cell.parse()?, []);
        }
    }
    let steps = |times: Stretches| {
        let (mut points, mut share) = (vec![(0.0, 0.0)], 0.0);
        for stretch in times.iter() {
            points.push((stretch.time, share));
            share += stretch.rows / plan.replicates() as f64;
            points.push((stretch.time, share));
        }
        points.push((plan.duration(), share));
        points
    };
    Ok(headings.into_iter().zip(times.into_iter().map(steps)).collect())
}
