//! Reductions, scans, compaction, sorts, merges, strings, lists and random numbers.

use std::cmp::Reverse;
use std::fmt::Debug;

use lanework::primitives::sort::Key;
use lanework::primitives::strings::{self, Strings};
use lanework::primitives::{
    And, Combine, Compact, Max, Merge, MergeSort, Min, Or, Product, Random, Scan, Sort, Sum, Wgsl, Xor, list, reduce,
    scan, sort,
};
use lanework::{Array, Element, Gpu, Result};

use crate::support::{
    LEN, assert_likely, assert_same, below, fetch, indices, mapped, numbers, picked, stable_order, tests, words,
};

tests![
    reductions_match_folds,
    scans_match_running_sums,
    scans_take_segments_rows_lengths_and_your_own_wgsl,
    compaction_keeps_order,
    sorts_of_each_width_keep_ties_in_order,
    sorts_take_directions_bits_lengths_and_segments,
    merges_keep_ties_in_order,
    strings_sort_gather_and_merge,
    lists_are_ranked_and_ordered,
    random_numbers_have_their_distributions,
];

async fn check_reduce<T: Element + PartialEq + Debug>(
    gpu: &Gpu,
    input: &[T],
    operator: impl Combine<T>,
    on_host: fn(T, T) -> T,
) -> Result<()> {
    let (mut total, rec) = (gpu.zeros(1)?, &mut gpu.record());
    reduce(rec, &gpu.upload(input)?, &mut total, operator)?;
    assert_eq!(fetch(rec, &total).await?.pop(), input.iter().copied().reduce(on_host));
    Ok(())
}

async fn reductions_match_folds(gpu: &Gpu) -> Result<()> {
    let odd = mapped(&words(1, LEN), |word| (word | 0x101) >> 1 | 1);
    check_reduce(gpu, &odd, Product, u32::wrapping_mul).await?;
    check_reduce(gpu, &odd, And, |a, b| a & b).await?;
    check_reduce(gpu, &odd, Or, |a, b| a | b).await?;
    check_reduce(gpu, &mapped(&odd, |word| word as u16), Xor, |a, b| a ^ b).await?;
    check_reduce(gpu, &mapped(&odd, u64::from), Sum, u64::wrapping_add).await?;
    check_reduce(gpu, &mapped(&words(2, LEN), u32::cast_signed), Min, i32::min).await?;
    check_reduce(gpu, &numbers(3, LEN), Max, f32::max).await?;
    check_reduce(gpu, &numbers::<f64>(4, LEN), Sum, |a, b| a + b).await
}

/// The sum up to and with each element, since the latest that `restarts` picks.
fn running_sums(input: &[u32], restarts: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut sums = input.to_vec();
    (1..sums.len()).filter(|&at| !restarts(at)).for_each(|at| sums[at] = sums[at].wrapping_add(sums[at - 1]));
    sums
}

async fn scans_match_running_sums(gpu: &Gpu) -> Result<()> {
    for len in [1, 257, 5 * LEN] {
        let (input, rec) = (below(100, 1, len), &mut gpu.record());
        let (uploaded, mut output, sums) = (gpu.upload(&input)?, gpu.zeros(len)?, running_sums(&input, |_| false));
        scan::inclusive(rec, &uploaded, &mut output, Sum)?;
        assert_same(&fetch(rec, &output).await?, &sums);
        scan::exclusive(rec, &uploaded, &mut output, Sum)?;
        assert_same(&fetch(rec, &output).await?, &[&[0], &sums[..len - 1]].concat());

        let mut floats = gpu.upload(&mapped(&input, |value| value as f32))?;
        Scan::inclusive(Sum).record_in_place(rec, &mut floats)?;
        assert_same(&fetch(rec, &floats).await?, &mapped(&sums, |sum| sum as f32));
    }
    Ok(())
}

