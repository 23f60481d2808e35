//! MacKay's alist format.
//!
//! It holds the numbers of columns and of rows, the largest weight of each, every weight, and then the rows of each
//! column's ones and the columns of each row's, counted from 1. Lists may be padded with zeros.

use std::io::{self, Write};

use super::declared_matrix;
use super::numbers::Numbers;
use crate::Result;
use crate::bits::{HostBitMatrix, Semiring};
use crate::io::reserve;
use crate::io::table::LONGEST_LINE;
use crate::io::text::push_integer;

/// Columns or rows.
#[derive(Clone, Copy)]
struct Side {
    name: &'static str,
    count: u64,
}

fn read_weights(numbers: &mut Numbers, side: Side, largest: u64) -> Result<Vec<u64>> {
    let mut weights = Vec::new();
    for index in 1..=side.count {
        let weight = numbers.count(format_args!("the weight of {} {index}", side.name))?;
        if weight > largest {
            let name = side.name;
            return Err(
                numbers.fault(format!("{name} {index} has weight {weight}, but the largest is given as {largest}"))
            );
        }
        reserve(&mut weights, 1)?;
        weights.push(weight);
    }
    Ok(weights)
}

/// Each one as its index on this side and on the other, counted from 1.
fn read_lists(numbers: &mut Numbers, weights: &[u64], side: Side, other: Side) -> Result<Vec<(u64, u64)>> {
    let mut ones = Vec::new();
    for (&weight, index) in weights.iter().zip(1..) {
        let mut taken = 0;
        while taken < weight {
            match numbers.count(format_args!("the end of the list of {} {index}", side.name))? {
                0 => continue,
                listed if listed <= other.count => {
                    reserve(&mut ones, 1)?;
                    ones.push((index, listed));
                }
                listed => {
                    let (name, Side { name: others, count }) = (side.name, other);
                    return Err(numbers.fault(format!("{name} {index} lists {others} {listed}, but there are {count}")));
                }
            }
            taken += 1;
        }
    }
    Ok(ones)
}

pub(super) fn read(mut numbers: Numbers, semiring: Semiring) -> Result<HostBitMatrix> {
    let columns = Side { name: "column", count: numbers.count("the number of columns")? };
    let rows = Side { name: "row", count: numbers.count("the number of rows")? };
    let largest = [numbers.count("the largest weight of a column")?, numbers.count("the largest weight of a row")?];
    let column_weights = read_weights(&mut numbers, columns, largest[0])?;
    let row_weights = read_weights(&mut numbers, rows, largest[1])?;
    let mut by_columns = read_lists(&mut numbers, &column_weights, columns, rows)?;
    let mut by_rows = read_lists(&mut numbers, &row_weights, rows, columns)?;
    while let Some(extra) = numbers.signed()? {
        if extra != 0 {
            return Err(numbers.fault(format!("{extra} is extra: the lists are longer than their weights")));
        }
    }

    for (column, row) in &mut by_columns {
        std::mem::swap(column, row);
    }
    by_columns.sort_unstable();
    by_rows.sort_unstable();
    let agreed = by_rows.iter().zip(&by_columns).take_while(|(one, other)| one == other).count();
    if let Some((row, column)) = [by_rows.get(agreed), by_columns.get(agreed)].into_iter().flatten().min() {
        let message = format!("the lists of row {row} and of column {column} disagree about the entry that they share");
        return Err(numbers.origin().fault(None, message));
    }
    let mut matrix = declared_matrix(numbers.origin(), rows.count, columns.count)?;
    for (row, column) in by_rows {
        semiring.add_one(&mut matrix, row as usize - 1, column as usize - 1)?;
    }
    Ok(matrix)
}

fn write_line(out: &mut dyn Write, numbers: impl Iterator<Item = usize>) -> io::Result<()> {
    let mut line = Vec::new();
    for number in numbers {
        push_integer(&mut line, number);
        line.push(b' ');
    }
    line.pop();
    if line.len() > LONGEST_LINE {
        return Err(io::Error::other("a line of this alist would be too long to read back; use .mtx"));
    }
    line.push(b'\n');
    out.write_all(&line)
}

/// Pads the lists, since most readers need that.
pub(super) fn write(out: &mut dyn Write, matrix: &HostBitMatrix) -> io::Result<()> {
    let mut sides = [Vec::new(), Vec::new()];
    for (lists, count) in sides.iter_mut().zip([matrix.columns(), matrix.rows()]) {
        lists.try_reserve_exact(count)?;
        lists.resize(count, Vec::new());
    }
    for (row, column) in matrix.ones() {
        sides[0][column].push(row as u32 + 1);
        sides[1][row].push(column as u32 + 1);
    }
    let largest = sides.each_ref().map(|lists| lists.iter().map(Vec::len).max().unwrap_or(0));
    write_line(out, sides.iter().map(Vec::len))?;
    write_line(out, largest.into_iter())?;
    sides.iter().try_for_each(|lists| write_line(out, lists.iter().map(Vec::len)))?;
    for (lists, largest) in sides.iter().zip(largest) {
        let padded =
            |list: &Vec<u32>| write_line(out, (0..largest).map(|at| list.get(at).map_or(0, |&it| it as usize)));
        lists.iter().try_for_each(padded)?;
    }
    Ok(())
}
