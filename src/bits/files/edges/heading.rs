//! Finding the two columns of an edge list.

use super::declared::Declared;
use super::{Options, is_id};
use crate::Result;
use crate::io::table::{Cells, Table};
use crate::io::text::quote;

/// The one cell that names the source and the one that names the target: those that are `asked` for, or the usual ones.
fn ends_in(cells: &[String], asked: Option<&[String; 2]>) -> Option<[usize; 2]> {
    const USUAL: [&[&str]; 2] = [&["source", "src", "from"], &["target", "destination", "dest", "dst", "tgt", "to"]];
    let names_end = |cell: &str, end: usize| match asked {
        Some(asked) => cell.to_lowercase() == asked[end].trim().to_lowercase(),
        None => {
            let word = cell.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
            USUAL[end].contains(&word.trim_end_matches("id").trim_end_matches("node"))
        }
    };
    let only = |end| match Vec::from_iter((0..cells.len()).filter(|&at| names_end(&cells[at], end)))[..] {
        [column] => Some(column),
        _ => None,
    };
    let is_weighted = asked.is_none() && cells.len() == 3 && cells[2].eq_ignore_ascii_case("weight");
    only(0).zip(only(1)).map(Into::into).or(is_weighted.then_some([0, 1]))
}

/// Where a row has its edge. Columns count from 0.
pub(in crate::bits::files) struct Heading {
    /// The rows start after this many lines. A heading in a comment has none.
    lines: usize,
    pub(super) ends: [usize; 2],
    /// The column in which Gephi says whether an edge is undirected.
    pub(super) kind: Option<usize>,
    /// Whether the file or the user has settled that the first row is an edge.
    pub(super) is_settled: bool,
}

impl Heading {
    /// Looks among the titles and then the comments for a line that names the two columns.
    pub(in crate::bits::files) fn find(table: &mut Table, asked: Option<&[String; 2]>) -> Result<Option<Self>> {
        let width = table.width(table.titles)?;
        let heading = |lines, cells: &[String], may_be_prose: bool| {
            let ends @ [source, target] = ends_in(cells, asked)?;
            // `Edges from A to B` is no heading.
            let is_in_place = source.min(target) == 0 || (width == cells.len() && !cells[0].ends_with(':'));
            let is_prose = may_be_prose && !(is_in_place && (asked.is_some() || source.abs_diff(target) == 1));
            let kind = cells.iter().position(|cell| cell.eq_ignore_ascii_case("type"));
            (!is_prose).then_some(Self { lines, ends, kind, is_settled: true })
        };
        for index in 0..table.titles {
            let cells = table.peek_cells(index)?;
            match heading(index + 1, &cells, table.is_spaced()) {
                // Above named vertices, any other line of two cells is an edge.
                None if cells.len() > 1 && !table.has_numbers && !table.has_labels => break,
                None => {}
                found => return Ok(found),
            }
        }
        Ok(table.comments.iter().rev().find_map(|comment| heading(0, &Cells::of(comment), true)))
    }

    /// Takes the titles and the heading.
    pub(super) fn take(table: &mut Table, declared: &Declared, options: &Options) -> Result<Self> {
        // Above a name such as `3M`, the lines that start with a letter are edges too.
        table.has_numbers =
            !options.has_names && table.peek_cells(table.titles)?.first().is_some_and(|cell| is_id(cell));
        if declared.has_names || (!table.has_numbers && options.has_heading == Some(false)) {
            table.titles = 0;
        }
        let numbered = match options.columns.as_ref().map(|asked| asked.each_ref().map(|it| it.trim().parse())) {
            Some([Ok(source @ (1usize..)), Ok(target @ (1..))]) => Some([source - 1, target - 1]),
            _ => None,
        };
        let asked = options.columns.as_ref().filter(|_| numbered.is_none());
        let found = Self::find(table, asked)?;
        if let (None, Some([source, target])) = (&found, asked) {
            let message = format!("no heading has one column {} and one {}", quote(source), quote(target));
            return Err(table.origin().fault(None, message));
        }
        let above_rows = match found {
            Some(Self { lines: lines @ 1.., .. }) => lines,
            _ if table.has_numbers || table.has_labels => table.titles,
            _ => 0,
        };
        let lines = above_rows.max(usize::from(options.has_heading == Some(true)));
        let (width, mut last_width) = (table.width(lines)?, 0);
        if let Some(last) = lines.checked_sub(1) {
            last_width = table.width(last)?;
            let (line, ends_empty) =
                table.peek_line(last)?.map_or((1, false), |it| (it.number, it.text.ends_with([',', ';', '\t'])));
            // R leaves the heading of its labels out.
            let is_short =
                last_width + 1 == width && !ends_empty && found.as_ref().is_none_or(|heading| heading.lines > 0);
            let is_unknown = found.is_none() && (last_width == width || (last_width > 2 && !table.is_spaced()));
            if width > 2 && numbered.is_none() && (is_short || is_unknown) {
                let by = if is_short || above_rows == 0 { "numbers" } else { "headings" };
                let message =
                    format!("this doesn't settle which columns hold the edges; give --columns with their {by}");
                return Err(table.fault(line, message));
            }
        }
        table.titles = lines;
        table.skip_titles(width.max(2), |_| usize::from(lines == above_rows))?;
        let is_told = options.has_heading == Some(false) || lines > above_rows;
        let is_settled = is_told || declared.has_header || last_width == width;
        let heading = found.unwrap_or(Self { lines, ends: [0, 1], kind: None, is_settled });
        Ok(Self { ends: numbered.unwrap_or(heading.ends), ..heading })
    }
}