async fn scans_take_segments_rows_lengths_and_your_own_wgsl(gpu: &Gpu) -> Result<()> {
    const LATEST_NOT_ZERO: Wgsl = Wgsl::new(
        "fn identity() -> u32 { return 0u; }
         fn combine(earlier: u32, later: u32) -> u32 { return select(later, earlier, later == 0u); }",
    );
    let (input, flags) = (below(3, 1, 20_000), mapped(&below(900, 2, 20_000), |word| u32::from(word == 0)));
    let (uploaded, mut output, rec) = (gpu.upload(&input)?, gpu.zeros(input.len())?, &mut gpu.record());

    Scan::inclusive(Sum).length(&gpu.upload(&[5000])?).record(rec, &uploaded, &mut output)?;
    assert_same(&fetch(rec, &output).await?, &[running_sums(&input[..5000], |_| false), vec![0; 15_000]].concat());
    Scan::inclusive(Sum).segments(&gpu.upload(&flags)?).record(rec, &uploaded, &mut output)?;
    assert_same(&fetch(rec, &output).await?, &running_sums(&input, |at| flags[at] == 1));
    Scan::inclusive(Sum).rows(625).record(rec, &uploaded, &mut output)?;
    assert_same(&fetch(rec, &output).await?, &running_sums(&input, |at| at % 625 == 0));

    Scan::inclusive(Sum).backward(true).record(rec, &uploaded, &mut output)?;
    let mut from_end = running_sums(&Vec::from_iter(input.iter().copied().rev()), |_| false);
    from_end.reverse();
    assert_same(&fetch(rec, &output).await?, &from_end);

    scan::inclusive(rec, &uploaded, &mut output, LATEST_NOT_ZERO)?;
    let latest = |at: usize| input[..=at].iter().copied().rfind(|&value| value != 0).unwrap_or(0);
    assert_same(&fetch(rec, &output).await?, &Vec::from_iter((0..input.len()).map(latest)));
    Ok(())
}

async fn compaction_keeps_order(gpu: &Gpu) -> Result<()> {
    const EVEN: Wgsl = Wgsl::new("fn keep(value: u32) -> bool { return value % 2u == 0u; }");
    const UNDER: Wgsl = Wgsl::new("fn keep(value: u32, argument: u32) -> bool { return value < argument; }");
    let (input, flags, rec) = (below(5, 1, LEN), below(2, 2, LEN), &mut gpu.record());
    let (uploaded, uploaded_flags) = (gpu.upload(&input)?, gpu.upload(&flags)?);
    let (mut kept, mut rest, mut count) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?, gpu.zeros(1)?);
    let those = |keeps: &dyn Fn(usize) -> bool| Vec::from_iter((0..LEN).filter(|&at| keeps(at)).map(|at| input[at]));
    for (compact, expected) in [
        (Compact::flagged(&uploaded_flags), those(&|at| flags[at] != 0)),
        (Compact::matching(EVEN), those(&|at| input[at] % 2 == 0)),
        (Compact::unique(), those(&|at| at == 0 || input[at] != input[at - 1])),
    ] {
        compact.record(rec, &uploaded, &mut kept, &mut count)?;
        assert_eq!(fetch(rec, &count).await?, [expected.len() as u32]);
        assert_same(&fetch(rec, &kept).await?[..expected.len()], &expected);
    }
    Compact::matching_with(UNDER, 2u32).partition(rec, &uploaded, &mut kept, &mut rest, &mut count)?;
    let count = fetch(rec, &count).await?[0] as usize;
    assert_same(&fetch(rec, &kept).await?[..count], &those(&|at| input[at] < 2));
    assert_same(&fetch(rec, &rest).await?[..LEN - count], &those(&|at| input[at] >= 2));
    Ok(())
}

