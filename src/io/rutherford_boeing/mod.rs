//! Rutherford-Boeing files, and the Harwell-Boeing files that they grew from, which may store right-hand sides.
//!
//! After the header come blocks of numbers, each in a Fortran format and starting on a new line: the columns' pointers,
//! the entries' rows and their values. Right-hand sides follow as one block of values, or as three blocks like these.
//!
//! | In the file | Result |
//! |---|---|
//! | A format | `I`, `F`, `E`, `ES`, `EN`, `D`, `G`, `P` and `X` are read, with repeats and groups. |
//! | `1.5D+03`, `1.5D 03`, `1.5+003` | 1500 |
//! | `150` under `F5.2` | 1.5, since the format implies the point. On a line that doesn't fill its columns, it is an error. |
//! | `1.5` under `1P,E9.2` | 0.15. A scale factor changes only a number with no exponent. |
//! | Numbers that touch | They are cut at the format's columns, or at the narrower ones of `scipy.io.hb_write`. |
//! | Numbers with blanks between them | They need not be in their columns, but each line must hold as many as the format says. |
//! | Text in columns 73 to 80, after the numbers | A card's label, which is ignored |

mod block;
mod fortran;
mod header;

use num_complex::Complex64;

use block::{Block, next_line};
use fortran::Format;
pub(super) use header::find_header;
use header::{Header, RightHandSides};

use super::text::Lines;
use super::variables::{self, Container, Outline, Sink, Source, Variable, Variables};
use super::{Field, Symmetry, reserve};
use crate::Result;

struct RutherfordBoeing {
    source: Source,
    counts_line: u64,
}

/// `counts_line` is what [`find_header`] gave.
pub(super) fn open(source: Source, counts_line: u64) -> Result<Variables> {
    let (origin, file) = (source.origin.clone(), RutherfordBoeing { source, counts_line });
    let (header, _) = file.start()?;
    let Header { rows, columns, field, .. } = header;
    let (is_complex, is_integer) = (field == Field::Complex, field == Field::Integer);
    let matrix = Outline { rows, columns, is_sparse: true, is_complex, is_integer, room: 0 };
    let mut list = vec![Variable { name: "A".into(), outline: Some(matrix) }];
    if let Some(RightHandSides { count, entries, .. }) = header.right_hand_sides {
        variables::check_count(&origin, count + 2)?;
        let one = Outline { columns: 1, is_sparse: entries.is_some(), is_integer: false, ..matrix };
        list.push(Variable { name: "b".into(), outline: Some(Outline { columns: count, ..one }) });
        if count > 1 {
            list.extend((1..=count).map(|number| Variable { name: format!("b{number}"), outline: Some(one) }));
        }
    }
    Ok(Variables::new(&origin, list, file))
}

impl RutherfordBoeing {
    /// The header, and the lines after it.
    fn start(&self) -> Result<(Header, Lines)> {
        let mut lines = Lines::new(self.source.origin.clone(), self.source.stream());
        while lines.number() < self.counts_line && lines.peek()?.is_some() {
            lines.advance();
        }
        Ok((Header::read(&mut lines)?, lines))
    }
}

impl Container for RutherfordBoeing {
    fn visit(&self, index: usize, sink: Sink<'_>) -> Result<()> {
        let (header, mut lines) = self.start()?;
        // The list is `A`, `b` with all the right-hand sides, and then each of them.
        match (index, &header.right_hand_sides) {
            (1.., Some(stored)) => {
                visit_matrix(&header, &mut lines, &mut |_, _, _| Ok(()))?;
                let mut keep = |row, column, value| match index {
                    1 => sink(row, column, value),
                    _ if column + 2 == index as u64 => sink(row, 0, value),
                    _ => Ok(()),
                };
                visit_right_hand_sides(&header, stored, &mut lines, &mut keep)?;
            }
            _ => visit_matrix(&header, &mut lines, sink)?,
        }
        // Reading to the end is also what checks a packed file's checksum.
        while next_line(&mut lines)?.is_some() {
            if !header.declares_more {
                return Err(lines.fault("more follows the matrix than the header declares"));
            }
            lines.advance();
        }
        Ok(())
    }
}

/// Goes through the whole matrix, with the entries that its symmetry implies.
fn visit_matrix(header: &Header, lines: &mut Lines, sink: Sink<'_>) -> Result<()> {
    let (origin, symmetry) = (lines.origin().clone(), header.symmetry);
    let mut is_lower = None;
    visit_columns(header, lines, header.columns, header.entries, header.values.as_ref(), &mut |row, column, value| {
        let fault = |cause| {
            let (row, column, symmetry) = (row + 1, column + 1, symmetry.name());
            Err(origin.fault(None, format!("entry ({row}, {column}) is listed, but a {symmetry} file {cause}")))
        };
        sink(row, column, value)?;
        match symmetry {
            Symmetry::General => Ok(()),
            Symmetry::SkewSymmetric if row == column && value != Complex64::ZERO => fault("has zeros on its diagonal"),
            _ if row == column => Ok(()),
            _ if *is_lower.get_or_insert(row > column) != (row > column) => {
                fault("holds one triangle; if it holds the whole matrix, make the second letter of its type U")
            }
            _ => sink(column, row, symmetry.mirror(value)),
        }
    })
}

/// Goes through the right-hand sides as the columns of a matrix.
fn visit_right_hand_sides(header: &Header, stored: &RightHandSides, lines: &mut Lines, sink: Sink<'_>) -> Result<()> {
    if let Some(entries) = stored.entries {
        return visit_columns(header, lines, stored.count, entries, Some(&stored.format), sink);
    }
    let count = header.rows * stored.count;
    let mut values = Block::values(lines, &stored.format, count, header.field);
    (0..count).try_for_each(|at| sink(at % header.rows, at / header.rows, values.value()?))
}

/// Goes through the three blocks of compressed columns. A pattern has no format for values.
fn visit_columns(
    header: &Header,
    lines: &mut Lines,
    columns: u64,
    entries: u64,
    values: Option<&Format>,
    sink: Sink<'_>,
) -> Result<()> {
    let (mut offsets, mut rows) = (Vec::<u32>::new(), Vec::<u32>::new());
    let mut block = Block::indices(lines, &header.pointers, columns + 1, "column pointers");
    for column in 0..=columns {
        let least = if column == columns { entries } else { offsets.last().map_or(0, |&last| last.into()) };
        let most = if column == 0 { 0 } else { entries };
        let offset = block.index(least..most + 1, || format!("the pointers must rise from 1 to {}", entries + 1))?;
        reserve(&mut offsets, 1)?;
        offsets.push(offset);
    }
    let mut block = Block::indices(lines, &header.indices, entries, "row indices");
    for _ in 0..entries {
        let row = block.index(0..header.rows, || format!("the rows are 1 to {}", header.rows))?;
        reserve(&mut rows, 1)?;
        rows.push(row);
    }
    let mut values = values.map(|format| Block::values(lines, format, entries, header.field));
    for (ends, column) in offsets.windows(2).zip(0..) {
        for &row in &rows[ends[0] as usize..ends[1] as usize] {
            sink(row.into(), column, values.as_mut().map_or(Ok(Complex64::ONE), Block::value)?)?;
        }
    }
    Ok(())
}
