//! Finding what may be blocks in a window, and reading each far enough to know where its groups start and where it ends.

use std::collections::HashMap;

use super::LARGEST_BLOCK;
use super::cursor::{Cursor, DONE, SYMBOLS};
use super::header::Header;
use crate::compress::huffman;
use crate::compress::kernels::{
    ALPHABET, BOOK_WORDS, LEAP, MOST_GROUPS, PIECE, READ_TABLES, SEARCH, SERIAL_STEPS, TABLES, WALK,
};
use crate::gpu::Tunable;
use crate::primitives::{Scan, Sum};
use crate::{AdapterKind, Array, Recorder, Result, View, ViewMut};

/// 1 makes any adapter leap over codes, and 2 walk. Otherwise only a software adapter walks, which is far quicker there.
static GAIT: Tunable = Tunable::new("BZIP2_GAIT", 0, 0);

/// The words of lengths and books for each candidate.
const TABLE_WORDS: usize = TABLES * (ALPHABET + BOOK_WORDS);

/// More than can start in one piece, so a survey always gets as far as the block that it was asked for.
const FEWEST_CANDIDATES: usize = 128;

/// The positions or words that a window may spend on what each block needs whatever its size.
fn allowance(window: &[u8]) -> usize {
    (4 * window.len()).max(1 << 18)
}

/// A candidate that reads as a block.
pub(super) struct Block {
    pub(super) header: Header,
    pub(super) cursor: usize,
    /// Without the last, which ends the block.
    pub(super) symbols: usize,
    /// The bit that follows.
    pub(super) end: usize,
}

pub(super) enum Verdict {
    Whole(Block),
    Faulty(&'static str),
    /// It goes on past the window.
    Unfinished,
}

/// A window in which the magic number of a block has been counted.
pub(super) struct Search<'a> {
    window: &'a [u8],
    input: View<'a, u32>,
    /// The finds before each piece.
    offsets: Array<u32>,
    /// The memory that a survey may take.
    most_words: usize,
}

/// Some consecutive candidates, after reading.
pub(super) struct Survey<'a> {
    pub(super) input: View<'a, u32>,
    pub(super) cursors: Array<Cursor>,
    pub(super) groups: Array<u32>,
    pub(super) books: Array<u32>,
    pub(super) allowance: usize,
    /// By the bit where the candidate starts.
    verdicts: HashMap<usize, Verdict>,
}

impl<'a> Search<'a> {
    pub(super) fn new(rec: &mut Recorder<'_>, window: &'a [u8], input: View<'a, u32>, capacity: usize) -> Result<Self> {
        let offsets = rec.gpu().zeros(window.len().div_ceil(PIECE) + 1)?;
        let mut search = Self { window, input, offsets, most_words: allowance(window).min(capacity / 2) };
        search.launch(rec, 0, None)?;
        Scan::exclusive(Sum).record_in_place(rec, &mut search.offsets)?;
        Ok(search)
    }

    fn launch(&mut self, rec: &mut Recorder<'_>, first_piece: usize, found: Option<ViewMut<'_, u32>>) -> Result<()> {
        let pieces = self.offsets.len() - first_piece;
        let launch = rec.launch(SEARCH.plain()).param("first_piece", first_piece as u32).read("input", self.input);
        launch.write("offsets", &mut self.offsets).write_some("found", found).steps(PIECE / 2).invocations(pieces)
    }