async fn check_pairs<K: Key + PartialOrd + Debug>(gpu: &Gpu, input: &[K]) -> Result<()> {
    let (mut keys, mut values, rec) = (gpu.upload(input)?, gpu.upload(&indices(input.len()))?, &mut gpu.record());
    sort::pairs(rec, &mut keys, &mut values)?;
    assert_same(&fetch(rec, &values).await?, &stable_order(input));
    assert_same(&fetch(rec, &keys).await?, &picked(input, &stable_order(input)));
    Ok(())
}

async fn sorts_of_each_width_keep_ties_in_order(gpu: &Gpu) -> Result<()> {
    check_pairs(gpu, &words(1, 100)).await?;
    check_pairs(gpu, &words(1, LEN)).await?;
    check_pairs(gpu, &numbers::<f32>(2, LEN)).await?;
    check_pairs(gpu, &mapped(&words(3, LEN), |word| word as i8)).await?;
    check_pairs(gpu, &mapped(&numbers::<f64>(4, LEN), |value| value / 3.0)).await
}

async fn sorts_take_directions_bits_lengths_and_segments(gpu: &Gpu) -> Result<()> {
    let (input, mut order, rec) = (below(70_000, 1, LEN), gpu.zeros(LEN)?, &mut gpu.record());
    let mut keys = gpu.upload(&input)?;
    Sort::descending().indices(rec, &keys, &mut order)?;
    assert_same(&fetch(rec, &order).await?, &stable_order(&mapped(&input, Reverse)));
    Sort::ascending().bits(4..9).indices(rec, &keys, &mut order)?;
    assert_same(&fetch(rec, &order).await?, &stable_order(&mapped(&input, |key| key >> 4 & 31)));

    let mut expected = input.clone();
    Sort::ascending().length(&gpu.upload(&[7000])?).keys(rec, &mut keys)?;
    expected[..7000].sort_unstable();
    assert_same(&fetch(rec, &keys).await?, &expected);
    Sort::ascending().segments(&gpu.upload(&[6000, 9000, 9000, 20_000])?).keys(rec, &mut keys)?;
    [6000..9000, 9000..20_000].into_iter().for_each(|segment| expected[segment].sort_unstable());
    assert_same(&fetch(rec, &keys).await?, &expected);
    Ok(())
}

async fn merges_keep_ties_in_order(gpu: &Gpu) -> Result<()> {
    const BY_TENS: Wgsl = Wgsl::new("fn less(a: u32, b: u32) -> bool { return a / 10u < b / 10u; }");
    let (mut input, rec) = (below(5000, 1, LEN), &mut gpu.record());
    let (mut keys, places, mut order) = (gpu.upload(&input)?, gpu.upload(&indices(LEN))?, gpu.upload(&indices(LEN))?);
    MergeSort::by(BY_TENS).pairs(rec, &mut keys, &mut order)?;
    assert_same(&fetch(rec, &order).await?, &stable_order(&mapped(&input, |key| key / 10)));

    [0..7000, 7000..LEN].into_iter().for_each(|run| input[run].sort_unstable());
    let runs = gpu.upload(&input)?;
    let (first, second) = ((runs.slice(..7000)?, places.slice(..7000)?), (runs.slice(7000..)?, places.slice(7000..)?));
    Merge::ascending().pairs(rec, first, second, (&mut keys, &mut order))?;
    assert_same(&fetch(rec, &order).await?, &stable_order(&input));
    Merge::by(BY_TENS).keys(rec, first.0, second.0, &mut keys)?;
    assert_same(&fetch(rec, &keys).await?, &picked(&input, &stable_order(&mapped(&input, |key| key / 10))));
    Ok(())
}

fn upload_strings(gpu: &Gpu, list: &[&[u8]]) -> Result<(Array<u8>, Array<u32>)> {
    let ends = running_sums(&mapped(list, |string| string.len() as u32), |_| false);
    Ok((gpu.upload(&list.concat())?, gpu.upload(&[vec![0], ends].concat())?))
}

