//! A graph as a table with an edge in each row.

mod declared;
mod first_row;
mod heading;
mod write;

use std::collections::HashMap;

pub(super) use declared::Declared;
pub(super) use heading::Heading;
use rayon::slice::ParallelSliceMut;
pub(super) use write::{Vertices, write};

use super::{BitFile, declared_matrix};
use crate::Result;
use crate::io::input::Origin;
use crate::io::reserve;
use crate::io::table::Table;
use crate::io::text::{is_number, parse_whole, quote};

/// The comments that keep, in a file that is written, what its edges don't show.
const NAMED: &str = "Vertices have names";
const ISOLATED: &str = "Isolated vertices";

/// What the user says about a file.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) columns: Option<[String; 2]>,
    pub(super) has_heading: Option<bool>,
    pub(super) has_names: bool,
    pub(super) is_undirected: bool,
}

fn is_id(cell: &str) -> bool {
    cell.contains(|it: char| it.is_ascii_digit()) && is_number(cell)
}

fn parse_id(cell: &str) -> Result<u64, String> {
    cell.parse().or_else(|_| {
        let id = parse_whole(cell, "vertex id")?;
        // A spreadsheet saves 123456789012 as 1.23457E+11.
        match cell.split_once(['e', 'E']) {
            Some((digits, _)) if id >= 100_000_000_000 && digits.len() < id.ilog10() as usize + 2 => {
                Err(format!("the vertex id {} may have been rounded; write all its digits", quote(cell)))
            }
            _ => Ok(id),
        }
    })
}

/// Gives each vertex a key: its id, or for a name the count of those met before it.
#[derive(Default)]
struct Keys {
    takes_all_as_names: bool,
    /// The first vertex, and whether it is an id. The others must be of its kind.
    first: Option<(String, bool)>,
    names: HashMap<String, u64>,
}

impl Keys {
    fn of(&mut self, cell: &str) -> Result<u64, String> {
        let is_id = !self.takes_all_as_names && is_id(cell);
        let (first, first_is_id) = self.first.get_or_insert_with(|| (cell.into(), is_id));
        if is_id != *first_is_id {
            let (name, id) = if is_id { (quote(first), quote(cell)) } else { (quote(cell), quote(first)) };
            return Err(format!("the vertex {name} is not a number, but {id} is; if all are names, give --names"));
        } else if is_id {
            return parse_id(cell);
        } else if cell.contains(|it: char| it.is_control() || it == char::REPLACEMENT_CHARACTER) {
            return Err(format!("the vertex {} has a character that no name may have", quote(cell)));
        }
        let next = self.names.len() as u64;
        Ok(self.names.get(cell).copied().unwrap_or_else(|| *self.names.entry(cell.into()).or_insert(next)))
    }
}

