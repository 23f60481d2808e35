//! Text with no header of its own: vectors, dense matrices, 0/1 text and edge lists.
//!
//! docs/reference/files.md has the rules that users rely on. Beyond those:
//!
//! - Spaces around a cell, empty cells at the end of a row, and rows of empty cells are ignored.
//! - R's quoted heading that is one cell short also marks the first column as labels.
//! - A first line that counts from 0 is refused as a possible pandas heading. With tabs or semicolons and two columns, or
//!   with one column in a `.csv` file, that is so only if no other row starts with an integer.
//! - Three columns whose first two are whole numbers are refused as a possible list of entries if they have over three
//!   rows, or if the first row would be the right line of sizes.

mod cells;
mod numbers;
mod opening;
mod rows;

use std::collections::VecDeque;

pub(crate) use cells::Cells;
use numbers::starts_with_value;
pub(super) use numbers::{has_complex_number, holds_vector, read_triplets, read_vector};
pub(crate) use opening::Text;
pub(crate) use rows::{Entries, is_run_of_bits, read_rows};

use super::input::Origin;
use super::text::{Lines, is_number, quote};
use crate::{Error, Result};

/// A row of a table, or the weights of an alist, may be this long.
pub(crate) const LONGEST_LINE: usize = 64 << 20;

/// A line that is neither blank nor a comment, without the comment at its end.
pub(crate) struct Line {
    pub(crate) number: u64,
    pub(crate) text: String,
    /// The blank lines between this one and the last.
    pub(crate) blanks_above: u64,
}

pub(crate) struct Table {
    lines: Lines,
    /// The lines that have been looked at but not taken.
    ahead: VecDeque<Line>,
    cells: Cells,
    /// What is trimmed from each line, since the table is an array as a program prints it.
    brackets: &'static [char],
    /// For each column, whether it is only a further tab between the others.
    gaps: Vec<bool>,
    /// The comments above the first row, without their marks.
    pub(crate) comments: Vec<String>,
    /// How many lines at the top may be a title or a heading.
    pub(crate) titles: usize,
    /// Whether a line that starts with a number follows those.
    pub(crate) has_numbers: bool,
    /// Whether the last of them is a heading that leaves the first column to labels, which no row shows.
    pub(crate) has_labels: bool,
    /// With this many columns, the caller knows that the first numbers the rows.
    pub(crate) numbered_width: Option<usize>,
    /// The first line that starts like `#word`, which is a comment or a cell.
    pub(crate) first_tag: Option<u64>,
    /// Whether the file starts with `0,1,2` or the like, as pandas heads columns that have no names.
    pub(crate) starts_counting: bool,
    /// The rows that the caller needs, which settle what would have two readings.
    pub(crate) expected_rows: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) line: u64,
    table: &'a Table,
}

impl<'a> Row<'a> {
    pub(crate) fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        let Table { cells, gaps, has_labels, .. } = self.table;
        let filled = cells.iter().enumerate().filter(|&(index, _)| gaps.get(index) != Some(&true));
        filled.map(|(_, cell)| cell).skip(usize::from(*has_labels))
    }

    pub(crate) fn fault(self, message: impl Into<String>) -> Error {
        self.table.fault(self.line, message)
    }
}

/// What spreadsheets put around a cell.
pub(crate) fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"')
}

/// The text of a comment. Below the top, `#` must not touch a word, so that no `#N/A` is passed over.
fn comment(line: &str, is_top: bool) -> Option<&str> {
    let line = line.trim_start();
    let text = line.strip_prefix('"').unwrap_or(line).strip_prefix(['#', '%'])?;
    let is_comment = match line.as_bytes()[0] {
        b'"' => text.starts_with(' '),
        b'#' if text.starts_with(char::is_alphanumeric) => is_top && !starts_with_value(line),
        _ => true,
    };
    is_comment.then(|| text.trim_start_matches(['#', '%']).trim())
}

impl Table {
    pub(crate) fn origin(&self) -> &Origin {
        self.lines.origin()
    }

    pub(crate) fn fault(&self, line: u64, message: impl Into<String>) -> Error {
        self.origin().fault(Some(line), message)
    }

