//! The header of a Rutherford-Boeing file: a title, the blocks' counts of lines, the type and sizes, and the formats.
//! Harwell-Boeing adds a line if there are right-hand sides.

use std::io::Read;

use super::block::{is_passed, next_line};
use super::fortran::{Format, split_formats};
use crate::Result;
use crate::io::text::{Lines, as_utf8, parse_whole, quote};
use crate::io::{Field, Symmetry, Triplets};

pub(super) struct Header {
    pub(super) field: Field,
    pub(super) symmetry: Symmetry,
    pub(super) rows: u64,
    pub(super) columns: u64,
    pub(super) entries: u64,
    pub(super) pointers: Format,
    pub(super) indices: Format,
    /// A pattern has none.
    pub(super) values: Option<Format>,
    pub(super) right_hand_sides: Option<RightHandSides>,
    /// Whether anything may follow the matrix.
    pub(super) declares_more: bool,
}

pub(super) struct RightHandSides {
    pub(super) count: u64,
    /// The entries of them all, if they are sparse.
    pub(super) entries: Option<u64>,
    pub(super) format: Format,
}

/// The number of the line with the counts, if the text has a line with a type and sizes, and formats under it.
pub(in crate::io) fn find_header(start: &[u8]) -> Option<u64> {
    let mut text = Vec::new();
    as_utf8(start).read_to_end(&mut text).ok()?;
    let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
    let lines = Vec::from_iter(text.split(['\n', '\r']).map(str::trim).zip(1..).filter(|(line, _)| !is_passed(line)));
    let has_type = |line: &str| {
        line.split_once(char::is_whitespace).is_some_and(|(code, sizes)| {
            let sizes_follow = sizes.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '-');
            code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic()) && sizes_follow
        })
    };
    let has_formats = |line: &str| line.starts_with('(') && split_formats(line).len() >= 2;
    lines.windows(3).find(|three| has_type(three[1].0) && has_formats(three[2].0)).map(|three| three[0].1)
}

impl Header {
    /// Reads from the line with the counts on.
    pub(super) fn read(lines: &mut Lines) -> Result<Self> {
        // Writers miscount their lines, so the counts only tell whether a block is there.
        let counts = take_line(lines, |line| wholes(line.split_whitespace(), "count of lines"))?;
        let has_block = |place: usize| counts.get(place).is_some_and(|&count| count > 0);
        let (field, symmetry, [rows, columns, entries]) = take_line(lines, parse_type_and_sizes)?;
        let formats = take_line(lines, |line| Ok(split_formats(line)))?;
        let formats_line = lines.number() - 1;
        let origin = lines.origin().clone();
        let format = |place: usize, what: &str| {
            let text = formats.get(place).ok_or_else(|| format!("the format of the {what} is missing"));
            text.and_then(|text| Format::parse(text)).map_err(|cause| origin.fault(Some(formats_line), cause))
        };
        let (pointers, indices) = (format(0, "pointers")?, format(1, "row indices")?);
        let values = (field != Field::Pattern).then(|| format(2, "values")).transpose()?;
        let declares_more = has_block(4) || (values.is_none() && has_block(3));
        let has_fifth_line = next_line(lines)?.is_some_and(|line| line.trim_start().starts_with(char::is_alphabetic));
        let stored = has_fifth_line.then(|| take_line(lines, parse_right_hand_sides)).transpose()?;
        let right_hand_sides = match stored {
            Some((count @ 1.., entries)) if has_block(4) && values.is_some() => {
                Some(RightHandSides { count, entries, format: format(3, "right-hand sides")? })
            }
            _ => None,
        };
        Ok(Self { field, symmetry, rows, columns, entries, pointers, indices, values, right_hand_sides, declares_more })
    }
}

fn take_line<P>(lines: &mut Lines, parse: impl FnOnce(&str) -> Result<P, String>) -> Result<P> {
    let line = next_line(lines)?.ok_or_else(|| lines.fault("the header is cut short"))?;
    let parsed = parse(&line).map_err(|cause| lines.fault(cause))?;
    lines.advance();
    Ok(parsed)
}

fn wholes<'a>(fields: impl Iterator<Item = &'a str>, what: &str) -> Result<Vec<u64>, String> {
    let limit = Triplets::<f64>::LARGEST as u64;
    let whole = |field| match parse_whole(field, what)? {
        number if number > limit => Err(format!("the {what} {number} is past the limit of {limit}")),
        number => Ok(number),
    };
    fields.map(whole).collect()
}

fn parse_type_and_sizes(line: &str) -> Result<(Field, Symmetry, [u64; 3]), String> {
    let mut fields = line.split_whitespace();
    let code = fields.next().unwrap_or_default().to_uppercase();
    let refuse = |cause: &str| Err(format!("the type {} {cause}", quote(&code)));
    let field = match code.chars().next() {
        Some('R') => Field::Real,
        Some('C') => Field::Complex,
        Some('I') => Field::Integer,
        Some('P') => Field::Pattern,
        Some('Q') => return refuse("keeps its values in another file; change the Q to P to read the pattern"),
        _ => return refuse("must start with R, C, I or P"),
    };
    let symmetry = match code.get(1..) {
        Some("UA" | "RA") => Symmetry::General,
        Some("SA") => Symmetry::Symmetric,
        Some("HA") => Symmetry::Hermitian,
        Some("ZA") if field == Field::Pattern => return refuse("has no values, so it cannot be skew-symmetric"),
        Some("ZA") => Symmetry::SkewSymmetric,
        _ if code.ends_with('E') => return refuse("is elemental, which is not read; save the matrix assembled"),
        _ => return refuse("must end in UA, RA, SA, HA or ZA"),
    };
    // A fourth number counts elemental values. Some assembled files have one that is not zero.
    match wholes(fields.take(3), "size")?[..] {
        [rows, columns, _] if symmetry != Symmetry::General && rows != columns => {
            Err(format!("a {} matrix must be square, not {rows} x {columns}", symmetry.name()))
        }
        [rows, columns, entries] => Ok((field, symmetry, [rows, columns, entries])),
        _ => Err("the numbers of rows, columns and entries must follow the type".into()),
    }
}

/// How many there are, and their entries if they are sparse.
fn parse_right_hand_sides(line: &str) -> Result<(u64, Option<u64>), String> {
    // Letters for a guess and a solution may follow the first, with blanks for those that are not stored.
    let (code, sizes) = line.split_at(line.find(|character: char| character.is_ascii_digit()).unwrap_or(line.len()));
    match (code.trim_start().chars().next(), &wholes(sizes.split_whitespace(), "size")?[..]) {
        (Some('F' | 'f'), &[count, ..]) => Ok((count, None)),
        (Some('M' | 'm'), &[count, entries, ..]) => Ok((count, Some(entries))),
        (_, [] | [0, ..]) => Ok((0, None)),
        _ => Err("right-hand sides need F and their number, or M and the numbers of them and their entries".into()),
    }
}
