//! Copying a block of bits onto another, or combining the two.

use super::block::{Source, Target};
use super::sections::sections;
use crate::gpu::Kernel;
use crate::{Recorder, Result};

pub(super) static PLACE: Kernel = Kernel::new("bits/place");

/// Numbered as in the shader.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Copy,
    And,
    Or,
    Xor,
}

/// How a source meets the destination. It may count as zero on either side of a diagonal.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    operation: Operation,
    /// The column less the row, along the diagonal.
    diagonal: isize,
    keeps_below: bool,
    keeps_above: bool,
}

impl Placement {
    pub(super) fn new(operation: Operation) -> Self {
        Self { operation, diagonal: 0, keeps_below: true, keeps_above: true }
    }

    pub(super) fn on_diagonal(self) -> Self {
        Self { keeps_below: false, keeps_above: false, ..self }
    }

    /// Keeps a diagonal and what is above it.
    pub(super) fn upper(self, diagonal: isize) -> Self {
        Self { diagonal, keeps_below: false, ..self }
    }

    /// Keeps a diagonal and what is below it.
    pub(super) fn lower(self, diagonal: isize) -> Self {
        Self { diagonal, keeps_above: false, ..self }
    }

    pub(super) fn block(self, rec: &mut Recorder<'_>, source: Source<'_>, destination: Target<'_>) -> Result<()> {
        debug_assert_eq!((source.area.rows, source.area.columns), (destination.area.rows, destination.area.columns));
        self.record(rec, Some(source), 0, destination)
    }

    pub(super) fn zeros(self, rec: &mut Recorder<'_>, destination: Target<'_>) -> Result<()> {
        self.record(rec, None, 0, destination)
    }

    pub(super) fn ones(self, rec: &mut Recorder<'_>, destination: Target<'_>) -> Result<()> {
        self.record(rec, None, u32::MAX, destination)
    }

    fn record(
        self,
        rec: &mut Recorder<'_>,
        source: Option<Source<'_>>,
        constant: u32,
        mut destination: Target<'_>,
    ) -> Result<()> {
        for section in sections(&[destination.source(), source.unwrap_or(destination.source())]) {
            let shifted = Self { diagonal: self.diagonal + section.rows.start as isize, ..self };
            shifted.record_part(
                rec,
                source.map(|source| source.section(&section)),
                constant,
                destination.target().section(&section),
            )?;
        }
        Ok(())
    }

    fn record_part(
        self,
        rec: &mut Recorder<'_>,
        source: Option<Source<'_>>,
        constant: u32,
        destination: Target<'_>,
    ) -> Result<()> {
        let area = destination.area;
        let words = if area.is_empty() { 0 } else { (area.first_column % 32 + area.columns).div_ceil(32) };
        let launch = rec.launch(PLACE.plain());
        match source {
            Some(source) => launch.read_words("source", source),
            None => launch.area("source", area).unused("source"),
        }
        .size("columns", area.columns)
        .param("operation", self.operation as u32)
        .param("constant", constant)
        .param("diagonal", self.diagonal as i32)
        .flag("keeps_below", self.keeps_below)
        .flag("keeps_above", self.keeps_above)
        .write_words("destination", destination)
        .cells(area.items, area.rows, words)
    }
}
