//! The cases of the radix sort.

use rayon::prelude::*;

use super::{Case, Job, inputs};
use crate::Result;
use crate::primitives::sort::{self, Key};

pub(super) static CASES: &[Case] = &[
    Case::new("sort/keys", "Sort 2^28 u32", |size| keys(inputs::words(1, size.count(1 << 28, 1 << 15)))),
    Case::new("sort/keys-64", "Sort 2^27 u64", |size| {
        keys((0..size.count(1 << 27, 1 << 14)).into_par_iter().map(|index| inputs::random(1, index)).collect())
    }),
    Case::new("sort/pairs", "Sort 2^28 u32 keys and values", |size| pairs(size.count(1 << 28, 1 << 15), word)),
    Case::new("sort/pairs-1m", "Sort 2^20 u32 keys and values", |size| pairs(size.count(1 << 20, 1 << 12), word)),
    Case::new("sort/depths", "Sort 3 million log-normal f32 keys with u32 values", |size| {
        pairs(size.count(3_000_000, 1 << 12), |index| {
            let [radius, turn] = [1, 2].map(|seed| (1.0 - inputs::unit(seed, index)) / 2.0);
            ((-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * turn).cos()).exp() as f32
        })
    }),
    Case::new("sort/zipf", "Sort 2^26 u32 keys and values, where key k has a chance of about 1 / k", |size| {
        pairs(size.count(1 << 26, 1 << 13), |index| (16.0 + 16.0 * inputs::unit(1, index)).exp2() as u32)
    }),
    Case::new("sort/20-bits", "Sort 2^28 u32 keys and values, where the keys share their upper 12 bits", |size| {
        pairs(size.count(1 << 28, 1 << 15), |index| word(index) >> 12 | 0xa53 << 20)
    }),
];

fn word(index: usize) -> u32 {
    inputs::random(1, index) as u32
}

fn keys<K: Key + Ord>(data: Vec<K>) -> Result<Job> {
    let mut expected = data.clone();
    expected.par_sort_unstable();
    Ok(Box::new(move |stopwatch| {
        let (input, mut keys) = (stopwatch.gpu.upload(&data)?, stopwatch.gpu.zeros(data.len())?);
        let times = stopwatch.recorded_after(
            &mut keys,
            |rec, keys| rec.copy(&input, keys),
            |rec, keys| sort::keys(rec, keys),
        )?;
        Ok((times, keys.to_vec()? == expected))
    }))
}

fn pairs<K: Key + PartialOrd>(len: usize, key: fn(usize) -> K) -> Result<Job> {
    let data: (Vec<K>, _) = ((0..len).into_par_iter().map(key).collect(), inputs::words(7, len));
    let mut sorted: Vec<_> = data.0.par_iter().copied().zip(data.1.par_iter().copied()).collect();
    sorted.par_sort_by(|(a, _), (b, _)| a.partial_cmp(b).expect("no key is a NaN"));
    let expected: (Vec<K>, Vec<u32>) = sorted.into_par_iter().unzip();
    Ok(Box::new(move |stopwatch| {
        let gpu = stopwatch.gpu;
        let (keys, values) = (gpu.upload(&data.0)?, gpu.upload(&data.1)?);
        let mut arrays = (gpu.zeros(len)?, gpu.zeros(len)?);
        let times = stopwatch.recorded_after(
            &mut arrays,
            |rec, (to_keys, to_values)| rec.copy(&keys, to_keys).and_then(|()| rec.copy(&values, to_values)),
            |rec, (keys, values)| sort::pairs(rec, keys, values),
        )?;
        Ok((times, (arrays.0.to_vec()?, arrays.1.to_vec()?) == expected))
    }))
}