    /// Moves past the next line of the file, and keeps it unless it is blank or a comment.
    fn advance(&mut self, mut text: String, is_top: bool, blanks: &mut u64) {
        let number = self.lines.number();
        self.lines.advance();
        if text.trim_start().strip_prefix(['#', '%']).is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
            self.first_tag.get_or_insert(number);
        }
        if comment(&text, is_top).is_some() {
            return;
        }
        let mut quotes = 0;
        let final_comment = text.match_indices(['"', '#']).find(|&(at, mark)| {
            quotes += usize::from(mark == "\"");
            let stands_alone = text[..at].ends_with([' ', '\t']) && !text[at + 1..].starts_with(char::is_alphanumeric);
            mark == "#" && quotes % 2 == 0 && stands_alone
        });
        text.truncate(final_comment.map_or(text.len(), |(at, _)| at));
        if !self.brackets.is_empty() {
            text = text.trim_matches(|it| self.brackets.contains(&it) || " \t,;".contains(it)).into();
        }
        // A lone `""` is how pandas writes a missing value.
        let is_empty = text.split(|it| is_padding(it) && it != '"').all(|cell| cell.is_empty() || cell == "\"\"");
        match is_empty && text.trim() != "\"\"" {
            true => *blanks += 1,
            false => self.ahead.push_back(Line { number, text, blanks_above: *blanks }),
        }
    }

    /// Whether the file is empty, or a number is among the cells of its first lines.
    pub(crate) fn may_hold_numbers(&self) -> bool {
        let has_number = |line: &Line| line.text.split(is_padding).any(is_number) || line.text.trim() == "\"\"";
        self.ahead.is_empty() || self.has_numbers || self.ahead.iter().any(has_number)
    }

    /// Whether spaces stand between the cells, so that a heading cannot be told from a sentence.
    pub(crate) fn is_spaced(&self) -> bool {
        self.cells.separator == ' '
    }

    pub(crate) fn has_commas(&self) -> bool {
        self.cells.separator == ','
    }

    /// Lets spaces and tabs alike separate the cells of a table that has tabs.
    pub(crate) fn split_at_spaces_too(&mut self) {
        if self.cells.separator == '\t' {
            (self.cells, self.gaps) = (Cells::new(' '), Vec::new());
        }
    }

    /// The line that is `index` after the next.
    pub(crate) fn peek_line(&mut self, index: usize) -> Result<Option<&Line>> {
        let mut blanks = 0;
        while self.ahead.len() <= index
            && let Some(line) = self.lines.peek()?
        {
            let count = self.ahead.len();
            self.advance(line, false, &mut blanks);
            blanks *= u64::from(self.ahead.len() == count);
        }
        Ok(self.ahead.get(index))
    }

    pub(crate) fn take_line(&mut self) -> Result<Option<Line>> {
        self.peek_line(0)?;
        Ok(self.ahead.pop_front())
    }

    /// The row that is `index` after the next.
    pub(crate) fn peek(&mut self, index: usize) -> Result<Option<Row<'_>>> {
        self.peek_line(index)?;
        let Some(line) = self.ahead.get(index) else { return Ok(None) };
        self.cells.split(&line.text);
        Ok(Some(Row { line: line.number, table: self }))
    }

    /// The number of cells in that row, or 0 past the end.
    pub(crate) fn width(&mut self, index: usize) -> Result<usize> {
        Ok(self.peek(index)?.map_or(0, |row| row.cells().count()))
    }

    /// The cells of that row, or none past the end.
    pub(crate) fn peek_cells(&mut self, index: usize) -> Result<Vec<String>> {
        Ok(self.peek(index)?.into_iter().flat_map(Row::cells).map(String::from).collect())
    }

    pub(crate) fn take(&mut self) -> Result<Option<Row<'_>>> {
        let Some(Line { number, text, .. }) = self.take_line()? else { return Ok(None) };
        if !self.cells.split(&text) {
            return Err(self.fault(number, "a quote is not closed; a cell cannot go on in the next line"));
        }
        if self.cells.iter().zip(&self.gaps).any(|(cell, &is_gap)| is_gap && !cell.is_empty()) {
            return Err(self.fault(number, "the first row has an empty cell where this one has a value; fill it in"));
        }
        Ok(Some(Row { line: number, table: self }))
    }

    /// Takes the titles above rows of `width` entries, unless one has about as many numbers.
    pub(crate) fn skip_titles(&mut self, width: usize, entries: impl Fn(&str) -> usize) -> Result<()> {
        for above in (0..std::mem::take(&mut self.titles)).rev() {
            let Some(Line { number, text, .. }) = self.take_line()? else { break };
            let words = text.rsplit(|it| is_padding(it) || "=:[]({".contains(it)).filter(|word| !word.is_empty());
            let numbers = words.take_while(|word| width == 1 || is_number(word)).filter(|word| is_number(word));
            if numbers.map(&entries).sum::<usize>() >= width.max(2) - 1 && !(self.has_labels && above == 0) {
                let message =
                    "may be a title or a row; start a title with `#`, and leave the first cell above labels empty";
                return Err(self.fault(number, format!("{} {message}", quote(text.trim()))));
            }
        }
        Ok(())
    }
}
