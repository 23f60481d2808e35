//! Heavy rows of any shape: their products are written out, sorted and added up.

use std::ops::Range;

use super::expansion::{Expansion, Row};
use super::share;
use crate::gpu::{Kernel, Tunable, block_on};
use crate::sparse::{Assembly, Csr, Value};
use crate::{Recorder, Result, dense};

pub(in crate::sparse) static EXPAND: Kernel = Kernel::new("sparse/multiply/expand");

/// The products in a batch of several rows. Each takes about 80 bytes while it is assembled.
static BATCH: Tunable = Tunable::new("SPGEMM_BATCH", 1 << 23, 1 << 21);

/// The share of a batch that each row takes.
pub(super) fn shares<T: Value>(b: &Csr<T>) -> impl Fn(&Row) -> u64 {
    // One word more than the products must fit too.
    let most = b.gpu().tuned(&BATCH).min(b.gpu().capabilities().binding_bytes as usize / size_of::<T>() - 1);
    move |row| share(row.products, most)
}

pub(super) fn multiply<T: Value>(
    rec: &mut Recorder<'_>,
    expansion: &Expansion<'_, T>,
    batch: &Range<usize>,
) -> Result<Csr<T>> {
    let (a, b, products) = (&expansion.a, expansion.b, expansion.products(batch));
    let (mut rows, mut a_entries, mut b_entries) =
        (rec.scratch(products)?, rec.unwritten(products)?, rec.unwritten(products)?);
    (expansion.launch(rec, &EXPAND, batch))
        .write("rows", &mut rows)
        .write("a_entries_of", &mut a_entries)
        .write("b_entries_of", &mut b_entries)
        .invocations(products)?;
    let columns = rec.gathered(b.column_indices(), b_entries.view())?;
    let assembly = block_on(Assembly::sort(rec, (batch.len(), b.columns()), rows.view(), columns.view()))?;
    drop((rows, columns));
    let (left, right) = (rec.gathered(a.values(), a_entries.view())?, rec.gathered(b.values(), b_entries.view())?);
    let mut terms = rec.unwritten(products)?;
    dense::multiply(rec, &left, &right, &mut terms)?;
    rec.flush()?;
    assembly.matrix(&terms)
}
