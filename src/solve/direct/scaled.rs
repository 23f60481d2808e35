//! The factors of a matrix whose rows and columns have been scaled, in its own precision or in single.

use super::DirectProgress;
use super::factors::{Factors, Perturbation, PivotCounts};
use super::kernels::{LOCATE, MEASURE, REORDER, RESCALE, SCALE_ENTRIES};
use super::layout::Layout;
use crate::gpu::Sections;
use crate::progress::Watcher;
use crate::sparse::Csr;
use crate::{Array, Error, Recorder, Result, Scalar, View, ViewMut};

/// The analysis has scales for its own values. These sweeps adapt them to new ones.
const SCALING_SWEEPS: usize = 3;

/// Which matrix a system has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Plain,
    Transposed,
    Adjoint,
}

enum Precision<T: Scalar> {
    Full(Factors<T>),
    Single(Factors<T::Single>),
}

pub(super) struct ScaledFactors<T: Scalar> {
    precision: Precision<T>,
    /// Of the powers of two that scale each row, and then each column.
    pub(super) exponents: Array<i32>,
}

impl<T: Scalar> ScaledFactors<T> {
    pub(super) fn new(
        (matrix, layout): (&Csr<T>, &Layout),
        in_single: bool,
        perturbation: Perturbation,
        watcher: &Watcher<DirectProgress>,
    ) -> Result<Self> {
        let (gpu, rec) = (matrix.gpu(), &mut matrix.gpu().record());
        let rows = rec.entry_rows(matrix.offsets(), matrix.entries())?;
        let (mut exponents, mut values) = (gpu.upload(&layout.analysis.0.exponents)?, rec.unwritten(matrix.entries())?);
        let mut largest = rec.filled(0u32, exponents.len())?;
        for is_last in (0..=SCALING_SWEEPS).map(|sweep| sweep == SCALING_SWEEPS) {
            for part in Sections::new(rows.len())
                .of(&rows, 1)
                .of(matrix.column_indices(), 1)
                .of(matrix.values(), 1)
                .of(&values, 1)
            {
                rec.launch(SCALE_ENTRIES.of::<T>())
                    .read("rows", rows.slice(part.clone())?)
                    .read("columns", matrix.column_indices().slice(part.clone())?)
                    .read("values", matrix.values().slice(part.clone())?)
                    .read("exponents", &exponents)
                    .write_some("largest", (!is_last).then(|| largest.view_mut()))
                    .write_some("scaled", is_last.then(|| values.view_mut().within(part.clone())))
                    .invocations(part.len())?;
            }
            if !is_last {
                let lines = largest.len();
                rec.launch(RESCALE.plain())
                    .write("largest", &mut largest)
                    .write("exponents", &mut exponents)
                    .invocations(lines)?;
            }
        }
        let locations = locate(rec, matrix, layout, rows)?;
        let precision = if in_single {
            let mut rounded = rec.unwritten(values.len())?;
            rec.change_precision(values.view(), rounded.view_mut())?;
            rec.flush()?;
            drop(values);
            Precision::Single(Factors::new(layout, (rounded, locations), perturbation, watcher)?)
        } else {
            Precision::Full(Factors::new(layout, (values, locations), perturbation, watcher)?)
        };
        Ok(Self { precision, exponents })
    }

    pub(super) fn is_single(&self) -> bool {
        matches!(self.precision, Precision::Single(_))
    }

    pub(super) fn counts(&self) -> PivotCounts {
        match &self.precision {
            Precision::Full(factors) => factors.counts,
            Precision::Single(factors) => factors.counts,
        }
    }

    /// Waits for the pivots of the scaled matrix.
    pub(super) fn pivots(&self) -> Result<Vec<num_complex::Complex64>> {
        Ok(match &self.precision {
            Precision::Full(factors) => factors.pivots.to_vec()?.into_iter().step_by(2).map(T::to_complex).collect(),
            Precision::Single(factors) => {
                factors.pivots.to_vec()?.into_iter().step_by(2).map(Scalar::to_complex).collect()
            }
        })
    }

    /// The half of a list for rows and then columns that goes with the equations of a system, and that of its unknowns.
    fn halves<U: crate::Element>(list: &Array<U>, form: Form) -> [View<'_, U>; 2] {
        let [rows, columns] = [0..list.len() / 2, list.len() / 2..list.len()].map(|half| list.view().within(half));
        if form == Form::Plain { [rows, columns] } else { [columns, rows] }
    }

