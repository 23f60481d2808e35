//! What any encoder may write, we restore.

use lanework::compress::bzip2::{Bzip2, decompress};
use lanework::{Error, Gpu, internals};

use super::craft::{Craft, digits};
use super::{TIGHT_TO_UNPACK, noise, oracle_pack, oracle_unpack, plain_crc, prose, unpack};
use crate::support::{assert_same, gpu, open};

#[track_caller]
fn assert_restores(packed: &[u8], plain: &[u8]) {
    assert_same(&oracle_unpack(packed).unwrap(), plain, "the oracle's reading");
    assert_same(&unpack(packed).unwrap(), plain, "our reading");
}

/// A software adapter takes another kernel for this unless it is told not to.
#[test]
fn leaping_over_codes_restores_what_the_oracle_does_and_refuses_the_rest() {
    let (leaping, walking) = (open(Gpu::builder()), open(Gpu::builder()));
    internals::retune(&leaping, &[("BZIP2_GAIT", 1)]);
    internals::retune(&walking, &[("BZIP2_GAIT", 2)]);
    let parts = [noise(1, 110_000, 256), prose(2, 3000), b"z".to_vec(), noise(3, 49, 256), noise(4, 50, 256)];
    let packed = Vec::from_iter(parts.iter().flat_map(|part| oracle_pack(part, 1)));
    assert_same(&decompress(&leaping, &packed, u64::MAX).unwrap(), &parts.concat(), "the leaping reader's text");

    let packed = oracle_pack(&prose(5, 1500), 1);
    for place in (packed.len() / 3..packed.len() - 10).step_by(37) {
        let mut flipped = packed.clone();
        flipped[place] ^= 0x10;
        for damaged in [&flipped[..], &packed[..place]] {
            let [leapt, usual] =
                [&leaping, &walking].map(|gpu| decompress(gpu, damaged, u64::MAX).unwrap_err().to_string());
            assert!(leapt == usual && oracle_unpack(damaged).is_err(), "{leapt}, against {usual}");
        }
    }
}

fn tight() -> Bzip2 {
    Bzip2::decompress(gpu()).device_budget(TIGHT_TO_UNPACK)
}

#[test]
fn streams_of_different_levels_and_empty_ones_join_up() {
    let parts = [prose(1, 260_000), vec![], b"ab".repeat(1000), vec![0; 70_000], b"z".to_vec(), vec![]];
    let packed = parts.iter().zip(1..).flat_map(|(part, level)| oracle_pack(part, level));
    assert_restores(&Vec::from_iter(packed), &parts.concat());
}

/// bzip2 0.9.0 and earlier could flip the lowest bit of some bytes before sorting, and set a flag to say so.
#[test]
fn a_randomised_block_is_restored() {
    const FIRST_FLIPPED: usize = 617;
    // The flag is the first bit after the header, the block's magic number and its CRC.
    const FLAG_BYTE: usize = 14;
    let plain = Vec::from_iter((0..1000).map(|at| (at * at % 251) as u8));
    let mut flipped = plain.clone();
    flipped[FIRST_FLIPPED] ^= 1;
    let mut packed = Craft::of_tokens(&flipped, &plain).stream();
    packed[FLAG_BYTE] |= 0x80;
    assert_restores(&packed, &plain);
}

#[test]
fn more_streams_than_one_survey_takes_are_all_decoded() {
    let parts: Vec<_> = (0..220).map(|number| format!("page {number}\n").into_bytes()).collect();
    let packed: Vec<_> = parts.iter().flat_map(|part| oracle_pack(part, 9)).collect();
    assert_same(&tight().run(&packed).unwrap(), &parts.concat(), "the pages");
}

#[test]
fn more_symbols_than_one_batch_takes_are_all_decoded() {
    let plain = noise(1, 99_000, 40);
    assert_same(&tight().run(&oracle_pack(&plain, 1).repeat(10)).unwrap(), &plain.repeat(10), "ten copies");
}

