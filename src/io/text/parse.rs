//! Parsing the records of a text file on all cores.
//!
//! The file goes by in waves of blocks. While one thread reads the next wave, the others parse this one, each block
//! into a list of its own, and then copy the lists to the end of the result. So the result's pages are first touched
//! in parallel, and the memory beside the result is two waves, whatever the size of the file.

use rayon::prelude::*;

use super::lines::Stop;
use super::{Cursor, Lines};
use crate::Result;
use crate::io::reserve;

/// How many records a file should hold.
#[derive(Clone, Copy)]
pub(in crate::io) struct Records {
    pub(in crate::io) count: u64,
    /// Room is made for this many items from each.
    pub(in crate::io) items_each: u64,
}

#[derive(Default)]
struct Wave {
    blocks: Vec<Vec<u8>>,
    /// What ended the wave early, if not the end of the file.
    stop: Option<Stop>,
}

impl Wave {
    /// Reads up to `width` blocks into the buffers of an earlier wave.
    fn read(&mut self, lines: &mut Lines, width: usize) {
        self.blocks.resize_with(width, Vec::new);
        for index in 0..width {
            self.stop = lines.next_block(&mut self.blocks[index]).err();
            if self.stop.is_some() || self.blocks[index].is_empty() {
                return self.blocks.truncate(index);
            }
        }
    }
}

/// What one block parsed to.
struct Piece<I> {
    items: Vec<I>,
    records: u64,
    /// The line breaks in the block, or before the fault.
    lines: u64,
    fault: Option<String>,
}

impl<I> Piece<I> {
    /// Parses `block` up to its end, a fault, or the start of the record after the first `most`.
    fn parse<F>(block: &[u8], mut items: Vec<I>, most: u64, record: &F) -> Self
    where
        F: Fn(&mut Cursor, &mut Vec<I>) -> Result<(), String>,
    {
        let (mut cursor, mut records, mut fault) = (Cursor::new(block), 0, None);
        items.clear();
        while cursor.next_record() && records < most {
            if let Err(message) = record(&mut cursor, &mut items) {
                fault = Some(message);
                break;
            }
            records += 1;
        }
        Self { items, records, lines: cursor.lines, fault }
    }
}

/// Calls `record` at the start of each remaining record, and returns the items that it pushes, in the file's order.
/// It must take the whole record. The error is that of the first bad line.
pub(in crate::io) fn parse_records<I, F>(lines: Lines, expected: Records, record: F) -> Result<Vec<I>>
where
    I: Copy + Send + Sync,
    F: Fn(&mut Cursor, &mut Vec<I>) -> Result<(), String> + Sync,
{
    let mut items = Vec::new();
    // The header is believed only as far as the file's size allows. If there is no room, the list grows instead.
    let likely = expected.count.min(lines.origin().bytes / 4) * expected.items_each;
    _ = items.try_reserve_exact(likely.try_into().unwrap_or(0));
    parse_in_waves(lines, expected.count, record, &mut |lists| append(&mut items, lists))?;
    items.shrink_to_fit();
    Ok(items)
}

/// Takes the items of one wave, in the file's order.
type Take<'a, I> = &'a mut (dyn FnMut(&[Vec<I>]) -> Result<()> + Send);

/// Like [`parse_records`] for a file of `most` records, but hands the items to `take` a wave at a time.
pub(in crate::io) fn parse_in_waves<I, F>(mut lines: Lines, most: u64, record: F, take: Take<'_, I>) -> Result<()>
where
    I: Copy + Send + Sync,
    F: Fn(&mut Cursor, &mut Vec<I>) -> Result<(), String> + Sync,
{
    let origin = lines.origin().clone();
    let width = (4 * rayon::current_num_threads()).clamp(32, 64);
    let (mut wave, mut next) = (Wave::default(), Wave::default());
    let mut lists: Vec<Vec<I>> = Vec::new();
    let (mut line, mut records) = (lines.number(), 0);
    wave.read(&mut lines, width);
    loop {
        let more = wave.blocks.len() == width;
        let read_next = || more.then(|| next.read(&mut lines, width));
        let parse_this = || {
            lists.resize_with(wave.blocks.len(), Vec::new);
            let work = wave.blocks.par_iter().zip(std::mem::take(&mut lists)).with_max_len(1);
            let pieces: Vec<_> = work.map(|(block, list)| Piece::parse(block, list, u64::MAX, &record)).collect();
            for (piece, block) in pieces.into_iter().zip(&wave.blocks) {
                if piece.records > most - records {
                    let extra = line + Piece::parse(block, piece.items, most - records, &record).lines;
                    return Err(origin.fault(Some(extra), format!("there are more entries than the {most} declared")));
                }
                (line, records) = (line + piece.lines, records + piece.records);
                if let Some(message) = piece.fault {
                    return Err(origin.fault(Some(line), message));
                }
                lists.push(piece.items);
            }
            take(&lists)
        };
        rayon::join(read_next, parse_this).1?;
        if !more {
            break;
        }
        std::mem::swap(&mut wave, &mut next);
    }

    if let Some(stop) = wave.stop {
        return Err(stop.at(&origin, line));
    }
    if records < most {
        let declared = if most == 1 { "1 entry".into() } else { format!("{most} entries") };
        return Err(origin.fault(None, format!("the file is cut short: {declared} declared, {records} found")));
    }
    Ok(())
}

/// Copies `lists` to the end of `items`, in parallel.
fn append<I: Copy + Send + Sync>(items: &mut Vec<I>, lists: &[Vec<I>]) -> Result<()> {
    let added = lists.iter().map(Vec::len).sum();
    reserve(items, added)?;
    let mut spare = items.spare_capacity_mut();
    let places: Vec<_> =
        lists.iter().map(|list| spare.split_off_mut(..list.len()).expect("room was reserved")).collect();
    places.into_par_iter().zip(lists).for_each(|(place, list)| _ = place.write_copy_of_slice(list));
    // SAFETY: the places are the first `added` spare elements, and each has been written.
    unsafe { items.set_len(items.len() + added) };
    Ok(())
}
