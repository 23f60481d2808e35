//! The sizes of the entries in each row or column, in any format.

use std::ops::Range;

use super::layout::Bind;
use super::matrix::Places;
use super::pattern::Pattern;
use super::product::Values;
use super::sections::Section;
use super::{Csr, Matrix};
use crate::gpu::{Kernel, Work};
use crate::operator::{Gathering, Stored};
use crate::{Recorder, Result, Scalar, View};

pub(super) static SIZES: Kernel = Kernel::new("sparse/edit/sizes")
    .choices(&[("layout", &["csr", "coo", "mcsr", "bcsr", "dia", "ell", "sell", "dense"])]);

/// The entries in CSR that share a search for their row.
const RUN: usize = 8;

/// Records gathering from the slots of some rows.
fn gather<T: Scalar>(
    rec: &mut Recorder<'_>,
    (layout, rows, values): (&dyn Bind, &Range<usize>, View<'_, T>),
    Gathering { by_column, across, totals, counts }: &mut Gathering<'_>,
) -> Result<()> {
    let (lines, others) = if *by_column { (&(0..totals.len()), Some(rows)) } else { (rows, None) };
    let across = across.map(|sizes| others.map_or(Ok(sizes), |rows| sizes.rows(rows, 1))).transpose()?;
    let run = if layout.name() == "csr" { RUN } else { 1 };
    layout
        .bind(rec.launch(SIZES.plain().with("layout", layout.name())))
        .param("element_words", size_of::<T>() as u32 / 4)
        .param("part_words", size_of::<T::Real>() as u32 / 4)
        .param("run", run as u32)
        .flag("by_column", *by_column)
        .read("values", values.cast::<u32>())
        .read_some("across", across)
        .write("totals", totals.rows_mut(lines, 1)?)
        .write_some("counts", counts.as_mut().map(|counts| counts.rows_mut(lines, 1)).transpose()?)
        .work(Work::JUMP * values.len() * 2)
        .invocations(values.len().div_ceil(run))
}

fn gather_csr<T: Scalar>(
    rec: &mut Recorder<'_>,
    pattern: &Pattern,
    values: View<'_, T>,
    gathering: &mut Gathering<'_>,
) -> Result<()> {
    if !pattern.is_split(size_of::<T>()) {
        return gather(rec, (pattern, &(0..pattern.rows()), values), gathering);
    }
    pattern.sections()?.iter().try_for_each(|Section { rows, entries, pattern }| {
        gather(rec, (pattern.as_ref(), rows, values.rows(entries, 1)?), gathering)
    })
}

impl<T: Scalar> Stored for Csr<T> {
    fn whole_shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    fn gather_sizes(&self, rec: &mut Recorder<'_>, mut gathering: Gathering<'_>) -> Result<()> {
        gather_csr(rec, &self.pattern, self.values(), &mut gathering)
    }
}

impl<T: Scalar> Stored for Matrix<T> {
    fn whole_shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    fn gather_sizes(&self, rec: &mut Recorder<'_>, mut gathering: Gathering<'_>) -> Result<()> {
        self.summands.iter().try_for_each(|summand| {
            let widened;
            let values = match summand.slots.values() {
                Values::Full(values) => values,
                _ => {
                    widened = summand.slots.widened(rec)?;
                    widened.view()
                }
            };
            match &summand.places {
                Places::Csr(pattern, _) => gather_csr(rec, pattern, values, &mut gathering),
                Places::Other(layout) => gather(rec, (layout.as_ref(), &summand.rows, values), &mut gathering),
            }
        })
    }
}
