//! A running simulation. Counts are 32-bit words by replicate, region and species. A particle is five words: its
//! replicate, x, y, z and species.

use std::path::PathBuf;
use std::sync::Mutex;

use lanework::Result;
use lanework::lattice::{self, Counts, Particle};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::buffer::elements_of;
use crate::model::Model;
use crate::process::{Held, detached, gpu, lock};
use crate::watch::{Relay, Watch};

#[pyclass(frozen, module = "lanework._native")]
pub struct Simulation {
    simulation: Held<Mutex<lattice::Simulation>>,
    relay: Relay,
}

impl Simulation {
    fn with<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut lattice::Simulation) -> Result<R> + Send,
    ) -> PyResult<R> {
        detached(py, || work(&mut lock(&self.simulation)))
    }
}

fn words_of(samples: &[Counts], regions: usize) -> Vec<u32> {
    let mut words = Vec::new();
    for counts in samples {
        for (replicate, region) in (0..counts.replicates()).flat_map(|one| (0..regions).map(move |other| (one, other)))
        {
            words.extend_from_slice(counts.in_region(replicate, region).unwrap_or_default());
        }
    }
    words
}

fn bytes_of<'py, T: bytemuck::Pod>(py: Python<'py>, values: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, watch: &Watch, model: &Model, seed: u64, replicates: usize) -> PyResult<Self> {
        let relay = Relay::to(watch);
        let builder = lattice::Simulation::builder().seed(seed).replicates(0..replicates).on_progress({
            let relay = relay.clone();
            move |progress| relay.tell(format_args!("{:.4} s simulated", progress.time))
        });
        let simulation = detached(py, || builder.start(gpu()?, &model.0))?;
        Ok(Self { simulation: Held::new(Mutex::new(simulation)), relay })
    }

    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |simulation| Ok(simulation.time()))
    }

    /// The counts after each of `samples` intervals.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        watch: &Watch,
        interval: f64,
        samples: usize,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let words = self.with(py, |simulation| {
            self.relay.switch_to(watch);
            Ok(words_of(&simulation.sample(interval, samples)?, simulation.model().regions().len()))
        });
        Ok(bytes_of(py, &words?))
    }

    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let words = self.with(py, |it| Ok(words_of(&[it.counts()?], it.model().regions().len())));
        Ok(bytes_of(py, &words?))
    }

    fn set_counts(&self, py: Python<'_>, counts: PyBuffer<u8>) -> PyResult<()> {
        self.with(py, |simulation| simulation.set_counts(elements_of(&counts)?))
    }

    fn particles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let words =
            |Particle { replicate, site: [x, y, z], species, .. }| [replicate, x, y, z, species].map(|it| it as u32);
        let rows = self.with(py, |simulation| Ok(Vec::from_iter(simulation.particles(..)?.into_iter().map(words))));
        Ok(bytes_of(py, &rows?))
    }

    fn set_particles(&self, py: Python<'_>, rows: PyBuffer<u8>) -> PyResult<()> {
        let particle = |words: &[u32; 5]| {
            let [replicate, x, y, z, species] = words.map(|word| word as usize);
            Particle::new(replicate, [x, y, z], species)
        };
        self.with(py, |simulation| simulation.set_particles(&Vec::from_iter(elements_of(&rows)?.iter().map(particle))))
    }

    fn site_regions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(bytes_of(py, &self.with(py, |simulation| Ok(simulation.site_regions()))?))
    }

    fn set_site_regions(&self, py: Python<'_>, regions: PyBuffer<u8>) -> PyResult<()> {
        self.with(py, |simulation| simulation.set_site_regions(elements_of(&regions)?))
    }

    fn rates(&self, py: Python<'_>) -> PyResult<Vec<f64>> {
        self.with(py, |simulation| Ok(simulation.rates()))
    }

    fn set_rate(&self, py: Python<'_>, reaction: usize, rate: f64) -> PyResult<()> {
        self.with(py, |simulation| simulation.set_rate(reaction, rate))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |simulation| simulation.save(path))
    }

    fn restore(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |simulation| simulation.restore(path))
    }
}
