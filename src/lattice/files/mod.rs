//! Model files in, and a run's folder out. It needs the feature `model-files`.
//!
//! A model is TOML, SBML or a `.lm` file of Lattice Microbes. `docs/reference/models.md` describes them, and
//! `docs/reference/results.md` the files that a [`Run`] writes.
//!
//! ```
//! use lanework::lattice::files::Run;
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let (model, results) = (folder.path().join("decay.toml"), folder.path().join("decay"));
//! let text = "species.A.count = 100\n[[reaction]]\nequation = 'A ->'\nrate = '0.5 /s'";
//! std::fs::write(&model, text).unwrap();
//! let plan = Run::new(&model, &results).seed(1).duration(2.0).interval(0.5).plan()?;
//! plan.execute(&lanework::Gpu::open()?)?;
//! assert_eq!(std::fs::read_to_string(results.join("counts.csv")).unwrap().lines().count(), 6);
//! # Ok::<(), lanework::Error>(())
//! ```

mod execute;
mod folder;
mod frames;
mod image;
mod lm;
mod lock;
mod mask;
mod mesh;
mod ownership;
mod passages;
mod plan;
mod rows;
mod run;
mod sbml;
mod table;
mod toml;
mod units;
mod writer;

use std::io::Read;
use std::path::Path;

pub use mesh::read_mesh;
pub use plan::Plan;
pub use rows::Row;
pub use run::{Progress, Run};
pub use units::parse_seconds;

use super::{Axis, Boundary, Model, check_positive};
use crate::io::input::{self, Origin, Stream};
use crate::io::text::as_utf8;
use crate::{Error, Gpu, Result};

const LARGEST_FILE: u64 = 64 << 20;

const BOUNDARIES: &[(&str, Boundary)] =
    &[("periodic", Boundary::Periodic), ("reflecting", Boundary::Reflecting), ("absorbing", Boundary::Absorbing)];

/// The columns of a run's tables beside the species.
const COLUMNS: [&str; 3] = ["replicate", "time", "region"];

/// Opens the device for a model's meshes.
type Device<'a> = &'a dyn Fn() -> Result<Gpu>;

/// Reads a TOML, SBML or Lattice Microbes model. `parameters` are names and values that replace those of the file's parameters.
/// What the file says about a run is left out, and warnings go to the log. A mesh is filled on the default device.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("decay.toml");
/// let text = "parameters.k = '0.5 /s'\nspecies.A.count = 100\n[[reaction]]\nequation = 'A ->'\nrate = 'k'";
/// std::fs::write(&path, text).unwrap();
/// let model = lanework::lattice::files::read_model(&path, &[("k", "2")])?;
/// assert_eq!(model.species(), ["A"]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn read_model(path: impl AsRef<Path>, parameters: &[(&str, &str)]) -> Result<Model> {
    read_with(path.as_ref(), ReadOptions { parameters, ..ReadOptions::default() })
}

/// Like [`read_model`], for an SBML model whose unit of substance is to be `system_size` particles.
pub fn read_model_of_size(path: impl AsRef<Path>, parameters: &[(&str, &str)], system_size: f64) -> Result<Model> {
    read_with(path.as_ref(), ReadOptions { parameters, system_size: Some(system_size), ..ReadOptions::default() })
}

fn read_with(path: &Path, options: ReadOptions<'_>) -> Result<Model> {
    let file = ModelFile::read(path, options)?;
    for warning in &file.warnings {
        log::warn!("{warning}");
    }
    Ok(file.model)
}

/// What a model is read with, beside its file.
#[derive(Clone, Copy)]
struct ReadOptions<'a> {
    parameters: &'a [(&'a str, &'a str)],
    system_size: Option<f64>,
    /// Whether it is to go on from a run of format 1, and so must mean what it meant there. See [`Model`]'s field of
    /// this name. Rates were also those of a site, and SBML's X² counted pairs.
    is_first_format: bool,
    /// The regions of such a run's sites, which its shapes may no longer give.
    site_regions: &'a [u8],
    device: Device<'a>,
}