#[test]
fn a_window_may_end_anywhere_in_a_stream() {
    const WINDOW: usize = (4 << 20) + 16;
    let (plain, empty) = (prose(2, 400), oracle_pack(b"", 1));
    let stream = oracle_pack(&plain, 1);
    // In the signature, the block's magic, its header, its symbols, and the end of the stream.
    for inside in [2, 8, 16, 150, stream.len() - 6] {
        let mut packed = oracle_pack(b"", 1);
        let mut expected = Vec::new();
        // Streams of 37 bytes and of 14 fill any gap.
        while !(WINDOW - inside - packed.len()).is_multiple_of(empty.len()) {
            packed.extend(oracle_pack(b"a", 1));
            expected.push(b'a');
        }
        packed.extend(empty.repeat((WINDOW - inside - packed.len()) / empty.len()));
        assert_eq!(tight().run(&[packed, stream.clone()].concat()).unwrap(), [expected, plain.clone()].concat());
    }
}

#[test]
fn a_selector_list_padded_to_32767_decodes() {
    assert_restores(&Craft::new(b"a").with(|block| block.selectors.resize(32_767, 0)), b"a");
}

#[test]
fn codes_of_20_bits_decode() {
    let mut plain = noise(1, 3000, 19);
    plain.dedup();
    let block = Craft::new(&plain);
    assert_restores(&block.with(|block| block.tables[0] = (1..=20).chain([20]).collect()), &plain);
    assert_restores(&block.with(|block| block.tables[0] = (1..=20).chain([20]).rev().collect()), &plain);
    assert_restores(&block.with(|block| block.tables[0].fill(20)), &plain);
}

#[test]
fn faulty_tables_pass_if_no_group_selects_them() {
    let block = Craft::new(b"tables");
    assert_restores(&block.with(|block| block.tables.extend([vec![1; 8], vec![20; 8]])), b"tables");
}

#[test]
fn a_table_that_takes_many_dispatches_to_read_decodes() {
    assert_restores(&Craft::new(b"slow").with(|block| block.detours = 40_000), b"slow");
}

#[test]
fn counts_up_to_255_decode_and_are_never_taken_for_bytes() {
    let tokens = [&b"aaaa\xffaaaa\0"[..], &[4; 10 * 64], b"b"].concat();
    let plain = [vec![b'a'; 263], vec![4; 1024], b"b".to_vec()].concat();
    assert_restores(&Craft::of_tokens(&tokens, &plain).stream(), &plain);
}

/// A block that is one run of `len` bytes of 255, in which each five stand for 259.
fn bomb(len: usize, crc: u32) -> Vec<u8> {
    Craft::new(&[255]).with(|block| (block.level, block.symbols, block.crc) = (9, digits(len), crc))
}

#[test]
fn a_block_larger_than_a_window_of_output_is_checked_across_windows() {
    let plain = vec![255; 10_000 * 259];
    assert_same(&tight().run(&bomb(50_000, plain_crc(&plain))).unwrap(), &plain, "the run");
    assert!(matches!(tight().run(&bomb(50_000, 1)), Err(Error::Damaged { .. })));
}

#[test]
fn the_output_limit_stops_a_bomb_and_allows_an_exact_fit() {
    let outcome = tight().output_limit(1000).run(&bomb(100_000, 0).repeat(1000));
    assert!(matches!(outcome, Err(Error::Limit { limit: 1000, requested: ..3_000_000, .. })), "{outcome:?}");
    let packed = oracle_pack(b"seven b", 1);
    assert_eq!(decompress(gpu(), &packed, 7).unwrap(), b"seven b");
    assert!(matches!(decompress(gpu(), &packed, 6), Err(Error::Limit { .. })));
}

#[test]
fn zeros_may_follow_the_last_stream() {
    for zeros in [1, 10_240] {
        assert_eq!(unpack(&[oracle_pack(b"padded", 9), vec![0; zeros]].concat()).unwrap(), b"padded");
    }
}
