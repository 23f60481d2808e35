//! Colourings and independent sets of a matrix's graph.

use std::ops::Range;

use super::indices::NOWHERE;
use super::pattern::Pattern;
use super::{Csr, Value};
use crate::gpu::{Kernel, block_on};
use crate::primitives::{Max, reduce};
use crate::{Array, Recorder, Result, View};

pub(super) static CONSULT: Kernel = Kernel::new("sparse/graph/consult");
pub(super) static DECIDE: Kernel = Kernel::new("sparse/graph/decide");

/// The rounds in one submission.
const ROUNDS: usize = 8;

/// Colours for the rows of a square matrix, such that no entry off the diagonal joins two rows of one colour.
#[derive(Debug)]
pub struct Colouring {
    colours: Array<u32>,
    order: Array<u32>,
    /// Where each colour starts in the order, and then its length.
    starts: Vec<u32>,
}

/// Waits for the number of colours. They count from 0, with no gaps.
pub(super) fn count_colours(rec: &mut Recorder<'_>, colours: &Array<u32>) -> Result<usize> {
    let mut last = rec.scratch(1)?;
    reduce(rec, colours, &mut last, Max)?;
    Ok((rec.wait_for(last.view())?[0] as usize + 1).min(colours.len()))
}

impl Colouring {
    /// Groups indices by their colours, which count from 0 with no gaps, and waits for that.
    pub(crate) fn of(rec: &mut Recorder<'_>, colours: Array<u32>) -> Result<Self> {
        let count = count_colours(rec, &colours)?;
        Self::of_count(rec, colours, count)
    }

    /// Like [`of`](Self::of), where the number of colours is known.
    pub(crate) fn of_count(rec: &mut Recorder<'_>, colours: Array<u32>, count: usize) -> Result<Self> {
        let order = rec.order_of(colours.view(), count)?;
        let sorted = rec.gathered(colours.view(), order.view())?;
        let starts = rec.offsets_of(sorted.view(), count)?;
        Ok(Self { starts: rec.wait_for(starts.view())?, colours, order })
    }

    pub(crate) fn into_order(self) -> Array<u32> {
        self.order
    }

    /// The number of colours. Each has at least one row.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The colour of each row, from 0.
    pub fn colours(&self) -> View<'_, u32> {
        self.colours.view()
    }

    /// The rows, colour by colour and ascending within each. [`Csr::permute`] takes it.
    pub fn order(&self) -> View<'_, u32> {
        self.order.view()
    }

    /// Each colour's range of the [`order`](Self::order).
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + DoubleEndedIterator + '_ {
        self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }
}

impl<T: Value> Csr<T> {
    /// Colours the graph in which rows i and j are neighbours if (i, j) or (j, i) is stored, and waits for that.
    ///
    /// It is the greedy colouring in a fixed scrambled order, so a row's colour is at most its number of neighbours.
    /// Each round reads every entry. A mesh takes tens of rounds, and a clique of k rows takes k.
    ///
    /// ```
    /// use lanework::sparse::{Csr, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::new(&gpu, &Stencil::Poisson2d.triplets::<f32>(8)?)?;
    /// let colouring = a.colouring()?;
    /// assert!(colouring.count() <= 5);
    /// assert_eq!(a.permute(colouring.order())?.entries(), a.entries());
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn colouring(&self) -> Result<Colouring> {
        self.pattern.colouring()
    }

    /// Waits for a maximal independent set of the same graph, in ascending order: no two of these rows are neighbours,
    /// and every other row has a neighbour among them. They are the rows of the colouring's first colour.
    pub fn independent_set(&self) -> Result<Array<u32>> {
        self.pattern.independent_set()
    }
}

impl Pattern {
    fn colouring(&self) -> Result<Colouring> {
        let rec = &mut self.gpu().record();
        let colours = self.colours(rec, false)?;
        Colouring::of(rec, colours)
    }

    fn independent_set(&self) -> Result<Array<u32>> {
        let mut rec = self.gpu().record();
        let (colours, mut is_first) = (self.colours(&mut rec, true)?, rec.filled(1, self.rows())?);
        crate::dense::axpy(&mut rec, 1u32.wrapping_neg(), &colours, &mut is_first)?;
        let set = block_on(rec.flagged(is_first.view(), 0))?;
        rec.submit()?;
        Ok(set)
    }

    /// In every round the earliest uncoloured vertex takes a colour or moves its window on, so the rounds end.
    fn colours(&self, rec: &mut Recorder<'_>, first_colour_only: bool) -> Result<Array<u32>> {
        self.check_square(if first_colour_only { "an independent set" } else { "a colouring" })?;
        let (rows, mut colours) = (self.entry_rows(rec)?, rec.filled(NOWHERE, self.rows())?);
        let (mut notes, mut unfinished) = (self.gpu().zeros::<u32>(3 * self.rows())?, self.gpu().zeros::<u32>(ROUNDS)?);
        loop {
            rec.fill(&mut unfinished, 0)?;
            for round in 0..ROUNDS {
                let launch = rec.launch(CONSULT.plain()).read("rows", &rows).read("columns", &self.columns);
                launch.write("colours", &mut colours).write("notes", &mut notes).invocations(self.entries())?;
                let launch = rec.launch(DECIDE.plain()).flag("first_colour_only", first_colour_only);
                let launch = launch.write("colours", &mut colours).write("notes", &mut notes);
                launch.write("unfinished", unfinished.slice_mut(round..=round)?).invocations(self.rows())?;
            }
            if rec.wait_for(unfinished.view())?.contains(&0) {
                return Ok(colours);
            }
        }
    }
}