impl Default for ReadOptions<'_> {
    fn default() -> Self {
        Self { parameters: &[], system_size: None, is_first_format: false, site_regions: &[], device: &Gpu::open }
    }
}

/// Everything that a file says.
#[derive(Debug)]
struct ModelFile {
    model: Model,
    settings: Settings,
    warnings: Vec<String>,
    /// The time step that the model sets or chooses.
    timestep: Option<f64>,
    /// Of the file's contents, and of the regions and shapes, which may come from other files.
    checksum: u32,
}

#[derive(Debug, Default)]
struct Settings {
    duration: Option<f64>,
    interval: Option<f64>,
    seed: Option<u64>,
    replicates: Option<usize>,
    /// The seconds between frames, which are infinite for none.
    frames: Option<f64>,
    /// The species that frames and pictures show.
    shown: Option<Vec<usize>>,
    kymograph_species: Option<Vec<usize>>,
    kymograph_axis: Option<Axis>,
}

impl ModelFile {
    fn new(model: Model, settings: Settings, warnings: Vec<String>) -> Self {
        Self { model, settings, warnings, timestep: None, checksum: 0 }
    }

    fn read(path: &Path, options: ReadOptions<'_>) -> Result<Self> {
        let (origin, stream) = input::open(path)?;
        let (is_hdf5, stream) = lm::is_hdf5(&origin, stream)?;
        let text = if is_hdf5 { String::new() } else { decode(&origin, stream)? };
        if let Some(size) = options.system_size {
            check_positive("the system size", size)?;
        }
        let mut crc = flate2::Crc::new();
        for line in text.lines() {
            crc.update(line.as_bytes());
        }
        let mut file = if text.trim_start().starts_with('<') {
            sbml::read(&origin, &text, options)?
        } else if options.system_size.is_some() {
            return Err(
                origin.fault(None, "a system size is for SBML; other models give their volume or their lattice")
            );
        } else if is_hdf5 {
            lm::read(&origin, options, &mut crc)?
        } else {
            toml::read(&origin, path.parent().unwrap_or(path), &text, options)?
        };
        if file.model.species().is_empty() {
            return Err(origin.fault(None, "the model has no species"));
        }
        let checked = match file.model.lattice {
            Some(_) => file.model.check_on_lattice().map(|(step, _)| Some(step)),
            None => file.model.check_formulas().map(|()| None),
        };
        file.timestep = checked.map_err(|error| origin.fault(None, error.to_string()))?;
        crc.update(&file.model.site_regions);
        for shape in file.model.placements.iter().filter_map(|placement| placement.within.as_ref()) {
            crc.update(bytemuck::cast_slice(shape.mask()));
        }
        file.checksum = crc.sum();
        Ok(file)
    }
}

fn read_text(path: &Path) -> Result<(Origin, String)> {
    let (origin, stream) = input::open(path)?;
    decode(&origin, stream).map(|text| (origin, text))
}

fn decode(origin: &Origin, stream: Stream) -> Result<String> {
    let mut bytes = Vec::new();
    as_utf8(stream).take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(|error| origin.failure(error))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(origin.fault(None, format!("the file is past the limit of {} MiB", LARGEST_FILE >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A fault at a byte of a file's text.
fn fault_at(origin: &Origin, text: &str, offset: usize, message: impl ToString) -> Error {
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    origin.fault(Some(line as u64), message.to_string())
}

fn unknown_parameter<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> Error {
    let mut known: Vec<_> = known.collect();
    known.sort_unstable();
    let listed = match known.len() {
        0 => "it has none".to_owned(),
        1..=20 => format!("it has {}", known.join(", ")),
        count => format!("it has {count} others"),
    };
    Error::invalid(format!("the model has no parameter `{name}` to set; {listed}"))
}
