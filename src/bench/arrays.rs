//! The cases of the primitives.

use super::{Case, Job, Size, inputs};
use crate::Result;
use crate::primitives::{Sum, reduce, scan};

pub(super) static CASES: &[Case] = &[
    Case::new("copy", "Copy 2^28 u32", copy),
    Case::new("reduce", "Sum of 2^28 u32", sum),
    Case::new("scan", "Inclusive sum of 2^28 u32", running_sum),
];

fn input(size: Size) -> Vec<u32> {
    inputs::words(1, size.pick(1 << 28, 1 << 18))
}

fn copy(size: Size) -> Result<Job> {
    let data = input(size);
    Ok(Box::new(move |stopwatch| {
        let (input, mut output) = (stopwatch.gpu.upload(&data)?, stopwatch.gpu.zeros(data.len())?);
        let times = stopwatch.recorded(|rec| rec.copy(&input, &mut output))?;
        Ok((times, output.to_vec()? == data))
    }))
}

fn sum(size: Size) -> Result<Job> {
    let data = input(size);
    let expected = data.iter().fold(0u32, |total, &item| total.wrapping_add(item));
    Ok(Box::new(move |stopwatch| {
        let (input, mut total) = (stopwatch.gpu.upload(&data)?, stopwatch.gpu.zeros(1)?);
        let times = stopwatch.recorded(|rec| reduce(rec, &input, &mut total, Sum))?;
        Ok((times, total.to_vec()? == [expected]))
    }))
}

fn running_sum(size: Size) -> Result<Job> {
    let data = input(size);
    let mut expected = data.clone();
    (1..data.len()).for_each(|index| expected[index] = expected[index].wrapping_add(expected[index - 1]));
    Ok(Box::new(move |stopwatch| {
        let (input, mut output) = (stopwatch.gpu.upload(&data)?, stopwatch.gpu.zeros(data.len())?);
        let times = stopwatch.recorded(|rec| scan::inclusive(rec, &input, &mut output, Sum))?;
        Ok((times, output.to_vec()? == expected))
    }))
}
