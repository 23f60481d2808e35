//! Schoolbook bit matrices, with a `bool` for each entry.

use lanework::Gpu;
use lanework::bits::{BitMatrix, HostBitMatrix, Semiring};

use crate::support::{Random, gpu};

#[derive(Clone, Debug, PartialEq)]
pub struct Plain {
    pub columns: usize,
    pub rows: Vec<Vec<bool>>,
}

/// Rows are added a word at a time, which keeps an unoptimised build quick.
fn add_row(semiring: Semiring, sum: &mut [u64], row: &[u64]) {
    let mut index = 0;
    while index < sum.len() {
        sum[index] = if semiring == Semiring::Gf2 { sum[index] ^ row[index] } else { sum[index] | row[index] };
        index += 1;
    }
}

fn pack(row: &[bool]) -> Vec<u64> {
    row.chunks(64).map(|entries| entries.iter().rev().fold(0, |word, &entry| word << 1 | u64::from(entry))).collect()
}

fn bit(row: &[u64], column: usize) -> bool {
    row[column / 64] >> (column % 64) & 1 == 1
}

impl Plain {
    pub fn new(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> bool) -> Self {
        Self { columns, rows: (0..rows).map(|row| (0..columns).map(|column| entry(row, column)).collect()).collect() }
    }

    pub fn parse(rows: &[&str]) -> Self {
        Self::new(rows.len(), rows[0].len(), |row, column| rows[row].as_bytes()[column] == b'1')
    }

    pub fn identity(size: usize) -> Self {
        Self::new(size, size, |row, column| row == column)
    }

    /// One entry in `rarity` is set, on average.
    pub fn random(random: &mut Random, rows: usize, columns: usize, rarity: usize) -> Self {
        Self::new(rows, columns, |_, _| random.below(rarity) == 0)
    }

    /// A matrix of at most this rank, with some columns and rows that are zero or repeat others.
    pub fn deficient(random: &mut Random, rows: usize, columns: usize, rank: usize) -> Self {
        let (left, right) = (Self::random(random, rows, rank, 2), Self::random(random, rank, columns, 2));
        let full = left.times(Semiring::Gf2, &right);
        let mut picks = |count| -> Vec<_> {
            let pick = |index| [None, Some(random.below(index + 1)), Some(index), Some(index)][random.below(4)];
            (0..count).map(pick).collect()
        };
        let (row_picks, column_picks) = (picks(rows), picks(columns));
        Self::new(rows, columns, |i, j| row_picks[i].zip(column_picks[j]).is_some_and(|(i, j)| full.rows[i][j]))
    }

    pub fn of(matrix: &BitMatrix) -> Self {
        let host = matrix.to_host().unwrap();
        Self::new(host.rows(), host.columns(), |row, column| host.get(row, column).unwrap())
    }

    pub fn to_host(&self) -> HostBitMatrix {
        HostBitMatrix::from_fn(self.rows.len(), self.columns, |row, column| self.rows[row][column]).unwrap()
    }

    pub fn upload(&self) -> BitMatrix {
        self.upload_to(gpu())
    }

    pub fn upload_to(&self, gpu: &Gpu) -> BitMatrix {
        BitMatrix::new(gpu, &self.to_host()).unwrap()
    }

    pub fn map(&self, mut entry: impl FnMut(usize, usize, bool) -> bool) -> Self {
        Self::new(self.rows.len(), self.columns, |row, column| entry(row, column, self.rows[row][column]))
    }

    pub fn transpose(&self) -> Self {
        Self::new(self.columns, self.rows.len(), |row, column| self.rows[column][row])
    }

    pub fn stack(parts: &[Self]) -> Self {
        Self { columns: parts[0].columns, rows: parts.iter().flat_map(|part| part.rows.clone()).collect() }
    }

    pub fn times(&self, semiring: Semiring, other: &Self) -> Self {
        let packed: Vec<_> = other.rows.iter().map(|row| pack(row)).collect();
        let sum_for = |picks: &Vec<bool>| {
            let mut sum = vec![0; other.columns.div_ceil(64)];
            (0..picks.len())
                .filter(|&inner| picks[inner])
                .for_each(|inner| add_row(semiring, &mut sum, &packed[inner]));
            sum
        };
        let sums: Vec<_> = self.rows.iter().map(sum_for).collect();
        Self::new(sums.len(), other.columns, |row, column| bit(&sums[row], column))
    }

    /// The reduced echelon form with pivots taken in an order of columns, and the pivots.
    pub fn reduce_in(&self, order: impl IntoIterator<Item = usize>) -> (Self, Vec<u32>) {
        let (mut rows, mut pivots): (Vec<_>, _) = (self.rows.iter().map(|row| pack(row)).collect(), Vec::new());
        for column in order.into_iter().filter(|&column| column < self.columns) {
            let rank = pivots.len();
            let Some(found) = (rank..rows.len()).find(|&row| bit(&rows[row], column)) else { continue };
            rows.swap(rank, found);
            let pivot = rows[rank].clone();
            let others = rows.iter_mut().enumerate().filter(|(index, row)| *index != rank && bit(row, column));
            others.for_each(|(_, row)| add_row(Semiring::Gf2, row, &pivot));
            pivots.push(column as u32);
        }
        (Self::new(rows.len(), self.columns, |row, column| bit(&rows[row], column)), pivots)
    }

    pub fn reduce(&self) -> (Self, Vec<u32>) {
        self.reduce_in(0..self.columns)
    }

    pub fn is_zero(&self) -> bool {
        !self.rows.iter().any(|row| row.contains(&true))
    }
}
