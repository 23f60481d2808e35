//! The bzip2 cases, at level 9 from host memory to host memory.
//!
//! The crate holds no other bzip2, so each direction is checked by the other. `benches/peers/lbzip2.py` checks both
//! against lbzip2.

use std::io::Write;

use rayon::prelude::*;

use super::{Case, Job, Size, inputs};
use crate::compress::bzip2::{compress, decompress};
use crate::{Error, Gpu, Result};

/// Names a file of text to use in place of the generated one.
const TEXT_VARIABLE: &str = "LANEWORK_BENCH_TEXT";

pub(super) static CASES: &[Case] = &[
    Case::new("bzip2/compress", "1 GB of the text that LANEWORK_BENCH_TEXT names, or of generated text", |size| {
        Ok(compressing(text(size, 10_000)?))
    }),
    Case::new("bzip2/decompress", "The same, as one stream", |size| Ok(decompressing(text(size, 10_000)?, 1, 1))),
    Case::new("bzip2/streams", "Decompressing 10,000 streams of 100 kB: 500 from that text, 20 times over", |size| {
        Ok(decompressing(text(size, 20_000)?, size.count(10_000, 10), size.pick(20, 5)))
    }),
    Case::new("bzip2/zeros", "Compressing 256 MB of zeros", |size| Ok(periodic(&[0], size))),
    Case::new("bzip2/ab", "Compressing 256 MB of `ab`", |size| Ok(periodic(b"ab", size))),
    Case::new("bzip2/period-1000", "Compressing 256 MB of a random string of 1,000 bytes", |size| {
        Ok(periodic(bytemuck::cast_slice(&inputs::words(9, 250)), size))
    }),
];

fn repeated(unit: &[u8], len: usize) -> Vec<u8> {
    let mut bytes = unit.repeat(len.div_ceil(unit.len()));
    bytes.truncate(len);
    bytes
}

fn text(size: Size, quick_len: usize) -> Result<Vec<u8>> {
    let len = size.count(1_000_000_000, quick_len);
    let Some(path) = std::env::var_os(TEXT_VARIABLE).filter(|path| !path.is_empty()) else {
        if size != Size::Quick {
            _ = writeln!(std::io::stderr(), "note: bzip2 is timed on generated text; {TEXT_VARIABLE} can name a file");
        }
        return Ok(generated(len));
    };
    match std::fs::read(&path) {
        Ok(unit) if unit.is_empty() => Err(Error::invalid(format!("{TEXT_VARIABLE} names an empty file"))),
        Ok(unit) => Ok(repeated(&unit, len)),
        Err(source) => Err(Error::Io { path: path.into(), source }),
    }
}

/// Lines of random words. Both are drawn with a steep bias, so that there are short and long repeats.
fn generated(len: usize) -> Vec<u8> {
    const SHARE: usize = 1 << 20;
    let biased = |random: u64| (random >> 8) & ((2 << (random % 18)) - 1);
    let mut bytes = vec![0; len];
    bytes.par_chunks_mut(SHARE).enumerate().for_each(|(share, bytes)| {
        let lines = (share * SHARE..).map(|index| biased(inputs::random(7, index)));
        let words = lines.flat_map(|line| (0..=line % 11).map(move |place| (line, place)));
        let letters = words.flat_map(|(line, place)| {
            let spelling = inputs::random(8, biased(inputs::random(line, place as usize)) as usize).to_le_bytes();
            let word = spelling.into_iter().take(2 + usize::from(spelling[7] % 6)).map(|byte| b'a' + byte % 26);
            word.chain([if place == line % 11 { b'\n' } else { b' ' }])
        });
        bytes.iter_mut().zip(letters).for_each(|(byte, letter)| *byte = letter);
    });
    bytes
}

fn periodic(unit: &[u8], size: Size) -> Job {
    compressing(repeated(unit, size.count(256_000_000, 3000)))
}

fn compressing(plain: Vec<u8>) -> Job {
    Box::new(move |stopwatch| {
        let mut packed = Vec::new();
        let times = stopwatch.blocking(|| compress(stopwatch.gpu, &plain).map(|new| packed = new))?;
        stopwatch.gpu.trim();
        Ok((times, decompress(stopwatch.gpu, &packed, u64::MAX).is_ok_and(|restored| restored == plain)))
    })
}

/// Cuts the text into `streams` parts and packs one in every `copies`. The input is all of those, `copies` times over.
fn decompressing(text: Vec<u8>, streams: usize, copies: usize) -> Job {
    Box::new(move |stopwatch| {
        let gpu: &Gpu = stopwatch.gpu;
        let parts: Vec<_> = text.chunks(text.len() / streams).step_by(copies).collect();
        let packed = parts.iter().map(|part| compress(gpu, part)).collect::<Result<Vec<_>>>()?.concat().repeat(copies);
        gpu.trim();
        let mut restored = Vec::new();
        let times = stopwatch.blocking(|| decompress(gpu, &packed, u64::MAX).map(|new| restored = new))?;
        let is_same = restored.chunks(parts[0].len()).eq(parts.iter().copied().cycle().take(streams));
        Ok((times, is_same))
    })
}
