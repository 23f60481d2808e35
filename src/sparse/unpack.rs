//! From any format back to compressed rows.

use super::layout::{LOAD, Layout};
use super::matrix::{Places, Summand};
use super::{Assembly, Csr, Matrix, Value};
use crate::gpu::block_on;
use crate::{Array, Element, Recorder, Result, View, WgslType, dense};

impl<T: Value> Matrix<T> {
    /// The matrix in compressed rows, with full values. It waits to learn the size.
    ///
    /// BCSR, DIA and dense cannot tell stored zeros from padding, so those are dropped.
    pub fn to_csr(&self) -> Result<Csr<T>> {
        let mut rec = self.gpu().record();
        let (mut rows, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for Summand { rows: own_rows, places, slots, .. } in &self.summands {
            let full = slots.widened(&mut rec)?;
            let layout = match places {
                Places::Csr(pattern, _) => {
                    return rec.submit().map(|()| Csr { pattern: pattern.clone(), values: full });
                }
                Places::Other(layout) => layout.as_ref(),
            };
            let Occupied { slots, rows: mut summand_rows, columns: summand_columns } =
                occupied(&mut rec, layout, T::WGSL, full.view().cast())?;
            values.push(rec.gathered(full.view(), slots.view())?);
            if own_rows.start > 0 {
                let first = rec.filled(own_rows.start as u32, summand_rows.len())?;
                dense::axpy(&mut rec, 1, &first, &mut summand_rows)?;
            }
            rows.push(summand_rows);
            columns.push(summand_columns);
        }
        let (rows, columns, values) = (joined(&mut rec, rows)?, joined(&mut rec, columns)?, joined(&mut rec, values)?);
        block_on(Assembly::sort(&mut rec, (self.rows(), self.columns()), rows.view(), columns.view()))?.matrix(&values)
    }

    /// For each summand of the format, its arrays of indices and its values.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    #[expect(clippy::type_complexity)]
    pub fn raw_parts(&self) -> Result<Vec<(Vec<Vec<i32>>, Vec<T>)>> {
        let read = |Summand { places, slots, .. }: &Summand<T>| {
            let mut rec = self.gpu().record();
            let full = slots.widened(&mut rec)?;
            let indices = places.indices().into_iter().map(|indices| indices.cast().to_vec()).collect::<Result<_>>()?;
            Ok((indices, rec.wait_for(full.view())?))
        };
        self.summands.iter().map(read).collect()
    }
}

/// The slots that hold entries, and their rows and columns.
struct Occupied {
    slots: Array<u32>,
    rows: Array<u32>,
    columns: Array<u32>,
}

fn occupied(rec: &mut Recorder<'_>, layout: &dyn Layout, element: WgslType, values: View<'_, u32>) -> Result<Occupied> {
    let len = layout.slots();
    let (mut rows, mut columns, mut flags) = (rec.gpu().zeros(len)?, rec.gpu().zeros(len)?, rec.scratch(len)?);
    layout
        .bind(rec.launch(LOAD.plain().with("layout", layout.name())))
        .param("element_words", element.bytes as u32 / 4)
        .param("part_words", element.real_part().bytes as u32 / 4)
        .read_some("values", layout.pads_with_zeros().then_some(values))
        .write("slot_rows", &mut rows)
        .write("slot_columns", &mut columns)
        .write("flags", &mut flags)
        .invocations(len)?;
    let slots = block_on(rec.flagged(flags.view(), 0))?;
    let (rows, columns) = (rec.gathered(rows.view(), slots.view())?, rec.gathered(columns.view(), slots.view())?);
    Ok(Occupied { slots, rows, columns })
}

fn joined<T: Element>(rec: &mut Recorder<'_>, pieces: Vec<Array<T>>) -> Result<Array<T>> {
    let pieces = match <[_; 1]>::try_from(pieces) {
        Ok([only]) => return Ok(only),
        Err(pieces) => pieces,
    };
    let (mut whole, mut start) = (rec.gpu().zeros(pieces.iter().map(Array::len).sum())?, 0);
    for piece in &pieces {
        rec.copy(piece, whole.slice_mut(start..start + piece.len())?)?;
        start += piece.len();
    }
    Ok(whole)
}
