//! Lattices, their shapes, and models. A mask has a byte for each site, with x changing fastest.

use std::path::PathBuf;

use lanework::Result;
use lanework::lattice::{self, Amount, Axis, Boundary, Reaction, Shape, files};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::buffer::elements_of;
use crate::errors::{to_python, value_error};
use crate::process::detached;

fn boundary(name: &str) -> Result<Boundary> {
    match name {
        "periodic" => Ok(Boundary::Periodic),
        "reflecting" => Ok(Boundary::Reflecting),
        "absorbing" => Ok(Boundary::Absorbing),
        _ => Err(value_error(format!("there is no boundary `{name}`; they are periodic, reflecting and absorbing"))),
    }
}

fn shape_of(lattice: &lattice::Lattice, mask: &PyBuffer<u8>) -> Result<Shape> {
    Shape::from_mask(lattice, elements_of::<u8>(mask)?.iter().map(|&byte| byte != 0).collect())
}

fn mask_of(py: Python<'_>, make: impl FnOnce() -> Result<Shape> + Send) -> PyResult<Bound<'_, PyByteArray>> {
    Ok(PyByteArray::new(py, bytemuck::cast_slice(detached(py, make)?.mask())))
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

type Point = [f64; 3];

#[pyclass(frozen, module = "lanework._native")]
pub struct Lattice(lattice::Lattice);

#[pymethods]
impl Lattice {
    #[new]
    fn new(size: [usize; 3], spacing: f64, faces: [(String, String); 3]) -> PyResult<Self> {
        let build = || {
            let mut lattice = lattice::Lattice::new(size, spacing)?;
            for (axis, (low, high)) in [Axis::X, Axis::Y, Axis::Z].into_iter().zip(&faces) {
                lattice = lattice.faces(axis, boundary(low)?, boundary(high)?)?;
            }
            Ok(Self(lattice))
        };
        build().map_err(to_python)
    }

    #[getter]
    fn size(&self) -> [usize; 3] {
        self.0.size()
    }

    #[getter]
    fn spacing(&self) -> f64 {
        self.0.spacing()
    }

    /// `second` is a corner, the radii or an end.
    fn solid<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        first: Point,
        second: Point,
        radius: f64,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        mask_of(py, || match kind {
            "box" => Shape::cuboid(&self.0, first, second),
            "ellipsoid" => Shape::ellipsoid(&self.0, first, second),
            "cylinder" => Shape::cylinder(&self.0, first, second, radius),
            "capsule" => Shape::capsule(&self.0, first, second, radius),
            _ => Shape::sphere(&self.0, first, radius),
        })
    }

    fn morph<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        mask: PyBuffer<u8>,
        distance: f64,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        mask_of(py, || match kind {
            "dilate" => shape_of(&self.0, &mask)?.dilate(distance),
            "erode" => shape_of(&self.0, &mask)?.erode(distance),
            _ => shape_of(&self.0, &mask)?.shell(distance),
        })
    }
}

#[pyclass(module = "lanework._native")]
pub struct Model(pub lattice::Model);

impl Model {
    fn shape(&self, mask: &PyBuffer<u8>) -> PyResult<Shape> {
        let lattice = self.0.lattice().ok_or_else(|| value_error("a well-mixed model has no sites"));
        lattice.and_then(|lattice| shape_of(lattice, mask)).map_err(to_python)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(lattice: Option<&Lattice>, litres: Option<f64>) -> PyResult<Self> {
        Ok(Self(match (lattice, litres) {
            (Some(lattice), _) => lattice::Model::on(lattice.0),
            (None, Some(litres)) => lattice::Model::well_mixed_in(litres).map_err(to_python)?,
            (None, None) => lattice::Model::well_mixed(),
        }))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, parameters: Vec<(String, String)>, size: Option<f64>) -> PyResult<Self> {
        let parameters = Vec::from_iter(parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        detached(py, || match size {
            Some(size) => files::read_model_of_size(path, &parameters, size).map(Self),
            None => files::read_model(path, &parameters).map(Self),
        })
    }

    fn lattice(&self) -> Option<Lattice> {
        self.0.lattice().copied().map(Lattice)
    }

    /// Those of the species, the regions and the reactions.
    fn names(&self) -> (Vec<&str>, Vec<&str>, Vec<&str>) {
        (borrowed(self.0.species()), borrowed(self.0.regions()), self.0.equations().collect())
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn timestep(&self) -> Option<f64> {
        self.0.timestep()
    }

    fn set_timestep(&mut self, seconds: f64, allow_coarse: bool) -> PyResult<()> {
        self.0.set_timestep(seconds).map_err(to_python)?;
        if allow_coarse {
            self.0.allow_coarse_steps();
        }
        Ok(())
    }

    fn use_site_rates(&mut self) -> PyResult<()> {
        self.0.use_site_rates().map_err(to_python)
    }

    fn add_species(&mut self, name: &str, diffusion: f64) -> PyResult<usize> {
        self.0.add_species(name, diffusion).map_err(to_python)
    }

    fn add_region(&mut self, name: &str, mask: PyBuffer<u8>) -> PyResult<usize> {
        let shape = self.shape(&mask)?;
        self.0.add_region(name, &shape).map_err(to_python)
    }

    fn add_reaction(&mut self, equation: String, rate: f64, regions: Option<Vec<String>>) -> PyResult<usize> {
        let mut reaction = Reaction::new(equation, rate);
        if let Some(regions) = regions {
            reaction = reaction.within(&borrowed(&regions));
        }
        self.0.add_reaction(reaction).map_err(to_python)
    }

    fn confine(&mut self, species: &str, regions: Vec<String>) -> PyResult<()> {
        self.0.confine(species, &borrowed(&regions)).map_err(to_python)
    }

    fn set_diffusion(&mut self, species: &str, source: &str, target: &str, diffusion: f64) -> PyResult<()> {
        self.0.set_diffusion(species, source, target, diffusion).map_err(to_python)
    }

    fn hold(&mut self, species: &str, region: &str, concentration: f64) -> PyResult<()> {
        self.0.hold(species, region, concentration).map_err(to_python)
    }

    fn place(
        &mut self,
        species: &str,
        count: u64,
        concentration: Option<f64>,
        regions: Vec<String>,
        mask: Option<PyBuffer<u8>>,
    ) -> PyResult<()> {
        let (amount, regions) = (concentration.map_or(Amount::Count(count), Amount::Concentration), borrowed(&regions));
        match mask.map(|mask| self.shape(&mask)).transpose()? {
            Some(shape) => self.0.place_within(species, amount, &shape, &regions),
            None => self.0.place(species, amount, &regions),
        }
        .map_err(to_python)
    }

    fn place_at(&mut self, species: &str, count: u64, site: [usize; 3]) -> PyResult<()> {
        self.0.place_at(species, count, site).map_err(to_python)
    }
}
