//! Each case keeps one lampshade object, and so its workspace, for all runs.

use lampshade::{Compactor, KeyValueSoaSorter, KeyValueSorter, MaskGenerator, Scanner, Sorter, U32Predicate};

use crate::card::{Card, Result};

/// Element `index` of the input of `lanework bench`: SplitMix64 from the seed 1.
fn word(index: u32) -> u32 {
    let mut bits = (u64::from(index) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
    for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)] {
        bits = (bits ^ (bits >> shift)).wrapping_mul(factor);
    }
    bits as u32
}

fn words(len: u32) -> Vec<u32> {
    (0..len).map(word).collect()
}

fn checked(seconds: f64, is_right: bool) -> Result<f64> {
    is_right.then_some(seconds).ok_or_else(|| "the result is wrong".into())
}

pub fn scan(card: &Card, len: u32) -> Result<f64> {
    let mut data = words(len);
    let (input, output) = (card.upload(&data)?, card.zeros(len)?);
    let mut scanner = Scanner::from_context(&card.context);
    let seconds = card.median_seconds(&[], |encoder| scanner.record_scan(encoder, &input, &output, len))?;
    (1..data.len()).for_each(|index| data[index] = data[index].wrapping_add(data[index - 1]));
    checked(seconds, card.download(&output)? == data)
}

pub fn compact_by_flags(card: &Card, len: u32) -> Result<f64> {
    compact(card, len, |value| value % 2 == 1, None)
}

/// lampshade's predicates only compare, so this keeps the upper half of the range instead of the odd values.
pub fn compact_by_predicate(card: &Card, len: u32) -> Result<f64> {
    compact(card, len, |value| value >= 1 << 31, Some(U32Predicate::GreaterThanOrEqual(1 << 31)))
}

fn compact(card: &Card, len: u32, keep: fn(u32) -> bool, predicate: Option<U32Predicate>) -> Result<f64> {
    let mut data = words(len);
    let mask = match predicate {
        Some(_) => card.zeros(len)?,
        None => card.upload(&data.iter().map(|&value| keep(value).into()).collect::<Vec<_>>())?,
    };
    let (input, output, count) = (card.upload(&data)?, card.zeros(len)?, card.zeros(1)?);
    let (masker, mut compactor) = (MaskGenerator::from_context(&card.context), Compactor::from_context(&card.context));
    let seconds = card.median_seconds(&[], |encoder| {
        predicate.map_or(Ok(()), |predicate| masker.record_mask(encoder, &input, &mask, len, predicate))?;
        compactor.record_compact(encoder, &input, &mask, &output, &count, len)
    })?;
    data.retain(|&value| keep(value));
    checked(seconds, card.download(&count)? == [data.len() as u32] && card.download(&output)?.starts_with(&data))
}

pub fn sort_keys(card: &Card, len: u32) -> Result<f64> {
    let mut data = words(len);
    let (fresh, input, output) = (card.upload(&data)?, card.zeros(len)?, card.zeros(len)?);
    let mut sorter = Sorter::from_context(&card.context);
    let seconds =
        card.median_seconds(&[(&fresh, &input)], |encoder| sorter.record_sort(encoder, &input, &output, len))?;
    data.sort_unstable();
    checked(seconds, card.download(&output)? == data)
}

/// Whether `len` pairs of a key and its first index are in stable order.
fn is_stably_sorted(pairs: impl Iterator<Item = (u32, u32)> + Clone, len: u32) -> bool {
    pairs.clone().all(|(key, index)| index < len && key == word(index)) && pairs.is_sorted_by(|a, b| a < b)
}

pub fn sort_separate_pairs(card: &Card, len: u32) -> Result<f64> {
    let (keys, values) = (card.zeros(len)?, card.zeros(len)?);
    let mut sorter = KeyValueSoaSorter::from_context(&card.context);
    sorter.prepare_sort(&keys, &values, len)?;
    let (fresh_keys, fresh_values) = (card.upload(&words(len))?, card.upload(&(0..len).collect::<Vec<_>>())?);
    let restore = [(&fresh_keys, &keys), (&fresh_values, &values)];
    let seconds = card.median_seconds(&restore, |encoder| sorter.record_reserved_sort(encoder, &keys, &values, len))?;
    let (keys, values) = (card.download(&keys)?, card.download(&values)?);
    checked(seconds, is_stably_sorted(keys.iter().copied().zip(values.iter().copied()), len))
}

pub fn sort_interleaved_pairs(card: &Card, len: u32) -> Result<f64> {
    let (input, output) = (card.zeros(2 * len)?, card.zeros(2 * len)?);
    let fresh = card.upload((0..len).map(|index| [word(index), index]).collect::<Vec<_>>().as_flattened())?;
    let mut sorter = KeyValueSorter::from_context(&card.context);
    let seconds =
        card.median_seconds(&[(&fresh, &input)], |encoder| sorter.record_sort(encoder, &input, &output, len))?;
    checked(seconds, is_stably_sorted(card.download(&output)?.chunks(2).map(|pair| (pair[0], pair[1])), len))
}
