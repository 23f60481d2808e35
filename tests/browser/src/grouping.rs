//! Counting, finding and grouping, and the hash tables.

use std::collections::HashMap;

use lanework::primitives::hash::{IdTable, MultiTable, Table};
use lanework::primitives::{
    Multisplit, Sum, Wgsl, arg_max, arg_min, gather, histogram, lower_bound, reduce_by_key, reduce_segments,
    run_length, scatter, upper_bound,
};
use lanework::{Error, Gpu, Result};

use crate::support::{LEN, assert_same, below, fetch, indices, mapped, numbers, picked, stable_order, tests, words};

tests![
    histograms_count_each_bin,
    gather_and_scatter_follow_their_indices,
    searches_and_extremes_find_the_first_place,
    runs_and_segments_are_totalled,
    multisplit_groups_stably,
    hash_tables_answer_as_a_map_does,
    a_full_table_fails_its_receipt,
];

fn counted(bins: usize, samples: impl IntoIterator<Item = usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    samples.into_iter().for_each(|bin| counts[bin] += 1);
    counts
}

async fn histograms_count_each_bin(gpu: &Gpu) -> Result<()> {
    let (samples, floats, rec) = (below(10_000, 1, LEN), numbers::<f32>(2, LEN), &mut gpu.record());
    for bins in [10, 5000] {
        let mut counts = gpu.zeros(bins)?;
        histogram::even(rec, &gpu.upload(&samples)?, 0..=9999, &mut counts)?;
        assert_same(&fetch(rec, &counts).await?, &counted(bins, mapped(&samples, |x| x as usize * bins / 10_000)));
    }
    let mut counts = gpu.zeros(4)?;
    histogram::even(rec, &gpu.upload(&floats)?, -1.0..=1.0, &mut counts)?;
    assert_same(&fetch(rec, &counts).await?, &counted(4, mapped(&floats, |x| (2.0 * x + 2.0) as usize)));
    let edges = [-1.0, -0.9, 0.0, 0.25, 1.0];
    histogram::with_edges(rec, &gpu.upload(&floats)?, &gpu.upload(&edges)?, &mut counts)?;
    let bins = mapped(&floats, |x| edges.partition_point(|&edge| edge <= x) - 1);
    assert_same(&fetch(rec, &counts).await?, &counted(4, bins));
    Ok(())
}

async fn gather_and_scatter_follow_their_indices(gpu: &Gpu) -> Result<()> {
    let (values, order, rec) = (numbers::<f64>(1, LEN), stable_order(&words(2, LEN)), &mut gpu.record());
    let (places, mut shuffled, mut restored) = (gpu.upload(&order)?, gpu.zeros(LEN)?, gpu.zeros(LEN)?);
    gather(rec, &gpu.upload(&values)?, &places, &mut shuffled)?;
    scatter(rec, &shuffled, &places, &mut restored)?;
    assert_same(&fetch(rec, &shuffled).await?, &picked(&values, &order));
    assert_same(&fetch(rec, &restored).await?, &values);
    Ok(())
}

async fn searches_and_extremes_find_the_first_place(gpu: &Gpu) -> Result<()> {
    let (needles, mut sorted, rec) = (below(3000, 1, LEN), below(3000, 2, 5000), &mut gpu.record());
    sorted.sort_unstable();
    let (haystack, uploaded, mut places) = (gpu.upload(&sorted)?, gpu.upload(&needles)?, gpu.zeros(LEN)?);
    lower_bound(rec, &haystack, &uploaded, &mut places)?;
    assert_same(&fetch(rec, &places).await?, &mapped(&needles, |x| sorted.partition_point(|&key| key < x) as u32));
    upper_bound(rec, &haystack, &uploaded, &mut places)?;
    assert_same(&fetch(rec, &places).await?, &mapped(&needles, |x| sorted.partition_point(|&key| key <= x) as u32));

    arg_min(rec, &uploaded, places.slice_mut(..1)?)?;
    arg_max(rec, &uploaded, places.slice_mut(1..2)?)?;
    let first = |extreme| needles.iter().position(|key| Some(key) == extreme).expect("there are keys") as u32;
    assert_eq!(fetch(rec, &places).await?[..2], [needles.iter().min(), needles.iter().max()].map(first));
    Ok(())
}

