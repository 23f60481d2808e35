//! The JCF format.
//!
//! It holds the numbers of rows and of columns, the modulus 2 and a bound on the ones, and then each one's column,
//! counted from 1. A negative column opens the next row.

use super::declared_matrix;
use super::numbers::Numbers;
use crate::Result;
use crate::bits::{HostBitMatrix, Semiring};

pub(super) fn read(mut numbers: Numbers, semiring: Semiring) -> Result<HostBitMatrix> {
    let (rows, columns) = (numbers.count("the number of rows")?, numbers.count("the number of columns")?);
    let modulus = numbers.count("the modulus")?;
    if modulus != 2 {
        return Err(numbers.fault(format!("the modulus is {modulus}, but a bit matrix needs 2")));
    }
    let most_ones = numbers.count("the bound on the entries")?;
    let mut matrix = declared_matrix(numbers.origin(), rows, columns)?;
    let (mut row, mut ones) = (0, 0);
    while let Some(signed) = numbers.signed()? {
        let column = signed.unsigned_abs();
        (row, ones) = (row + u64::from(signed < 0), ones + 1);
        if !(1..=columns).contains(&column) {
            return Err(numbers.fault(format!("column {column} is not from 1 to {columns}")));
        } else if row == 0 {
            return Err(numbers.fault("the first column must be negative, to open the first row"));
        } else if row > rows {
            return Err(numbers.fault(format!("this opens row {row}, but {rows} are declared")));
        } else if ones > most_ones {
            return Err(numbers.fault(format!("there are more entries than the {most_ones} declared")));
        }
        semiring.add_one(&mut matrix, row as usize - 1, column as usize - 1)?;
    }
    // Trailing rows of zeros cannot be opened, so missing rows show a loss only when entries are missing too.
    if row < rows && ones < most_ones {
        let message = format!("the file is cut short: it holds {row} of {rows} rows and {ones} of {most_ones} entries");
        return Err(numbers.origin().fault(None, message));
    }
    Ok(matrix)
}