pub(super) fn read(mut table: Table, options: &Options) -> Result<BitFile> {
    let declared = Declared::above(&mut table)?;
    if declared.says_undirected && declared.says_directed && !options.is_undirected {
        let message = "the comments may mean a directed or an undirected graph; remove them, or give --undirected";
        return Err(table.origin().fault(None, message));
    } else if declared.is_konect {
        table.split_at_spaces_too();
    }
    let heading = Heading::take(&mut table, &declared, options)?;
    let first_row = table
        .peek(0)?
        .filter(|_| !heading.is_settled)
        .map(|row| (row.line, Vec::from_iter(row.cells().map(String::from))));
    let is_aligned = table.width(0)? == table.width(1)?;
    let mut keys = Keys { takes_all_as_names: options.has_names || declared.has_names, ..Keys::default() };
    let mut edges = Vec::new();
    let (may_be_split, mut first_words) = (table.is_spaced() && options.columns.is_none(), None);
    while let Some(row) = table.take()? {
        let mut end = |column: usize| match row.cells().nth(column).filter(|cell| !cell.is_empty()) {
            Some(cell) => keys.of(cell).map_err(|message| row.fault(message)),
            None => Err(row.fault(format!("column {} is empty, but an edge has a vertex there", column + 1))),
        };
        let [from, to] = [end(heading.ends[0])?, end(heading.ends[1])?];
        // NetworkX writes a name with a space as it is, and after the two names nothing, a number or a `{`.
        if may_be_split && !keys.names.is_empty() {
            let words = 2 + row.cells().skip(2).take_while(|cell| !cell.starts_with('{') && !is_id(cell)).count();
            let has_attributes = row.cells().nth(words).is_some_and(|cell| cell.starts_with('{'));
            if words != *first_words.get_or_insert(words) || (words > 2 && has_attributes) {
                return Err(row.fault("names may have spaces in them; put those in quotes, or give --columns 1,2"));
            }
        }
        reserve(&mut edges, 2)?;
        edges.push([from, to]);
        let kind = heading.kind.and_then(|column| row.cells().nth(column));
        if kind.is_some_and(|kind| kind.eq_ignore_ascii_case("undirected")) {
            edges.push([to, from]);
        }
    }
    let origin = table.origin();
    if let Some((line, cells)) = first_row
        && let Some(other) = first_row::other_reading(&cells, is_aligned, &edges, !keys.names.is_empty(), &table)
    {
        let remedy = "give --heading no if it is an edge, or else --heading yes, or start the line with `#`";
        return Err(table.fault(line, format!("this may be an edge or {other}; {remedy}")));
    }
    if let Some(line) = table.first_tag.filter(|_| !keys.names.is_empty()) {
        return Err(
            table.fault(line, "this may be a comment or an edge; put a space after the mark, or the name in quotes")
        );
    }
    if declared.is_bipartite {
        return bipartite(&edges, declared.sides, !keys.names.is_empty(), origin);
    }
    square(edges, keys, &declared, origin)
}

/// A matrix with a row and a column for each vertex, in order.
fn square(edges: Vec<[u64; 2]>, mut keys: Keys, declared: &Declared, origin: &Origin) -> Result<BitFile> {
    let isolated = declared.isolated.iter().map(|cell| keys.of(cell)).collect::<Result<Vec<_>, _>>();
    let mut ids = isolated.map_err(|message| origin.fault(None, message))?;
    let mut names = Vec::from_iter(keys.names);
    names.par_sort_unstable();
    let mut ranks = vec![0; names.len()];
    for (rank, &(_, key)) in names.iter().enumerate() {
        ranks[key as usize] = rank;
    }
    reserve(&mut ids, 2 * edges.len())?;
    ids.extend(edges.as_flattened());
    ids.par_sort_unstable();
    ids.dedup();
    ids.shrink_to_fit();
    let mut matrix = declared_matrix(origin, ids.len() as u64, ids.len() as u64)?;
    for ends in edges {
        let [from, to] =
            ends.map(|key| if names.is_empty() { ids.partition_point(|&id| id < key) } else { ranks[key as usize] });
        matrix.set(from, to, true)?;
        if declared.says_undirected {
            matrix.set(to, from, true)?;
        }
    }
    Ok(match names.is_empty() && !keys.takes_all_as_names {
        true => BitFile { vertices: Some(ids), ..matrix.into() },
        false => BitFile { names: Some(names.into_iter().map(|(name, _)| name).collect()), ..matrix.into() },
    })
}

/// A matrix with a row for each vertex of one side and a column for each of the other. Both count from 1.
fn bipartite(edges: &[[u64; 2]], sides: Option<[u64; 2]>, has_names: bool, origin: &Origin) -> Result<BitFile> {
    let largest = [0, 1].map(|side| edges.iter().map(|edge| edge[side]).max().unwrap_or(0));
    let [rows, columns] = sides.unwrap_or(largest);
    if has_names || largest[0] > rows || largest[1] > columns || edges.as_flattened().contains(&0) {
        let message =
            format!("the vertices of this bipartite graph must count from 1 to {rows} and from 1 to {columns}");
        return Err(origin.fault(None, message));
    }
    let mut matrix = declared_matrix(origin, rows, columns)?;
    edges.iter().try_for_each(|&[row, column]| matrix.set(row as usize - 1, column as usize - 1, true))?;
    Ok(matrix.into())
}
