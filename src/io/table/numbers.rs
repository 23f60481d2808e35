//! Tables of numbers, as vectors and dense matrices.

use super::{Entries, Row, Table, comment, is_padding, read_rows};
use crate::io::exact::check_spelled;
use crate::io::text::{is_number, parse_real, quote};
use crate::io::{Pick, Triplets, check_rows, reserve};
use crate::{Result, Scalar};

/// The real and imaginary parts of `1.5-2j`, `(1.5-2j)`, `1.5 - 2i` or `2j`.
fn complex_parts(cell: &str) -> Option<(&str, String)> {
    let number = cell.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(cell);
    let parts = number.strip_suffix(['i', 'j', 'I', 'J'])?;
    let mut signs = parts.rmatch_indices(['+', '-']).map(|(at, _)| at);
    let (real, imaginary) = match signs.find(|&at| at > 0 && !parts[..at].ends_with(['e', 'E', 'd', 'D'])) {
        Some(at) => (parts[..at].trim_end(), [&parts[at..=at], parts[at + 1..].trim_start()].concat()),
        None => ("0", parts.to_owned()),
    };
    (is_number(real) && is_number(&imaginary)).then_some((real, imaginary))
}

/// Whether `line` starts with a value or the mark of a missing one, which must not pass for a title or a comment.
pub(super) fn starts_with_value(line: &str) -> bool {
    const WORDS: &str = "true false na n/a none null #n/a #div/0! #name? #num! #ref! #value!";
    let first = line.trim_start().split(is_padding).next().unwrap_or_default();
    is_number(first) || complex_parts(first).is_some() || WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(first))
}

/// Whether a complex number stands among the rows that have been read from the file so far.
pub(in crate::io) fn has_complex_number(table: &Table) -> bool {
    let rest = String::from_utf8_lossy(table.lines.ahead());
    let rest = rest.split(['\n', '\r']).filter(|line| comment(line, false).is_none());
    table.ahead.iter().skip(table.titles).map(|line| line.text.as_str()).chain(rest).any(|line| {
        let words = line.split(|it| is_padding(it) || "[]()".contains(it)).filter(|word| !word.is_empty());
        words.take_while(|&word| word != "#").skip(table.has_labels.into()).any(|word| complex_parts(word).is_some())
    })
}

/// A number that is written with nothing but digits is an integer, which must not be rounded.
fn parse_exactly<T: Scalar>(text: &str) -> Result<f64, String> {
    let value = parse_real::<T>(text)?;
    match text.contains(|it: char| it == '.' || it.is_alphabetic()) {
        true => Ok(value),
        false => check_spelled::<T>(text.as_bytes(), value).map(|()| value),
    }
}

fn parse<T: Scalar>(cell: &str) -> Result<T, String> {
    match complex_parts(cell) {
        Some(_) if !T::COMPLEX => Err(format!("{} is complex, and reading it as real would lose a part", quote(cell))),
        Some((real, imaginary)) => Ok(T::from_parts(parse_exactly::<T>(real)?, parse_exactly::<T>(&imaginary)?)),
        None => Ok(T::from_parts(parse_exactly::<T>(cell)?, 0.0)),
    }
}

/// Whether the first row is one number. `1,5` counts as one, so that a decimal comma is refused and not read as two columns.
pub(in crate::io) fn holds_vector(table: &mut Table) -> Result<bool> {
    Ok(match &table.peek_cells(table.titles)?[..] {
        [whole, rest] if table.has_commas() => {
            whole.parse::<i64>().is_ok() && rest.starts_with(|it: char| it.is_ascii_digit())
        }
        cells => cells.len() < 2,
    })
}

pub(in crate::io) fn read_vector<T: Scalar>(mut table: Table) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let take = |row: Row<'_>| {
        if let Some(second) = row.cells().nth(1) {
            let message = "is a second cell; write one number a line, with a decimal point";
            return Err(row.fault(format!("{} {message}", quote(second))));
        }
        reserve(&mut values, 1)?;
        for cell in row.cells() {
            values.push(parse(cell).map_err(|message| row.fault(message))?);
        }
        Ok(())
    };
    read_rows(&mut table, Entries::Numbers, take)?;
    Ok(values)
}

/// Zeros are left out.
pub(in crate::io) fn read_triplets<T: Scalar>(mut table: Table, pick: Pick<'_>) -> Result<Triplets<T>> {
    let (mut entries, mut rows) = (Vec::new(), 0);
    // The largest of the first two columns, for as long as they hold indices.
    let (mut top, mut largest) = (None, Some([0, 0]));
    let take = |row: Row<'_>| {
        for (column, cell) in row.cells().enumerate() {
            let value = parse::<T>(cell).map_err(|message| row.fault(message))?;
            if value != T::ZERO {
                reserve(&mut entries, 1)?;
                entries.push((rows, column, value));
            }
        }
        let whole = [0, 1, 2].map(|column| row.cells().nth(column).and_then(|cell| cell.parse::<usize>().ok()));
        largest = largest.and_then(|[i, j]| Some([whole[0]?.max(i), whole[1]?.max(j)]));
        (top, rows) = (top.or(Some(whole)), rows + 1);
        Ok(())
    };
    let columns = read_rows(&mut table, Entries::Numbers, take)?;
    let may_be_list = |[i, j]: [usize; 2]| rows > 3 || top == Some([i, j, rows - 1].map(Some));
    if rows == 0 {
        return Err(table.origin().fault(None, "no line holds a row of a matrix"));
    } else if columns == 3 && table.expected_rows != Some(rows) && largest.is_some_and(may_be_list) {
        let message = "this may be a matrix of three columns or a list of entries; write the first number with a \
                       decimal point, or give a list the header `%%MatrixMarket matrix coordinate real general` and \
                       a line of sizes";
        return Err(table.origin().fault(None, message));
    }
    let kept = pick(rows);
    check_rows(&kept, rows)?;
    let own = entries.into_iter().filter(|(row, ..)| kept.contains(row));
    Triplets::from_entries(kept.len(), columns, own.map(|(row, column, value)| (row - kept.start, column, value)))
}
