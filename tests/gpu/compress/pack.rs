//! What we write, the oracle restores.

use std::ops::ControlFlow;
use std::sync::mpsc;

use lanework::compress::bzip2::{Bzip2, compress};
use lanework::{Error, Gpu, Limit};

use super::{TIGHT_TO_PACK, TIGHT_TO_UNPACK, checked_pack, noise, oracle_pack, prose, unpack};
use crate::support::{assert_same, gpu, open};

#[track_caller]
fn round_trip(level: u32, plain: &[u8]) -> Vec<u8> {
    let packed = checked_pack(Bzip2::compress(gpu(), level), plain);
    assert_same(&unpack(&packed).unwrap(), plain, "our reading");
    packed
}

fn count_block_magics(packed: &[u8]) -> usize {
    let bits = String::from_iter(packed.iter().map(|byte| format!("{byte:08b}")));
    bits.matches(&format!("{:048b}", 0x3141_5926_5359_u64)).count()
}

#[test]
fn the_shortest_inputs_round_trip() {
    assert_eq!(round_trip(9, b""), oracle_pack(b"", 9));
    assert_eq!(compress(gpu(), b"").unwrap().len(), 14);
    round_trip(9, b"a");
    round_trip(9, b"bab");
}

#[test]
fn each_level_is_named_in_the_header() {
    for level in 1..=9 {
        assert_eq!(checked_pack(Bzip2::compress(gpu(), level), b"level")[..4], *format!("BZh{level}").as_bytes());
    }
}

#[test]
fn a_symbol_map_that_spells_the_block_magic_round_trips_as_one_block() {
    let plain = 0x0203_0709_0f11_1314_171a_u128.to_be_bytes()[6..].to_vec();
    let plain = [&plain[..], &0x1d1e_2123_2627_292b_2c2f_u128.to_be_bytes()[6..]].concat();
    assert_eq!(count_block_magics(&round_trip(9, &plain)), 2);
    assert_eq!(unpack(&oracle_pack(&plain, 9)).unwrap(), plain);
}

#[test]
fn runs_of_every_awkward_length_round_trip_wherever_they_start() {
    let lengths = (1..=9).chain(250..=262).chain([509, 510, 511, 514, 1020, 5000]).cycle().take(200);
    // Some runs are of the byte that is also their count.
    let plain: Vec<u8> = lengths.zip([0, 251, 1].into_iter().cycle()).flat_map(|(len, byte)| vec![byte; len]).collect();
    round_trip(1, &plain);
    for len in [3, 4, 5, 255, 256, 259] {
        round_trip(1, &vec![b'x'; len]);
    }
}

#[test]
fn every_number_of_tables_round_trips_and_is_about_as_small_as_the_oracles() {
    for len in [49, 800, 1400, 2000, 4095, 4096, 30_000] {
        let plain = if len < 5000 { noise(len as u64, len, 10) } else { prose(1, len) };
        let (ours, theirs) = (round_trip(1, &plain).len(), oracle_pack(&plain, 1).len());
        assert!(ours <= theirs + theirs / 100 + 16, "{len} bytes: {ours} against {theirs}");
    }
}

#[test]
fn periodic_and_constant_inputs_round_trip() {
    for plain in [b"ab".repeat(1000), b"ab".repeat(3001)[1..].to_vec(), noise(1, 1000, 256).repeat(8), vec![0; 600_000]]
    {
        assert!(round_trip(1, &plain).len() < oracle_pack(&plain, 1).len() * 21 / 20 + 8);
    }
}

#[test]
fn blocks_in_one_batch_round_trip_with_the_same_bytes_each_time() {
    // The first block ends inside a long run.
    let plain = [noise(1, 99_900, 256), vec![5; 20_000], prose(2, 9000)].concat();
    let packed = round_trip(1, &plain);
    assert_eq!(count_block_magics(&packed), 2);
    assert_eq!(Bzip2::compress(gpu(), 1).run(&plain).unwrap(), packed);
}

#[test]
fn both_directions_keep_to_a_tight_budget_over_many_batches() {
    let gpu = open(Gpu::builder());
    // Runs of four grow by a quarter, so the first window overflows its batch.
    let fours = noise(1, 25_000, 256).into_iter().flat_map(|byte| [byte; 4]);
    let plain = [fours.collect(), vec![1; 250_000], prose(2, 3000)].concat();
    let packed = checked_pack(Bzip2::compress(&gpu, 1).device_budget(TIGHT_TO_PACK), &plain);
    assert!(count_block_magics(&packed) >= 5);
    assert!(gpu.memory().peak_device_bytes <= TIGHT_TO_PACK, "{:?}", gpu.memory());

    gpu.trim();
    let restored = Bzip2::decompress(&gpu).device_budget(TIGHT_TO_UNPACK).run(&packed.repeat(7)).unwrap();
    assert_same(&restored, &plain.repeat(7), "seven copies");
    assert!(gpu.memory().peak_device_bytes <= TIGHT_TO_UNPACK, "{:?}", gpu.memory());
}

#[test]
fn many_tiny_streams_take_little_memory() {
    let (gpu, lines) = (open(Gpu::builder()), Vec::from_iter((0..2000).map(|line| format!("line {line}\n"))));
    let packed = Vec::from_iter(lines.iter().flat_map(|line| super::oracle_pack(line.as_bytes(), 9)));
    assert_same(&Bzip2::decompress(&gpu).run(&packed).unwrap(), lines.concat().as_bytes(), "the lines");
    assert!(gpu.memory().peak_device_bytes <= 16 << 20, "{:?}", gpu.memory());
}

#[test]
fn progress_counts_the_output_and_can_cancel() {
    let (sender, seen) = mpsc::channel();
    let watched = Bzip2::compress(gpu(), 1).on_progress(move |progress| {
        sender.send(progress.written).unwrap();
        ControlFlow::Continue(())
    });
    let packed = watched.run(b"watched").unwrap();
    assert_eq!(seen.iter().last(), Some(packed.len() as u64));
    let cancelled = Bzip2::decompress(gpu()).on_progress(|_| ControlFlow::Break(())).run(&packed);
    assert!(matches!(cancelled, Err(Error::Cancelled { .. })));
}

#[test]
fn impossible_options_are_explained() {
    let narrow = open(Gpu::builder().limit(Limit::BindingBytes, 1 << 20));
    let options = [
        Bzip2::compress(gpu(), 0),
        Bzip2::compress(gpu(), 10),
        Bzip2::compress(gpu(), 9).device_budget(TIGHT_TO_PACK),
        Bzip2::decompress(gpu()).device_budget(0),
        Bzip2::compress(&narrow, 2),
    ];
    insta::assert_snapshot!(options.map(|options| options.run(b"x").unwrap_err().to_string()).join("\n"));
}
