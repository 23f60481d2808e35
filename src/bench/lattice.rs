//! The cases of reaction and diffusion.

use std::ops::Range;

use super::{Case, Job, Size};
use crate::Result;
use crate::lattice::crossing::{ranges_in, site_words};
use crate::lattice::ranks::Ranks;
use crate::lattice::{Amount, Boundary, Lattice, Model, Reaction, Shape, Simulation};

pub(super) static CASES: &[Case] = &[
    Case::new("lattice/min", "One step of MinDE on 32 x 32 x 128 sites", min),
    Case::new("lattice/cell", "One step on 64 x 64 x 128 sites with 200,000 particles", |size| {
        binding([size.side(64, 16), size.side(64, 16), size.side(128, 32)], 200_000.0 / 524_288.0, size.pick(1000, 5))
    }),
    Case::new("lattice/dense", "One step on 256³ sites with 1 particle a site", |size| {
        binding([size.side(256, 16); 3], 1.0, size.pick(100, 5))
    }),
    Case::new("lattice/dilute", "One step on 256³ sites with 0.01 particles a site", |size| {
        binding([size.side(256, 32); 3], 0.01, size.pick(400, 5))
    }),
    Case::new("large/lattice", "One step on 768³ sites with 1 particle a site", |size| {
        binding([size.side(768, 24); 3], 1.0, size.pick(20, 5))
    }),
    Case::new("large/lattice-eighth", "One rank's step of large/lattice on 8 ranks, without the network", |size| {
        share_of_binding([size.side(768, 24); 3], 1.0, size.pick(50, 5), 8)
    }),
    Case::new("large/lattice-64th", "One rank's step of large/lattice on 64 ranks, without the network", |size| {
        share_of_binding([size.side(768, 8), size.side(768, 8), size.side(768, 128)], 1.0, size.pick(100, 5), 64)
    }),
];

const SPACING: f64 = 32e-9;
const STEP: f64 = 50e-6;

/// The first of several ranks, whose neighbours send it what it has sent them. So its share of a lattice is periodic.
#[derive(Clone)]
struct Looped {
    ranks: usize,
    /// The sites of the share.
    sites: usize,
}

impl Ranks for Looped {
    fn count(&self) -> usize {
        self.ranks
    }

    fn share(&self, rank: usize, len: usize) -> Range<usize> {
        len * rank / self.ranks..len * (rank + 1) / self.ranks
    }

    fn exchange(&self, messages: &[(usize, Vec<u32>)]) -> Result<Vec<Vec<u32>>> {
        let moved = |(site, particles): (usize, &[u32])| {
            [&site_words(site % self.sites)[..], &[particles.len() as u32], particles].concat()
        };
        Ok(messages.iter().flat_map(|(_, message)| ranges_in(message).map(moved)).collect())
    }
}

/// Times runs of `steps` steps, each going on from the last. The run is right if each of `conserved`, a weight for each
/// species, still has its first sum, and `is_plausible` accepts the first and last counts and their time.
fn stepping(
    model: Model,
    ranks: usize,
    steps: usize,
    conserved: [&'static [u32]; 2],
    is_plausible: impl Fn(&[u32], &[u32], f64) -> bool + 'static,
) -> Result<Job> {
    Ok(Box::new(move |stopwatch| {
        let looped = Looped { ranks, sites: model.lattice().map_or(0, Lattice::sites) / ranks };
        let mut simulation = Simulation::builder().seed(1).start_on(&looped, stopwatch.gpu, &model)?;
        let first = simulation.counts()?.totals(0).unwrap_or_default();
        let times = stopwatch.blocking(|| simulation.advance(steps as f64 * STEP))?;
        let last = simulation.counts()?.totals(0).unwrap_or_default();
        let sums =
            |counts: &[u32]| conserved.map(|weights| weights.iter().zip(counts).map(|(w, n)| w * n).sum::<u32>());
        Ok((times.each_of(steps), sums(&first) == sums(&last) && is_plausible(&first, &last, simulation.time())))
    }))
}

fn binding(size: [usize; 3], density: f64, steps: usize) -> Result<Job> {
    share_of_binding(size, density, steps, 1)
}

/// A + B ⇌ C on a periodic lattice, with a chance of 1/4 for each hop.
fn share_of_binding(size: [usize; 3], density: f64, steps: usize, ranks: usize) -> Result<Job> {
    const BINDING: f64 = 1e-3;
    const PARTING: f64 = 1e-4;
    let lattice = Lattice::new(size, SPACING)?.boundaries([Boundary::Periodic; 3]);
    let (mut model, sites) = (Model::on(lattice), lattice.sites() as f64);
    let each = (density * sites / 3.0).round();
    for name in ["A", "B", "C"] {
        model.add_species(name, 0.25 * SPACING * SPACING / STEP)?;
        model.place(name, Amount::Count(each as u64), &[])?;
    }
    model.add_reaction(Reaction::new("A + B -> C", BINDING / STEP * 6.022_140_76e26 * SPACING.powi(3)))?;
    model.add_reaction(Reaction::new("C -> A + B", PARTING / STEP))?;
    model.use_site_rates()?;
    model.set_timestep(STEP)?;
    stepping(model, ranks, steps, [&[1, 0, 1], &[0, 1, 1]], move |first, counts, time| {
        // Mixing is much faster than binding, so A follows the rate equation.
        let ([a0, b0, c0], sites) = ([0, 1, 2].map(|species| f64::from(first[species])), sites / ranks as f64);
        let next = |a: f64, _| a - BINDING * a * (a + b0 - a0) / sites + PARTING * (a0 + c0 - a);
        let expected = (0..(time / STEP).round() as u64).fold(a0, next);
        (f64::from(counts[0]) - expected).abs() <= 0.003 * expected + 5.0 * expected.sqrt()
    })
}

/// The model of `examples/minde.toml`, whose cell has one size.
fn min(size: Size) -> Result<Job> {
    let lattice = Lattice::new([32, 32, 128], SPACING)?;
    let cell = Shape::capsule(&lattice, [512e-9, 512e-9, 548e-9], [512e-9, 512e-9, 3548e-9], 500e-9)?;
    let mut model = Model::on(lattice);
    model.add_region("cytoplasm", &cell)?;
    model.add_region("membrane", &cell.shell(64e-9)?)?;
    for (name, count) in [("D_ADP", 1758), ("D_ATP", 1758), ("E", 914), ("Dm", 0), ("DEm", 0)] {
        model.add_species(name, if count > 0 { 2.5e-12 } else { 0.01e-12 })?;
        model.confine(name, if count > 0 { &["cytoplasm", "membrane"] } else { &["membrane"] })?;
        model.place(name, Amount::Count(count), &[])?;
    }
    model.add_reaction(Reaction::new("D_ADP -> D_ATP", 0.5).within(&["cytoplasm"]))?;
    for (equation, rate) in
        [("D_ATP -> Dm", 0.78), ("D_ATP + Dm -> 2 Dm", 9e6), ("Dm + E -> DEm", 5.56e7), ("DEm -> E + D_ADP", 0.7)]
    {
        model.add_reaction(Reaction::new(equation, rate).within(&["membrane"]))?;
    }
    model.use_site_rates()?;
    model.set_timestep(STEP)?;
    stepping(model, 1, size.pick(4000, 5), [&[1, 1, 0, 1, 1], &[0, 0, 1, 0, 1]], |_, counts, time| {
        time < 0.1 || counts[4] > 0
    })
}
