//! Adjoints and products of matrices that are spread over ranks.
//!
//! All arithmetic on blocks stays on the device. Only the entries of borders pass through the host, on their way.

use std::collections::BTreeMap;

use bytemuck::{bytes_of, pod_read_unaligned};

use super::halo::{distinct, place_in};
use super::{Contents, Matrix, split};
use crate::io::{Entry, Triplets};
use crate::sparse::Csr;
use crate::{Result, Scalar};

fn pack<T: Scalar>(bytes: &mut Vec<u8>, Entry { row, column, value }: Entry<T>) {
    bytes.extend_from_slice(bytes_of(&[row, column]));
    bytes.extend_from_slice(bytes_of(&value));
}

fn unpack<T: Scalar>(bytes: &[u8]) -> impl Iterator<Item = Entry<T>> {
    bytes.chunks_exact(8 + size_of::<T>()).map(|bytes| {
        let [row, column] = pod_read_unaligned(&bytes[..8]);
        Entry { row, column, value: pod_read_unaligned(&bytes[8..]) }
    })
}

/// A matrix on the device times one with these entries, whose columns are few among many.
fn times_entries<T: Scalar>(a: &Csr<T>, entries: &[Entry<T>]) -> Result<Vec<Entry<T>>> {
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let columns = distinct(entries.iter().map(|entry| entry.column));
    let compact = entries.iter().map(|entry| (entry.row as usize, place_in(&columns, entry.column), entry.value));
    let b = Csr::new(a.gpu(), &Triplets::from_entries(a.columns(), columns.len(), compact)?)?;
    let mut product = a.multiply(&b)?.to_triplets()?.entries;
    product.iter_mut().for_each(|entry| entry.column = columns[entry.column as usize]);
    Ok(product)
}

impl<T: Scalar> Matrix<T> {
    /// The conjugate transpose, whose rows are spread as this one's columns are. It is collective.
    pub fn adjoint(&self) -> Result<Self> {
        let Contents { cluster, rows, columns, block, border, .. } = &*self.contents;
        cluster.together(|| {
            let mut messages = BTreeMap::<_, Vec<u8>>::new();
            for &Entry { row, column, value } in border {
                let (owner, value) = (columns.owner(column), value.to_complex());
                let (row, column) = (column - columns.of(owner).start as u32, row + rows.own().start as u32);
                pack(
                    messages.entry(owner).or_default(),
                    Entry { row, column, value: T::from_parts(value.re, -value.im) },
                );
            }
            let received = cluster.deliver(&Vec::from_iter(messages))?;
            let border = received.iter().flat_map(|(_, bytes)| unpack(bytes)).collect();
            Self::assemble(cluster, (columns.clone(), rows.clone()), block.adjoint()?, border)
        })
    }

    /// This matrix times `b`, whose rows are spread as this one's columns are. It is collective.
    pub(in crate::cluster) fn multiply(&self, b: &Self) -> Result<Self> {
        let (Contents { cluster, rows, block, .. }, own) = (&*self.contents, b.own_columns());
        let from_ghosts = self.border_times(b.block(), own.start, &b.contents.border)?;
        let (returning, mut border) = split(&from_ghosts, block.rows(), own)?;
        border.extend(times_entries(block, &b.contents.border)?);
        let mut product = block.multiply(b.block())?;
        if returning.entries() > 0 {
            product = product.add(T::ONE, T::ONE, &Csr::new(block.gpu(), &returning)?)?;
        }
        Self::assemble(cluster, (rows.clone(), b.contents.columns.clone()), product, border)
    }

    /// This matrix's border times the ghosts' rows of another, of which this rank has the given block and border.
    /// The entries are by own row and by column of the whole. It is collective.
    pub(in crate::cluster) fn border_times(
        &self,
        block: &Csr<T>,
        first_column: usize,
        border: &[Entry<T>],
    ) -> Result<Vec<Entry<T>>> {
        let Contents { cluster, halo, .. } = &*self.contents;
        let mut rec = block.gpu().record();
        let taken = block.take_rows(&mut rec, halo.wanted_places.view())?;
        rec.submit()?;
        let taken = taken.to_triplets()?.entries;
        let message = |places: &std::ops::Range<usize>| {
            let mut bytes = Vec::new();
            for (place, row) in places.clone().zip(0..) {
                let shifted = |entry: &Entry<T>| Entry { column: entry.column + first_column as u32, ..*entry };
                let outside = row_of(border, halo.wanted[place]).iter().copied();
                let entries = row_of(&taken, place as u32).iter().map(shifted).chain(outside);
                entries.for_each(|entry| pack(&mut bytes, Entry { row, ..entry }));
            }
            bytes
        };
        let messages: Vec<_> = halo.targets.iter().map(|(rank, places)| (*rank, message(places))).collect();
        let messages = messages.iter().map(|(rank, bytes)| (*rank, bytes.as_slice()));
        let received = cluster.exchange(messages, halo.sources.iter().map(|(rank, _)| *rank))?;
        let ghost_rows = received.iter().zip(&halo.sources).flat_map(|(bytes, (_, ghosts))| {
            unpack(bytes).map(|entry| Entry { row: entry.row + ghosts.start as u32, ..entry })
        });
        let mut product = times_entries(&halo.matrix, &ghost_rows.collect::<Vec<_>>())?;
        product.iter_mut().for_each(|entry| entry.row = halo.rows[entry.row as usize]);
        Ok(product)
    }

    /// Gives every rank the whole matrix. It is collective.
    pub(in crate::cluster) fn gathered(&self) -> Result<Triplets<T>> {
        let (first_row, first_column) = (self.own_rows().start as u32, self.own_columns().start as u32);
        let block = self.block().to_triplets()?.entries;
        let block = block.into_iter().map(|entry| Entry { column: entry.column + first_column, ..entry });
        let mut bytes = Vec::new();
        for entry in block.chain(self.contents.border.iter().copied()) {
            pack(&mut bytes, Entry { row: entry.row + first_row, ..entry });
        }
        let mut whole = Triplets::new(self.shape().0, self.shape().1)?;
        whole.entries = self.cluster().all_gather(&bytes)?.iter().flat_map(|bytes| unpack(bytes)).collect();
        Ok(whole)
    }
}

/// One row's entries, among entries in order.
fn row_of<T>(entries: &[Entry<T>], row: u32) -> &[Entry<T>] {
    &entries[entries.partition_point(|entry| entry.row < row)..entries.partition_point(|entry| entry.row <= row)]
}