    /// Reads the block at `first_bit`, and as many of the candidates after it as there is room for.
    pub(super) fn survey(&mut self, rec: &mut Recorder<'_>, first_bit: usize) -> Result<Survey<'a>> {
        let mut found = rec.scratch((self.most_words / TABLE_WORDS).max(FEWEST_CANDIDATES))?;
        rec.fill(&mut found, u32::MAX)?;
        self.launch(rec, first_bit / 8 / PIECE, Some(found.view_mut()))?;
        let window_end = 8 * self.window.len();
        let found = rec.wait_for(found.view())?.into_iter().map(|bit| bit as usize);

        let (mut verdicts, mut headers, mut cursors, mut groups) = (HashMap::new(), Vec::new(), Vec::new(), 0);
        let later = found.filter(|bit| (first_bit + 1..window_end).contains(bit));
        for bit in std::iter::once(first_bit).chain(later) {
            if groups + cursors.len() * TABLE_WORDS > self.most_words {
                break;
            }
            let Some(header) = Header::read(self.window, bit) else {
                verdicts.insert(bit, Verdict::Unfinished);
                continue;
            };
            if let Some(cause) = header.fault() {
                verdicts.insert(bit, Verdict::Faulty(cause));
                continue;
            }
            cursors.push(Cursor::new(&header, window_end.min(bit + 8 * LARGEST_BLOCK), groups));
            groups += MOST_GROUPS.min(header.selectors as usize);
            headers.push((bit, header));
        }

        let gpu = rec.gpu();
        let (groups, books) = (gpu.zeros(groups)?, gpu.zeros(cursors.len() * TABLES * BOOK_WORDS)?);
        let (cursors, allowance) = (gpu.upload(&cursors)?, allowance(self.window));
        let mut survey = Survey { input: self.input, cursors, groups, books, allowance, verdicts };
        for (index, (cursor, (bit, header))) in survey.read(rec)?.into_iter().zip(headers).enumerate() {
            let verdict = match cursor.fault() {
                _ if cursor.bit > cursor.end && cursor.end as usize == window_end => Verdict::Unfinished,
                _ if cursor.bit > cursor.end => Verdict::Faulty("it is over 4 MiB long"),
                Some(cause) => Verdict::Faulty(cause),
                None if cursor.count == 0 => Verdict::Faulty("it is empty"),
                None => {
                    let (symbols, end) = (cursor.count as usize, cursor.bit as usize);
                    Verdict::Whole(Block { header, cursor: index, symbols, end })
                }
            };
            survey.verdicts.insert(bit, verdict);
        }
        Ok(survey)
    }
}

impl Survey<'_> {
    /// `None` if the survey doesn't reach this bit.
    pub(super) fn verdict(&self, bit: usize) -> Option<&Verdict> {
        self.verdicts.get(&bit)
    }

    /// Runs the cursors to their ends.
    fn read(&mut self, rec: &mut Recorder<'_>) -> Result<Vec<Cursor>> {
        let (count, input) = (self.cursors.len(), self.input);
        let mut lengths = rec.gpu().zeros::<u32>(count * TABLES * ALPHABET)?;
        run_until(rec, &mut self.cursors, SYMBOLS, |rec, cursors| {
            let launch = rec.launch(READ_TABLES.plain()).read("input", input).write("cursors", cursors);
            launch
                .write("groups", &mut self.groups)
                .write("lengths", &mut lengths)
                .steps(SERIAL_STEPS)
                .workgroups(count)
        })?;
        huffman::books(rec, lengths.view(), ALPHABET, self.books.view_mut())?;
        let walks = match rec.gpu().tuned(&GAIT) {
            0 => rec.gpu().adapter().kind == AdapterKind::Software,
            forced => forced == 2,
        };
        run_until(rec, &mut self.cursors, DONE, |rec, cursors| {
            let launch = rec
                .launch(if walks { WALK.plain() } else { LEAP.plain() })
                .read("input", input)
                .read("books", &self.books);
            launch.write("cursors", cursors).write("groups", &mut self.groups).steps(SERIAL_STEPS).workgroups(count)
        })
    }
}

/// Repeats a launch, more often between each look, until every cursor has reached `phase`.
fn run_until(
    rec: &mut Recorder<'_>,
    cursors: &mut Array<Cursor>,
    phase: u32,
    mut launch: impl FnMut(&mut Recorder<'_>, &mut Array<Cursor>) -> Result<()>,
) -> Result<Vec<Cursor>> {
    let mut launches = 2;
    loop {
        (0..launches).try_for_each(|_| launch(rec, cursors))?;
        let reached = rec.wait_for(cursors.view())?;
        if reached.iter().all(|cursor| cursor.phase >= phase) {
            return Ok(reached);
        }
        launches = (2 * launches).min(16);
    }
}
