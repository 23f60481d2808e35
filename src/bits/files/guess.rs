//! The format of text whose name doesn't tell. docs/reference/bit-files.md lists the rules.

use super::edges::{Declared, Heading};
use super::{BitFormat, dem, dimacs, text};
use crate::Result;
use crate::io::table::{Table, is_run_of_bits};
use crate::io::text::{is_number, parse_whole};

/// The lines that are held while the format is in doubt.
pub(super) const LINES_AHEAD: usize = 1 << 16;

const IN_DOUBT: &str = "a number other than 0 and 1 leaves the format in doubt; give --input-format text for a matrix \
                        of numbers, or edges, metis or qc";

pub(super) fn guess(table: &mut Table) -> Result<Option<BitFormat>> {
    if dimacs::starts(table)? {
        return Ok(Some(BitFormat::Dimacs));
    } else if table.peek_line(0)?.is_some_and(|line| dem::starts(&line.text)) {
        return Ok(Some(BitFormat::Dem));
    }
    let (declared, is_named) = (Declared::above(table)?, !table.has_numbers && !table.has_labels);
    let top = if is_named { 0 } else { table.titles };
    let widths = [table.width(top)?, table.width(top + 1)?, table.width(top + 2)?, table.width(top + 3)?];
    let first = Vec::from_iter(table.peek(top)?.into_iter().flat_map(|row| row.cells().take(3)).map(String::from));
    let number = |index: usize| first.get(index).and_then(|cell| cell.parse::<usize>().ok());
    Ok(Some(match widths {
        _ if declared.is_konect || Heading::find(table, None)?.is_some() => BitFormat::Edges,
        [(3..), ..] if first[2].starts_with('{') => BitFormat::Edges,
        [2, 2, columns @ (1..), rows @ (1..)]
            if (columns, rows) != (2, 2) && [number(0), number(1)] == [Some(columns), Some(rows)] =>
        {
            BitFormat::Alist
        }
        [3, 1, ..] if number(2) == Some(2) => BitFormat::Jcf,
        [0 | 2, ..] if declared.mentions_edges => BitFormat::Edges,
        [2, 2, 0 | 2, 0 | 2] if is_named => BitFormat::Edges,
        [3, 3, ..] if is_named && !is_number(&first[1]) && is_number(&first[2]) => BitFormat::Edges,
        _ if is_named && !first.iter().all(|cell| text::number(cell).is_ok()) => return Ok(None),
        [width, ..] => by_values(table, top, width, declared.mentions_edges)?,
    }))
}

/// Tells edges from 0/1 text by the first row that holds more than bits. It looks at fewer rows of a wide table.
fn by_values(table: &mut Table, top: usize, width: usize, mentions_edges: bool) -> Result<BitFormat> {
    // `other_line` is the first line that holds more than bits, and `may_be_edge` is about that line.
    let (mut group, mut other_line, mut may_be_edge, mut are_pairs) = (None, None, false, true);
    for index in top..=top + LINES_AHEAD / width.div_ceil(4).max(1) {
        let Some(row) = table.peek(index)?.filter(|_| width > 1) else { break };
        // Bits may stand in groups of one length, such as `0101 1100`.
        let mut is_bits = |cell: &str| match is_run_of_bits(cell) {
            true => cell.len() == *group.get_or_insert(cell.len()),
            false => cell.is_empty() || text::number(cell).is_ok_and(|value| value == 0.0 || value == 1.0),
        };
        if other_line.is_none() && !row.cells().all(&mut is_bits) {
            let has_ids = row.cells().take(2).all(|cell| parse_whole(cell, "").is_ok());
            let is_other = |cell: &str| text::number(cell).is_ok_and(|value| value != 0.0 && value != 1.0);
            other_line = Some(row.line);
            may_be_edge = has_ids && row.cells().any(is_other);
        }
        are_pairs &= row.cells().count() == 2;
    }
    match other_line {
        Some(_) if are_pairs || (mentions_edges && width <= 4) => Ok(BitFormat::Edges),
        Some(line) if may_be_edge => Err(table.fault(line, IN_DOUBT)),
        _ => Ok(BitFormat::Text),
    }
}
