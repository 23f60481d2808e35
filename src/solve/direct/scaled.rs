//! The factors of a matrix whose rows and columns have been scaled, in its own precision or in single.

use super::DirectProgress;
use super::factors::{Factors, Perturbation, PivotCounts};
use super::kernels::{LOCATE, MEASURE, REORDER, RESCALE, SCALE_ENTRIES};
use super::layout::Layout;
use super::symmetry::{Symmetry, SymmetryCheck};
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

/// Whether a vector has an element for each equation, as b and a residual do, or for each unknown, as x does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Equations,
    Unknowns,
}

enum EitherPrecision<T: Scalar> {
    Full(Factors<T>),
    Single(Factors<T::Single>),
}

pub(super) struct ScaledFactors<T: Scalar> {
    precision: EitherPrecision<T>,
    /// The exponents of the powers of two that scale each row, and then each column.
    pub(super) exponents: Array<i32>,
    /// If not, these are the factors of one triangle and its mirror image.
    pub(super) has_assumed_symmetry: bool,
}

impl<T: Scalar> ScaledFactors<T> {
    pub(super) fn new(
        (matrix, symmetry): (&Csr<T>, Symmetry),
        layout: &Layout,
        in_single: bool,
        perturbation: Perturbation,
        watcher: &Watcher<DirectProgress>,
    ) -> Result<Self> {
        let (gpu, rec) = (matrix.gpu(), &mut matrix.gpu().record());
        let rows = rec.entry_rows(matrix.offsets(), matrix.entries())?;
        let (mut exponents, mut values) = (gpu.upload(&layout.analysis.0.exponents)?, rec.unwritten(matrix.entries())?);
        let mut largest = rec.filled(0u32, exponents.len())?;
        for is_last in (0..=SCALING_SWEEPS).map(|sweep| sweep == SCALING_SWEEPS) {
            for section in Sections::new(rows.len())
                .of(&rows, 1)
                .of(matrix.column_indices(), 1)
                .of(matrix.values(), 1)
                .of(&values, 1)
            {
                rec.launch(SCALE_ENTRIES.of::<T>())
                    .read("rows", rows.slice(section.clone())?)
                    .read("columns", matrix.column_indices().slice(section.clone())?)
                    .read("values", matrix.values().slice(section.clone())?)
                    .read("exponents", &exponents)
                    .write_some("largest", (!is_last).then(|| largest.view_mut()))
                    .write_some("scaled", is_last.then(|| values.view_mut().within(section.clone())))
                    .invocations(section.len())?;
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
        let check = SymmetryCheck::start(rec, (matrix, symmetry), layout.analysis.factoring(), &exponents)?;
        let precision = if in_single {
            let mut rounded = rec.unwritten(values.len())?;
            rec.change_precision(values.view(), rounded.view_mut())?;
            rec.flush()?;
            drop(values);
            EitherPrecision::Single(Factors::new(layout, (rounded, locations), perturbation, watcher)?)
        } else {
            EitherPrecision::Full(Factors::new(layout, (values, locations), perturbation, watcher)?)
        };
        Ok(Self { precision, exponents, has_assumed_symmetry: check.has_passed()? })
    }

    pub(super) fn is_single(&self) -> bool {
        matches!(self.precision, EitherPrecision::Single(_))
    }

    pub(super) fn counts(&self) -> PivotCounts {
        match &self.precision {
            EitherPrecision::Full(factors) => factors.counts,
            EitherPrecision::Single(factors) => factors.counts,
        }
    }

    /// Waits for the pivots of the scaled matrix.
    pub(super) fn pivots(&self) -> Result<Vec<num_complex::Complex64>> {
        Ok(match &self.precision {
            EitherPrecision::Full(factors) => {
                factors.pivots.to_vec()?.into_iter().step_by(2).map(T::to_complex).collect()
            }
            EitherPrecision::Single(factors) => {
                factors.pivots.to_vec()?.into_iter().step_by(2).map(Scalar::to_complex).collect()
            }
        })
    }

    /// From a list for the rows and then for the columns, the half that goes with a system's equations or its unknowns.
    fn half<U: crate::Element>(list: &Array<U>, form: Form, space: Space) -> View<'_, U> {
        let are_rows = if form == Form::Plain { space == Space::Equations } else { space == Space::Unknowns };
        list.view().within(if are_rows { 0..list.len() / 2 } else { list.len() / 2..list.len() })
    }

    /// Records the largest size in each of some vectors, as `shaders/lib/log_size.wgsl` has it, in the units of the factors.
    pub(super) fn measure(
        &self,
        rec: &mut Recorder<'_>,
        form: Form,
        space: Space,
        vectors: View<'_, T>,
        largest: ViewMut<'_, u32>,
    ) -> Result<()> {
        rec.launch(MEASURE.of::<T>())
            .param("power", if space == Space::Unknowns { -1 } else { 1 })
            .read("exponents", Self::half(&self.exponents, form, space))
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
        self.measure(rec, form, Space::Equations, b, largest.view_mut())?;
        // A Hermitian matrix is its own adjoint, and the transpose of any other is swept with its sides exchanged.
        let conjugates =
            form == if layout.analysis.factoring().conjugates() { Form::Transposed } else { Form::Adjoint };
        let reorder = |rec: &mut Recorder<'_>, is_back: bool, source: View<'_, T>, destination: ViewMut<'_, T>| {
            let space = if is_back { Space::Unknowns } else { Space::Equations };
            rec.launch(REORDER.of::<T>())
                .flag("is_back", is_back)
                .flag("conjugates", conjugates)
                .read("places", Self::half(&layout.places, form, space))
                .read("exponents", Self::half(&self.exponents, form, space))
                .read("largest", &largest)
                .read("source", source)
                .write("destination", destination)
                .invocations(source.len())
        };
        reorder(rec, false, b, vectors.view_mut())?;
        match &self.precision {
            EitherPrecision::Full(factors) => factors.sweep(rec, layout, &mut vectors, form != Form::Plain)?,
            EitherPrecision::Single(factors) => {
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
    for section in Sections::new(rows.len()).of(&rows, 1).of(matrix.column_indices(), 1).of(&locations, 1) {
        layout
            .describe(rec.launch(LOCATE.plain()))
            .param("first_entry", section.start as u32)
            .read("rows", rows.slice(section.clone())?)
            .read("columns", matrix.column_indices().slice(section.clone())?)
            .read("places", &layout.places)
            .read("front_of", &layout.front_of)
            .read("borders", &layout.borders)
            .write("locations", locations.slice_mut(section.clone())?)
            .write("stray", &mut stray)
            .steps(16)
            .invocations(section.len())?;
    }
    let Some(entry) = rec.wait_for(stray.view())?[0].checked_sub(1) else { return Ok(locations) };
    let [row, column] = [rows.view(), matrix.column_indices()].map(|list| list.element(entry as usize).to_vec());
    Err(Error::invalid(format!(
        "entry ({}, {}), counting from 0, is not in the pattern that was analysed; analyse this matrix, or one that stores a zero there",
        row?[0], column?[0]
    )))
}
