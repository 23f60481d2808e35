//! Writing an edge list that reads back as the same graph.

use std::collections::HashSet;
use std::path::Path;

use super::{ISOLATED, NAMED};
use crate::bits::HostBitMatrix;
use crate::error::check_length;
use crate::io::output;
use crate::io::table::LONGEST_LINE;
use crate::io::text::quote;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::bits::files) enum Vertices<'a> {
    #[default]
    Indices,
    Ids(&'a [u64]),
    Names(&'a [String]),
}

/// A name as a cell, in quotes unless it is a plain word.
fn cell_of(name: &str, path: &Path) -> Result<String, String> {
    let is_for_spreadsheet = ["csv", "tsv"].contains(&output::extension(path).as_str());
    let is_unreadable = |it: char| it.is_control() || it == char::REPLACEMENT_CHARACTER;
    if name.is_empty()
        || name != name.trim()
        || name.contains(is_unreadable)
        || name.starts_with("# ")
        || name.starts_with("% ")
    {
        Err(format!("the name {} would not read back", quote(name)))
    } else if is_for_spreadsheet && name.starts_with(['=', '+', '-', '@']) {
        Err(format!("a spreadsheet would take the name {} for a formula; use .edges", quote(name)))
    } else if name.starts_with(char::is_alphanumeric)
        && name.chars().all(|it| it.is_alphanumeric() || "_-.:/@".contains(it))
    {
        Ok(name.into())
    } else {
        Ok(format!("\"{}\"", name.replace('"', "\"\"")))
    }
}

pub(in crate::bits::files) fn write(path: &Path, matrix: &HostBitMatrix, vertices: Vertices<'_>) -> Result<()> {
    let refuse = |cause: String| Error::invalid(format!("{}: {cause}", path.display()));
    let cells: Vec<String> = match vertices {
        Vertices::Indices => (0..matrix.rows()).map(|index| index.to_string()).collect(),
        Vertices::Ids(ids) => ids.iter().map(u64::to_string).collect(),
        Vertices::Names(names) => {
            names.iter().map(|name| cell_of(name, path).map_err(refuse)).collect::<Result<_>>()?
        }
    };
    check_length("the list of vertices", cells.len(), matrix.rows())?;
    let mut seen = HashSet::new();
    if let Some(twice) = cells.iter().find(|&cell| !seen.insert(cell)) {
        return Err(refuse(format!("two vertices are called {}", quote(twice))));
    }
    let mut is_isolated = vec![true; cells.len()];
    for (from, to) in matrix.ones() {
        is_isolated[from] = false;
        is_isolated[to] = false;
    }
    let isolated = cells.iter().zip(is_isolated).filter(|&(_, is_isolated)| is_isolated);
    let isolated = isolated.fold(String::new(), |line, (cell, _)| line + "\t" + cell);
    if isolated.len().max(2 * cells.iter().map(String::len).max().unwrap_or(0)) + ISOLATED.len() + 2 > LONGEST_LINE {
        return Err(refuse("the names are too long to read back".into()));
    }
    output::write(path, |out| {
        writeln!(out, "# Nodes: {} Edges: {}", matrix.rows(), matrix.count_ones())?;
        if let Vertices::Names(_) = vertices {
            writeln!(out, "# {NAMED}")?;
        }
        if !isolated.is_empty() {
            writeln!(out, "# {ISOLATED}{isolated}")?;
        }
        matrix.ones().try_for_each(|(from, to)| writeln!(out, "{}\t{}", cells[from], cells[to]))
    })
}
