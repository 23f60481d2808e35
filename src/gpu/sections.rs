//! Cutting a job into sections: ranges of rows in which each of its arrays stays in one segment.

use std::ops::Range;

use super::shader::Kernel;
use super::{Array, Recorder, View};
use crate::error::check_length;
use crate::{Element, Result};

pub(super) static SECTION_LENGTH: Kernel = Kernel::new("gpu/section_length");

/// The sections of a job, in order. A row that itself crosses into another segment is a section of its own.
#[derive(Clone, Debug)]
pub(crate) struct Sections {
    rows: Range<usize>,
    most: usize,
    arrays: Vec<Cuts>,
}

/// Where the segments of one view end, in bytes.
#[derive(Clone, Debug)]
struct Cuts {
    start: u64,
    row: u64,
    segment: u64,
}

impl Sections {
    pub(crate) fn new(rows: usize) -> Self {
        Self { rows: 0..rows, most: usize::MAX, arrays: Vec::new() }
    }

    /// Adds a view that has `row_len` elements for each row.
    pub(crate) fn of<'v, T: Element>(mut self, view: impl Into<View<'v, T>>, row_len: usize) -> Self {
        let span = view.into().span();
        if span.segments().count() > 1 && row_len > 0 {
            let row = row_len as u64 * size_of::<T>() as u64;
            self.arrays.push(Cuts { start: span.bytes.start, row, segment: span.storage.segment_bytes });
        }
        self
    }

    /// Adds a view, if there is one.
    pub(crate) fn of_some<T: Element>(self, view: Option<View<'_, T>>, row_len: usize) -> Self {
        match view {
            Some(view) => self.of(view, row_len),
            None => self,
        }
    }

    /// Keeps each section to `rows` rows, or to one.
    pub(crate) fn at_most(self, rows: usize) -> Self {
        Self { most: self.most.min(rows), ..self }
    }

    /// Whether there is more than one section.
    pub(crate) fn are_several(&self) -> bool {
        self.next_len() < self.rows.len()
    }

    fn next_len(&self) -> usize {
        let room = |cuts: &Cuts| {
            let byte = cuts.start + self.rows.start as u64 * cuts.row;
            ((cuts.segment - byte % cuts.segment) / cuts.row) as usize
        };
        self.arrays.iter().map(room).fold(self.most, usize::min).max(1).min(self.rows.len())
    }
}

impl Iterator for Sections {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let section = self.rows.start..self.rows.start + self.next_len();
        self.rows.start = section.end;
        (!section.is_empty()).then_some(section)
    }
}

impl Recorder<'_> {
    /// Records the part of a job's `length`, if it has one on the device, that is left at the start of `section`.
    pub(crate) fn section_length(
        &mut self,
        length: Option<View<'_, u32>>,
        section: &Range<usize>,
    ) -> Result<Option<Array<u32>>> {
        let Some(length) = length else { return Ok(None) };
        check_length("a count on the device", length.len(), 1)?;
        let (mut rest, start) = (self.scratch(1)?, u32::try_from(section.start).unwrap_or(u32::MAX));
        let launch = self.launch(SECTION_LENGTH.plain()).param("start", start);
        launch.read("length", length).write("rest", &mut rest).workgroups(1)?;
        Ok(Some(rest))
    }
}