async fn runs_and_segments_are_totalled(gpu: &Gpu) -> Result<()> {
    let (keys, values, rec) = (below(2, 1, LEN), below(1000, 2, LEN), &mut gpu.record());
    let (mut heads, mut offsets) = (Vec::new(), vec![0]);
    for run in keys.chunk_by(u32::eq) {
        offsets.push(offsets[heads.len()] + run.len() as u32);
        heads.push(run[0]);
    }
    let lengths = Vec::from_iter(offsets.windows(2).map(|ends| ends[1] - ends[0]));
    let sum_between = |ends: &[u32]| values[ends[0] as usize..ends[1] as usize].iter().sum::<u32>();
    let (sums, runs) = (Vec::from_iter(offsets.windows(2).map(sum_between)), heads.len());
    let (uploaded_keys, uploaded_values) = (gpu.upload(&keys)?, gpu.upload(&values)?);
    let (mut first, mut second, mut count) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?, gpu.zeros(1)?);

    reduce_by_key(rec, (&uploaded_keys, &uploaded_values), (&mut first, &mut second), &mut count, Sum)?;
    assert_eq!(fetch(rec, &count).await?, [runs as u32]);
    assert_same(&fetch(rec, &first).await?[..runs], &heads);
    assert_same(&fetch(rec, &second).await?[..runs], &sums);
    reduce_segments(rec, &uploaded_values, &gpu.upload(&offsets)?, first.slice_mut(..runs)?, Sum)?;
    assert_same(&fetch(rec, &first).await?[..runs], &sums);

    run_length::encode(rec, &uploaded_keys, &mut first, &mut second, &mut count)?;
    assert_same(&fetch(rec, &first).await?[..runs], &heads);
    assert_same(&fetch(rec, &second).await?[..runs], &lengths);
    run_length::decode(rec, &gpu.upload(&heads)?, &gpu.upload(&lengths)?, &mut first, &mut count)?;
    assert_same(&fetch(rec, &first).await?, &keys);
    assert_eq!(fetch(rec, &count).await?, [LEN as u32]);
    Ok(())
}

async fn multisplit_groups_stably(gpu: &Gpu) -> Result<()> {
    const THIRD_DIGIT: Wgsl = Wgsl::new("fn bucket(key: u32) -> u32 { return key / 64u % 8u; }");
    let (input, rec) = (words(1, LEN), &mut gpu.record());
    let buckets = mapped(&input, |key| key / 64 % 8);
    let starts = mapped(&indices(9), |bucket| buckets.iter().filter(|&&other| other < bucket).count() as u32);
    let numbers = gpu.upload(&buckets)?;
    for split in [Multisplit::by(THIRD_DIGIT), Multisplit::by_bits(6..9), Multisplit::by_numbers(&numbers)] {
        let (mut keys, mut values, mut offsets) = (gpu.upload(&input)?, gpu.upload(&indices(LEN))?, gpu.zeros(9)?);
        split.pairs(rec, &mut keys, &mut values, &mut offsets)?;
        assert_same(&fetch(rec, &values).await?, &stable_order(&buckets));
        assert_same(&fetch(rec, &offsets).await?, &starts);
    }
    Ok(())
}

async fn hash_tables_answer_as_a_map_does(gpu: &Gpu) -> Result<()> {
    let (keys, wanted, rec) = (below(4000, 1, 5000), indices(4100), &mut gpu.record());
    // Each key's id, and the places where it was given.
    let mut map = HashMap::<u32, (u32, Vec<u32>)>::new();
    for (&key, place) in keys.iter().zip(0..) {
        let next_id = map.len() as u32;
        map.entry(key).or_insert((next_id, Vec::new())).1.push(place);
    }
    let places = |key| map.get(&key).map_or(&[][..], |(_, places)| places);
    let (keys, values, asked) = (gpu.upload(&keys)?, gpu.upload(&indices(5000))?, gpu.upload(&wanted)?);
    let (mut table, mut ids, mut multi) =
        (Table::new(gpu, 4000)?, IdTable::new(gpu, 4000)?, MultiTable::new(gpu, 5000)?);
    let receipts = [table.insert(rec, &keys, &values)?, ids.insert(rec, &keys)?, multi.insert(rec, &keys, &values)?];
    rec.flush()?;
    for receipt in receipts {
        receipt.await?;
    }

    let (mut answers, mut found) = (gpu.zeros(4100)?, gpu.zeros(4100)?);
    table.get(rec, &asked, &mut answers, &mut found)?;
    assert_same(&fetch(rec, &answers).await?, &mapped(&wanted, |key| places(key).last().copied().unwrap_or(0)));
    assert_same(&fetch(rec, &found).await?, &mapped(&wanted, |key| map.contains_key(&key).into()));
    ids.get(rec, &asked, &mut answers, &mut found)?;
    assert_same(&fetch(rec, &answers).await?, &mapped(&wanted, |key| map.get(&key).map_or(0, |(id, _)| *id)));
    multi.get(rec, &asked, &mut answers, &mut found)?;
    let [starts, counts, all] =
        [fetch(rec, &answers).await?, fetch(rec, &found).await?, fetch(rec, multi.values()).await?];
    let run = |key: u32| &all[starts[key as usize] as usize..][..counts[key as usize] as usize];
    assert_same(&mapped(&wanted, run), &mapped(&wanted, places));
    Ok(())
}

async fn a_full_table_fails_its_receipt(gpu: &Gpu) -> Result<()> {
    let (mut table, keys, rec) = (IdTable::new(gpu, 10)?, gpu.upload(&indices(11))?, &mut gpu.record());
    let refused = table.insert(rec, &keys)?;
    table.clear(rec)?;
    let taken = table.insert(rec, keys.slice(..10)?)?;
    rec.flush()?;
    assert!(matches!(refused.await, Err(Error::TableFull { .. })));
    taken.await
}
