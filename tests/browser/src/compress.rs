//! The stages of bzip2 that are recorded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lanework::compress::{bwt, crc, huffman, mtf};
use lanework::{Gpu, Result};

use crate::support::{assert_same, below, fetch, mapped, stable_order, tests};

tests![
    the_crc_has_its_check_value,
    move_to_front_follows_a_list,
    the_inverse_transform_restores_the_text,
    huffman_codes_are_shortest_and_decode,
];

/// Letters, of which the early ones are commoner.
fn text(len: usize) -> Vec<u8> {
    mapped(&below(400, 1, len), |draw| b'z' - draw.isqrt() as u8)
}

async fn the_crc_has_its_check_value(gpu: &Gpu) -> Result<()> {
    let shift = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
    let by_bits = !text(5000).into_iter().fold(u32::MAX, |sum, byte| (0..8).fold(sum ^ u32::from(byte) << 24, shift));
    for (bytes, expected) in [(b"123456789".to_vec(), 0xfc89_1918), (text(5000), by_bits)] {
        let (mut sum, rec) = (gpu.zeros(1)?, &mut gpu.record());
        crc(rec, &gpu.upload(&bytes)?, &mut sum)?;
        assert_eq!(fetch(rec, &sum).await?, [expected]);
    }
    Ok(())
}

async fn move_to_front_follows_a_list(gpu: &Gpu) -> Result<()> {
    let (text, mut list, rec) = (text(5000), Vec::from_iter(0..=255), &mut gpu.record());
    let expected = mapped(&text, |byte| {
        let rank = list.iter().position(|&listed| listed == byte).expect("every byte is listed");
        list[..=rank].rotate_right(1);
        rank as u8
    });
    let (mut ranks, mut restored) = (gpu.zeros(5000)?, gpu.zeros(5000)?);
    mtf::forward(rec, &gpu.upload(&text)?, &mut ranks)?;
    mtf::inverse(rec, &ranks, &mut restored)?;
    assert_same(&fetch(rec, &ranks).await?, &expected);
    assert_same(&fetch(rec, &restored).await?, &text);
    Ok(())
}

async fn the_inverse_transform_restores_the_text(gpu: &Gpu) -> Result<()> {
    let (text, mut restored, rec) = (text(5000), gpu.zeros(5000)?, &mut gpu.record());
    let starts = stable_order(&Vec::from_iter(text.repeat(2).windows(5000).take(5000)));
    let column = mapped(&starts, |start| text[(start as usize + 4999) % 5000]);
    let origin = starts.iter().position(|&start| start == 0).expect("the text is one of its rotations");
    bwt::inverse(rec, &gpu.upload(&column)?, origin, &mut restored)?;
    assert_same(&fetch(rec, &restored).await?, &text);
    Ok(())
}

async fn huffman_codes_are_shortest_and_decode(gpu: &Gpu) -> Result<()> {
    let (text, mut counts, rec) = (text(5000), [0u32; 256], &mut gpu.record());
    text.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    // The best code has as many bits as the merges of Huffman's algorithm weigh.
    let (mut trees, mut bits) = (BinaryHeap::from_iter(counts.into_iter().filter(|&count| count > 0).map(Reverse)), 0);
    while let (Some(Reverse(one)), Some(Reverse(other))) = (trees.pop(), trees.pop()) {
        bits += u64::from(one + other);
        trees.push(Reverse(one + other));
    }
    let (mut lengths, mut index) = (gpu.zeros(256)?, gpu.zeros(huffman::index_len(5000))?);
    let (mut packed, mut restored) = (gpu.zeros(5000)?, gpu.zeros(5000)?);
    huffman::code_lengths(rec, &gpu.upload(&counts)?, 20, &mut lengths)?;
    huffman::encode(rec, &gpu.upload(&text)?, &lengths, &mut packed, &mut index)?;
    huffman::decode(rec, &packed, &index, &lengths, &mut restored)?;
    assert_eq!(fetch(rec, &index).await?.pop(), Some(bits));
    assert_same(&fetch(rec, &restored).await?, &text);
    Ok(())
}
