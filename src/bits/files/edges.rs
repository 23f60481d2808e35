//! A graph as a list of edges: two vertex ids on each line, and perhaps a weight.

use std::io::{self, Write};

use rayon::slice::ParallelSliceMut;

use super::records::{Record, Records};
use super::{BitFile, declared_matrix, text};
use crate::Result;
use crate::bits::{HostBitMatrix, Semiring};
use crate::io::reserve;
use crate::io::text::{parse_whole, quote};

/// What a title or a comment says about the lines below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heading {
    Nothing,
    Edges,
    /// It names the target's column before the source's.
    ReversedEdges,
}

impl Heading {
    pub(super) fn of(line: &str) -> Self {
        let line = line.to_lowercase();
        let words: Vec<_> = line.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let is_source = |word| matches!(word, "source" | "src" | "from" | "fromnodeid");
        let is_target = |word| matches!(word, "target" | "destination" | "dst" | "to" | "tonodeid");
        match words[..] {
            [first, second, ..] if is_target(first) && is_source(second) => Self::ReversedEdges,
            [first, second, ..] if is_source(first) && is_target(second) => Self::Edges,
            _ if words.contains(&"edges") => Self::Edges,
            _ => Self::Nothing,
        }
    }
}

/// The ends of an edge, and whether its weight counts as one.
fn parse_edge(record: &Record, semiring: Semiring) -> Result<([u64; 2], bool), String> {
    let id = |field: &str| field.parse().or_else(|_| parse_whole(field, "vertex id"));
    let mut fields = record.fields();
    let (Some(from), Some(to), weight, None) = (fields.next(), fields.next(), fields.next(), fields.next()) else {
        return Err(format!("{} is not an edge, which is two vertex ids and perhaps a weight", quote(&record.text)));
    };
    Ok(([id(from)?, id(to)?], weight.map_or(Ok(true), |weight| semiring.bit(text::number(weight)?))?))
}

pub(super) fn read(mut records: Records, heading: Heading, semiring: Semiring) -> Result<BitFile> {
    let mut edges = Vec::new();
    while let Some(record) = records.take()? {
        reserve(&mut edges, 1)?;
        edges.push(parse_edge(&record, semiring).map_err(|message| records.fault(record.line, message))?);
    }
    let mut vertices = Vec::new();
    reserve(&mut vertices, 2 * edges.len())?;
    vertices.extend(edges.iter().flat_map(|&(ends, _)| ends));
    vertices.par_sort_unstable();
    vertices.dedup();
    vertices.shrink_to_fit();
    let mut matrix = declared_matrix(records.origin(), vertices.len() as u64, vertices.len() as u64)?;
    for (ends, _) in edges.into_iter().filter(|&(_, counts)| counts) {
        let [first, second] = ends.map(|id| vertices.partition_point(|&vertex| vertex < id));
        let (row, column) = if heading == Heading::ReversedEdges { (second, first) } else { (first, second) };
        semiring.add_one(&mut matrix, row, column)?;
    }
    Ok(BitFile { matrix, vertices: Some(vertices) })
}

/// Without `vertices`, a vertex's id is its index.
pub(super) fn write(out: &mut dyn Write, matrix: &HostBitMatrix, vertices: Option<&[u64]>) -> io::Result<()> {
    let id = |index: usize| vertices.map_or(index as u64, |ids| ids[index]);
    writeln!(out, "# Nodes: {} Edges: {}", matrix.rows(), matrix.count_ones())?;
    matrix.ones().try_for_each(|(from, to)| writeln!(out, "{}\t{}", id(from), id(to)))
}
