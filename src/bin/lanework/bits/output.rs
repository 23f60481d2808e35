//! Describing, showing and writing a result.

use std::path::Path;

use lanework::bits::{BitMatrix, BitWriter, HostBitMatrix};
use serde_json::json;

use super::input::Vertices;
use super::options::OneMatrix;
use crate::outcome::{Failure, Outcome, Success};
use crate::progress::spinner;

/// A result with no more rows or columns than this is printed, unless it is written.
const SHOWN_SIDE: usize = 100;

impl OneMatrix {
    /// Describes a result, and reads it back only if it is to be written or shown.
    pub fn finish(&self, what: &str, result: &BitMatrix, vertices: Option<Vertices>) -> Outcome {
        if self.output.is_some() || result.rows().max(result.columns()) <= SHOWN_SIDE {
            return self.finish_on_host(what, &result.to_host()?, vertices);
        }
        Ok(describe(what, result.rows(), result.columns(), result.count_ones()?, vertices.as_ref()))
    }

    pub fn finish_on_host(&self, what: &str, result: &HostBitMatrix, vertices: Option<Vertices>) -> Outcome {
        let mut success = describe(what, result.rows(), result.columns(), result.count_ones(), vertices.as_ref());
        if let Some(path) = &self.output {
            write(path, result, vertices.as_ref())?;
            success.summary += &format!("\nwrote {}", path.display());
        } else if result.rows().max(result.columns()) <= SHOWN_SIDE {
            for (row, bits) in result.to_string().lines().filter(|bits| !bits.is_empty()).enumerate() {
                success.summary += &match &vertices {
                    Some(Vertices::Names(names)) => format!("\n{bits} {}", names[row]),
                    _ => format!("\n{bits}"),
                };
            }
        }
        Ok(success)
    }
}

pub fn write(path: &Path, result: &HostBitMatrix, vertices: Option<&Vertices>) -> Result<(), Failure> {
    let _spinner = spinner(format!("writing {}", path.display()));
    let writer = match vertices {
        Some(Vertices::Ids(ids)) => BitWriter::new().vertices(ids),
        Some(Vertices::Names(names)) => BitWriter::new().names(names),
        None => BitWriter::new(),
    };
    writer.write(path, result).map_err(Failure::of_writing)
}

fn describe(what: &str, rows: usize, columns: usize, ones: u64, vertices: Option<&Vertices>) -> Success {
    let mut json = json!({ "rows": rows, "columns": columns, "ones": ones });
    if let Some(Vertices::Names(names)) = vertices {
        json["names"] = json!(names);
    }
    Success { summary: format!("{what}: {rows} x {columns} with {ones} one{}", if ones == 1 { "" } else { "s" }), json }
}
