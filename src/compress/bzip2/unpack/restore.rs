//! From blocks whose groups have been found to their text.
//!
//! A block's size is known only one stage ahead. So the blocks are batched by their symbols, each such batch again by its
//! bytes, and each of those leaves in windows of output.

use std::ops::Range;

use super::chain::Link;
use super::output::Output;
use super::randomised;
use super::runs::{Stretch, Tokens};
use super::survey::Survey;
use crate::compress::blocks::{Blocks, padded};
use crate::compress::bzip2::budget::Arrays;
use crate::compress::bzip2::job::Sink;
use crate::compress::kernels::{GRANULE, GROUP, READ_SYMBOLS};
use crate::compress::{bwt, mtf};
use crate::{Error, Recorder, Result};

pub(super) struct Restorer {
    capacity: usize,
    /// Ranks, digits, bytes, and the lists of move-to-front. Once that has run, the offsets of the runs replace the
    /// ranks.
    symbols: Arrays<4>,
    text: Arrays<1>,
    /// The spares of the inverse transform. After it, the first two hold the states and the offsets of the counted
    /// runs.
    inverting: Arrays<5>,
    pub(super) output: Output,
}

/// Splits blocks of these lengths into runs that fit in `capacity` positions. Each block is padded to whole granules,
/// so tiny ones would fill those with next to no data. At most `most_padding` of a run is therefore padding.
fn batches(lens: &[usize], capacity: usize, most_padding: usize) -> Vec<Range<usize>> {
    let (mut batches, mut filled, mut data) = (Vec::<Range<usize>>::new(), 0, 0);
    for (index, &len) in lens.iter().enumerate() {
        (filled, data) = (filled + padded(len), data + len);
        match batches.last_mut() {
            Some(batch) if filled <= capacity.min(data + most_padding) => batch.end += 1,
            _ => {
                batches.push(index..index + 1);
                (filled, data) = (padded(len), len);
            }
        }
    }
    batches
}

fn fault_of(link: &Link<'_>, len: usize) -> Option<Error> {
    if len > link.limit {
        Some(link.place.fault(format_args!("it holds more than the {} bytes that its level allows", link.limit)))
    } else {
        (link.block.header.origin as usize >= len).then(|| link.place.fault("its origin is past its end"))
    }
}

impl Restorer {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            capacity,
            symbols: Arrays::new(capacity, [1; 4]),
            text: Arrays::new(capacity, [1]),
            inverting: Arrays::new(capacity, [4; 5]),
            output: Output::new(2 * capacity),
        }
    }

    /// Restores the blocks up to the first that is damaged.
    pub(super) fn restore(
        &mut self,
        rec: &mut Recorder<'_>,
        survey: &Survey<'_>,
        links: &[Link<'_>],
        sink: Sink<'_>,
    ) -> Result<()> {
        let symbols: Vec<_> = links.iter().map(|link| link.block.symbols).collect();
        let mut batches = batches(&symbols, self.capacity, survey.allowance).into_iter();
        batches.try_for_each(|batch| self.restore_batch(rec, survey, &links[batch], sink))
    }

    fn restore_batch(
        &mut self,
        rec: &mut Recorder<'_>,
        survey: &Survey<'_>,
        links: &[Link<'_>],
        sink: Sink<'_>,
    ) -> Result<()> {
        let gpu = rec.gpu().clone();
        let blocks = Blocks::new(&gpu, 0, links.iter().map(|link| (link.block.symbols, link.block.cursor as u32)))?;
        let [ranks, digits, bytes, slots] = self.symbols.fit(rec, blocks.extent())?;
        let launch = blocks.bind(rec.launch(READ_SYMBOLS.plain())).read("input", survey.input);
        let launch =
            launch.read("books", &survey.books).read("cursors", &survey.cursors).read("groups", &survey.groups);
        let pairs = blocks.extent() / GRANULE * GRANULE.div_ceil(2 * GROUP);
        launch.write("ranks", &mut *ranks).write("digits", &mut *digits).steps(8 * GROUP).invocations(pairs)?;
        let used = gpu.upload(&Vec::from_iter(links.iter().flat_map(|link| link.block.header.used)))?;
        let direction = mtf::Direction::Back(Some(used.view()));
        mtf::of_blocks(rec, &blocks, direction, ranks.view(), bytes.view_mut(), slots.view_mut())?;

        let (tokens, offsets) = (Tokens::with_digits(&blocks, bytes.view(), digits.view()), ranks);
        let lens = tokens.measure(rec, offsets)?.wait()?;
        let fault =
            links.iter().zip(&lens).enumerate().find_map(|(index, (link, &len))| Some((index, fault_of(link, len)?)));
        let sound = fault.as_ref().map_or(links.len(), |&(index, _)| index);

        for batch in batches(&lens[..sound], self.capacity, survey.allowance) {
            let columns =
                Blocks::new(&gpu, 0, batch.clone().map(|index| (lens[index], links[index].block.header.origin)))?;
            let ([text], spares) = (self.text.fit(rec, columns.extent())?, self.inverting.fit(rec, columns.extent())?);
            let whole = |(block, output): (usize, &Range<usize>)| Stretch { block, skipped: 0, output: output.clone() };
            let stretches: Vec<_> = batch.clone().zip(&columns.ranges).map(whole).collect();
            tokens.expand(rec, offsets.view(), &stretches, text.view_mut())?;
            bwt::invert_blocks(rec, &columns, text.view_mut(), spares)?;
            let links = &links[batch];
            for (_, block) in links.iter().zip(&columns.ranges).filter(|(link, _)| link.block.header.is_randomised) {
                randomised::undo(rec, block, text.view_mut())?;
            }
            let [states, offsets, ..] = spares;
            let tokens = Tokens::with_counts(rec, &columns, text.view(), states)?;
            self.output.write(rec, tokens, offsets, links, sink)?;
        }
        match fault {
            Some((_, error)) => Err(error),
            None => Ok(()),
        }
    }
}
