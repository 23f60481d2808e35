//! Some rows of an archive's matrix. Each array goes by once, and only what belongs to those rows is kept.

use super::{Npz, check_place, visit_integers};
use crate::io::{Pick, Triplets, check_rows, reserve};
use crate::{Result, Scalar};

/// An entry whose value has yet to be read.
struct Found {
    /// Its index in the array of values.
    at: usize,
    row: i64,
    column: i64,
}

impl Npz {
    pub(in crate::io) fn rows<T: Scalar>(mut self, pick: Pick<'_>) -> Result<Triplets<T>> {
        let (format, whole) = self.outline::<T>()?;
        let rows = pick(whole.rows());
        check_rows(&rows, whole.rows())?;
        let count = self.archive.read("data", |array, _| Ok(array.len()))?;
        // An entry in no row at all is kept too, so that it is refused.
        let (mut found, height) = (Vec::<Found>::new(), whole.rows() as i64);
        let mut offer = |at: usize, row: i64, column: i64| {
            if rows.contains(&(row as usize)) || !(0..height).contains(&row) {
                reserve(&mut found, 1)?;
                found.push(Found { at, row, column });
            }
            Ok(())
        };
        match format.as_str() {
            "csr" => self.visit_lines(whole.rows(), count, &mut offer)?,
            "csc" => self.visit_lines(whole.columns(), count, &mut |at, column, row| offer(at, row, column))?,
            "coo" if self.archive.has("row") => {
                self.visit_each("row", count, &mut |at, row| offer(at, row, 0))?;
                let mut waiting = found.iter_mut().peekable();
                self.visit_each("col", count, &mut |at, column| {
                    if let Some(entry) = waiting.next_if(|entry| entry.at == at) {
                        entry.column = column;
                    }
                    Ok(())
                })?;
            }
            _ => return Err(self.fault(format!("this {format:?} file can only be read whole; save the matrix as csr"))),
        }
        for entry in &found {
            check_place(&self.archive.origin, &whole, (entry.row, entry.column))?;
        }
        let mut matrix = Triplets::new(rows.len(), whole.columns())?;
        reserve(&mut matrix.entries, found.len())?;
        let (mut waiting, mut places) = (found.into_iter().peekable(), 0..);
        self.archive.read("data", |array, origin| {
            array.visit_scalars(origin, |value| {
                let at = places.next();
                match waiting.next_if(|entry| Some(entry.at) == at) {
                    Some(Found { row, column, .. }) => matrix.push(row as usize - rows.start, column as usize, value),
                    None => Ok(()),
                }
            })
        })?;
        Ok(matrix)
    }

    /// Calls `take` with the place and the value of each of an array's `count` integers.
    fn visit_each(&mut self, name: &str, count: usize, take: &mut dyn FnMut(usize, i64) -> Result<()>) -> Result<()> {
        self.check_len(name, count)?;
        let mut seen = 0;
        self.archive.read(name, |array, origin| {
            visit_integers(array, origin, &mut |value| take(seen, value).map(|()| seen += 1))
        })
    }

    /// Calls `take` with the place, the line and the index of each entry of compressed rows or columns.
    fn visit_lines(
        &mut self,
        lines: usize,
        count: usize,
        take: &mut dyn FnMut(usize, i64, i64) -> Result<()>,
    ) -> Result<()> {
        let offsets = self.integers("indptr", lines.saturating_add(1))?;
        self.check_offsets(&offsets, count)?;
        let mut line = 0;
        self.visit_each("indices", count, &mut |at, index| {
            line += offsets[line + 1..].iter().take_while(|&&end| end as usize <= at).count();
            if line < lines { take(at, line as i64, index) } else { Ok(()) }
        })
    }
}