    /// Records the largest size in each of some vectors, as `shaders/lib/log_size.wgsl` has it, in the units of the factors.
    pub(super) fn measure(
        &self,
        rec: &mut Recorder<'_>,
        form: Form,
        (vectors, are_unknowns): (View<'_, T>, bool),
        largest: ViewMut<'_, u32>,
    ) -> Result<()> {
        rec.launch(MEASURE.of::<T>())
            .param("power", if are_unknowns { -1 } else { 1 })
            .read("exponents", Self::halves(&self.exponents, form)[usize::from(are_unknowns)])
            .read("vectors", vectors)
            .write("largest", largest)
            .invocations(vectors.len())
    }

    /// Records solving for each of the vectors in `b`, with no refinement.
    pub(super) fn solve(
        &self,
        rec: &mut Recorder<'_>,
        layout: &Layout,
        form: Form,
        (b, x): (View<'_, T>, ViewMut<'_, T>),
    ) -> Result<()> {
        if b.is_empty() {
            return Ok(());
        }
        let (mut largest, mut vectors) = (rec.scratch(b.len() / layout.analysis.rows())?, rec.scratch::<T>(b.len())?);
        rec.fill(&mut largest, 0)?;
        self.measure(rec, form, (b, false), largest.view_mut())?;
        // A Hermitian matrix is its own adjoint, and the transpose of any other is swept with its sides exchanged.
        let conjugates =
            form == if layout.analysis.factoring().conjugates() { Form::Transposed } else { Form::Adjoint };
        let reorder = |rec: &mut Recorder<'_>, is_back: bool, source: View<'_, T>, destination: ViewMut<'_, T>| {
            rec.launch(REORDER.of::<T>())
                .flag("is_back", is_back)
                .flag("conjugates", conjugates)
                .read("places", Self::halves(&layout.places, form)[usize::from(is_back)])
                .read("exponents", Self::halves(&self.exponents, form)[usize::from(is_back)])
                .read("largest", &largest)
                .read("source", source)
                .write("destination", destination)
                .invocations(source.len())
        };
        reorder(rec, false, b, vectors.view_mut())?;
        match &self.precision {
            Precision::Full(factors) => factors.sweep(rec, layout, &mut vectors, form != Form::Plain)?,
            Precision::Single(factors) => {
                let mut rounded = rec.scratch(vectors.len())?;
                rec.change_precision(vectors.view(), rounded.view_mut())?;
                factors.sweep(rec, layout, &mut rounded, form != Form::Plain)?;
                rec.change_precision(rounded.view(), vectors.view_mut())?;
            }
        }
        reorder(rec, true, vectors.view(), x)
    }
}

/// Waits for the place of each entry in the fronts, and fails if one has none.
fn locate<T: Scalar>(
    rec: &mut Recorder<'_>,
    matrix: &Csr<T>,
    layout: &Layout,
    rows: Array<u32>,
) -> Result<Array<[u32; 2]>> {
    let (mut locations, mut stray) = (rec.unwritten(matrix.entries())?, rec.filled(0u32, 1)?);
    for part in Sections::new(rows.len()).of(&rows, 1).of(matrix.column_indices(), 1).of(&locations, 1) {
        layout
            .describe(rec.launch(LOCATE.plain()))
            .param("first_entry", part.start as u32)
            .read("rows", rows.slice(part.clone())?)
            .read("columns", matrix.column_indices().slice(part.clone())?)
            .read("places", &layout.places)
            .read("front_of", &layout.front_of)
            .read("borders", &layout.borders)
            .write("locations", locations.slice_mut(part.clone())?)
            .write("stray", &mut stray)
            .steps(16)
            .invocations(part.len())?;
    }
    let Some(entry) = rec.wait_for(stray.view())?[0].checked_sub(1) else { return Ok(locations) };
    let [row, column] = [rows.view(), matrix.column_indices()].map(|list| list.element(entry as usize).to_vec());
    Err(Error::invalid(format!(
        "entry ({}, {}), counting from 0, is not in the pattern that was analysed; analyse this matrix, or one that stores a zero there",
        row?[0], column?[0]
    )))
}