async fn strings_sort_gather_and_merge(gpu: &Gpu) -> Result<()> {
    let text = |word: u32| format!("{}{:x}", "a long shared start ".repeat(word as usize % 3 * 15), word % 700);
    let owned = mapped(&words(1, 600), text);
    let mut list = Vec::from_iter(owned.iter().map(String::as_bytes));
    let ((bytes, offsets), rec) = (upload_strings(gpu, &list)?, &mut gpu.record());
    let (mut order, mut new_bytes, mut new_offsets) = (gpu.zeros(600)?, gpu.zeros(bytes.len())?, gpu.zeros(601)?);
    let sorted = picked(&list, &stable_order(&list));
    strings::sort(rec, Strings::new(&bytes, &offsets)?, &mut order)?;
    strings::gather(rec, Strings::new(&bytes, &offsets)?, &order, &mut new_bytes, &mut new_offsets)?;
    assert_same(&fetch(rec, &order).await?, &stable_order(&list));
    assert_same(&fetch(rec, &new_bytes).await?, &sorted.concat());

    [0..250, 250..600].into_iter().for_each(|run| list[run].sort());
    let (a, b) = (upload_strings(gpu, &list[..250])?, upload_strings(gpu, &list[250..])?);
    rec.fill(&mut new_bytes, 0)?;
    strings::merge(
        rec,
        Strings::new(&a.0, &a.1)?,
        Strings::new(&b.0, &b.1)?,
        &mut order,
        &mut new_bytes,
        &mut new_offsets,
    )?;
    assert_same(&fetch(rec, &order).await?, &stable_order(&list));
    assert_same(&fetch(rec, &new_bytes).await?, &sorted.concat());
    Ok(())
}

async fn lists_are_ranked_and_ordered(gpu: &Gpu) -> Result<()> {
    let (path, mut successors, mut expected) = (stable_order(&words(1, LEN)), vec![list::END; LEN], vec![0; LEN]);
    for (step, link) in path.windows(2).enumerate() {
        (successors[link[0] as usize], expected[link[0] as usize]) = (link[1], (LEN - 1 - step) as u32);
    }
    let (successors, mut output, mut count) = (gpu.upload(&successors)?, gpu.zeros(LEN)?, gpu.zeros(1)?);
    let rec = &mut gpu.record();
    list::rank(rec, &successors, &mut output)?;
    assert_same(&fetch(rec, &output).await?, &expected);
    list::order(rec, &successors, path[0], &gpu.upload(&indices(LEN))?, &mut output, &mut count)?;
    assert_same(&fetch(rec, &output).await?, &path);
    assert_eq!(fetch(rec, &count).await?, [LEN as u32]);
    Ok(())
}

async fn random_numbers_have_their_distributions(gpu: &Gpu) -> Result<()> {
    let (mut bits, mut uniform, mut normal) = (gpu.zeros(4)?, gpu.zeros::<f64>(LEN)?, gpu.zeros::<f32>(LEN)?);
    let (mut random, rec) = (Random::new(0), &mut gpu.record());
    random.bits(rec, &mut bits)?;
    random.uniform(rec, &mut uniform)?;
    random.normal(rec, &mut normal)?;
    // Random123's known answer for a key and a counter of zeros.
    assert_eq!(fetch(rec, &bits).await?, [0x9c6c_a96a, 0xe17e_ae66, 0xfc10_ecd4, 0x5256_a7d8]);
    let (uniform, normal) = (fetch(rec, &uniform).await?, mapped(&fetch(rec, &normal).await?, f64::from));
    for (values, power, mean, variance) in [
        (&uniform, 1, 0.5, 1.0 / 12.0),
        (&uniform, 2, 1.0 / 3.0, 4.0 / 45.0),
        (&normal, 1, 0.0, 1.0),
        (&normal, 2, 1.0, 2.0),
    ] {
        let moment = values.iter().map(|value| value.powi(power)).sum::<f64>() / LEN as f64;
        assert_likely(moment, mean, variance / LEN as f64);
    }
    Ok(())
}
