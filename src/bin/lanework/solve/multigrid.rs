//! What the command tells multigrid of a mesh, and shows of its levels.

use std::path::{Path, PathBuf};

use clap::Args;
use lanework::Scalar;
use lanework::solve::{AmgReport, LinearSystem, Settings};
use serde_json::{Value, json};

use crate::operands::{Layout, VectorFile};
use crate::outcome::Failure;
use crate::progress;

/// The largest node that multigrid takes.
const MOST_UNKNOWNS: usize = 32;

#[derive(Args)]
#[group(id = "multigrid")]
#[command(next_help_heading = "Multigrid")]
pub struct Flags {
    /// For a structure, the x, y and perhaps z of its nodes, a row for each, from which the rigid motions are built
    #[arg(long, value_name = "FILE", conflicts_with = "near_null_space")]
    pub coordinates: Option<PathBuf>,

    /// Up to 32 vectors that A nearly maps to zero, a column for each, which the coarse levels must represent
    #[arg(long, value_name = "FILE")]
    pub near_null_space: Option<PathBuf>,
}

impl Flags {
    pub fn paths(&self) -> [Option<&Path>; 2] {
        [self.coordinates.as_deref(), self.near_null_space.as_deref()]
    }

    /// A flag that was given, and that only multigrid has a use for.
    fn given(&self, layout: &Layout) -> Option<&'static str> {
        let flags = [
            ("--coordinates", self.coordinates.is_some()),
            ("--near-null-space", self.near_null_space.is_some()),
            ("--block without --format bcsr", layout.block.is_some() && !layout.is_bcsr()),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn check(&self, layout: &Layout, settings: &Settings) -> Result<(), Failure> {
        match self.given(layout) {
            Some(flag) if !may_take_nodes(settings) => Err(Failure::bad_input(format!(
                "{flag} is for multigrid; use it with --precond amg, or leave the choice open"
            ))),
            _ => Ok(()),
        }
    }

    pub fn refuse_on_ranks(&self, layout: &Layout) -> Result<(), Failure> {
        match self.given(layout) {
            Some(flag) => Err(Failure::bad_input(format!("{flag} is for multigrid on one device, and not on ranks"))),
            None => Ok(()),
        }
    }
}

fn may_take_nodes(settings: &Settings) -> bool {
    settings.clone().block(1).check().is_ok()
}

/// Applies `--block` to multigrid. BCSR's blocks may be larger than a node, or leave a ragged edge, and are then its own.
pub fn with_block(mut settings: Settings, layout: &Layout, unknowns: usize) -> Settings {
    let is_node = |&side: &usize| side <= MOST_UNKNOWNS && unknowns.is_multiple_of(side) && may_take_nodes(&settings);
    settings.block = layout.block.map(usize::from).filter(|side| !layout.is_bcsr() || is_node(side));
    settings
}

/// What a file says of the mesh. `name` is the file's, for messages.
pub enum Mesh<T> {
    NearNullSpace {
        name: String,
        vectors: Vec<T>,
    },
    /// Each node in turn has `dimensions` coordinates.
    Coordinates {
        name: String,
        coordinates: Vec<f64>,
        dimensions: usize,
    },
}

impl<T: Scalar> Mesh<T> {
    pub fn read_coordinates(VectorFile { name, mut reader }: VectorFile, unknowns: usize) -> Result<Self, Failure> {
        let _spinner = progress::spinner(format!("reading {name}"));
        reader.expect_numbering(4);
        let table = reader.triplets::<f64>()?;
        let (nodes, dimensions) = (table.rows(), table.columns());
        if !(2..=4).contains(&dimensions) || !(1..=unknowns).contains(&nodes) {
            return Err(Failure::bad_input(format!(
                "{name} is {nodes} x {dimensions}, but coordinates need 2 or 3 columns, and a row for each node of the \
                 matrix's {unknowns} unknowns"
            )));
        }
        let mut coordinates = vec![0.0; nodes * dimensions];
        for (node, axis, value) in table.iter() {
            coordinates[node * dimensions + axis] += value;
        }
        if dimensions < 4 {
            return Ok(Self::Coordinates { name, coordinates, dimensions });
        }
        let rows = coordinates.as_chunks::<4>().0;
        if !rows.is_sorted_by(|[one, ..], [next, ..]| one < next)
            || rows.iter().any(|[number, ..]| number.fract() != 0.0)
        {
            return Err(Failure::bad_input(format!(
                "{name} has 4 columns, so the first must be node numbers that rise in the order of the matrix's rows"
            )));
        }
        let coordinates = rows.iter().flat_map(|&[_, x, y, z]| [x, y, z]).collect();
        Ok(Self::Coordinates { name, coordinates, dimensions: 3 })
    }

    pub fn describe(self, system: &mut LinearSystem<T>) -> Result<(), Failure> {
        let (name, outcome) = match self {
            Self::NearNullSpace { name, vectors } => {
                let vectors = system.matrix().gpu().upload(&vectors)?;
                (name, system.set_near_null_space(vectors))
            }
            Self::Coordinates { name, coordinates, dimensions } => {
                (name, system.set_coordinates(&coordinates, dimensions))
            }
        };
        outcome.map_err(|error| Failure::from(error).about(name))
    }
}

pub fn json(AmgReport { coarsening, block, sizes, .. }: &AmgReport) -> Value {
    let levels = Vec::from_iter(sizes.iter().map(|(rows, entries)| json!({ "rows": rows, "entries": entries })));
    json!({ "coarsening": coarsening.name(), "block": block, "levels": levels })
}

pub fn summary(AmgReport { coarsening, block, sizes, .. }: &AmgReport) -> String {
    let rows = Vec::from_iter(sizes.iter().map(|(rows, _)| rows.to_string())).join(", ");
    let nodes = if *block > 1 { format!(" on nodes of {block} unknowns") } else { String::new() };
    format!("multigrid: {}{nodes}, levels of {rows} rows", coarsening.name())
}
