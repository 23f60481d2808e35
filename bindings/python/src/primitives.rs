//! The primitives, on flat arrays that hold `rows` rows of equal length.

use lanework::primitives::{self, Combine, Compact, Max, Min, Product, Scan, Sort, Sum, run_length};
use lanework::{Array, Complex, Result};
use pyo3::prelude::*;

use crate::buffer::{Buffer, made};
use crate::errors::value_error;
use crate::process::{detached, gpu};
use crate::typed::{Dtype, typed};

/// Where each row starts and the last ends, unless there is only one.
fn row_offsets(input: &Buffer, rows: usize) -> Result<Option<Array<u32>>> {
    let offsets = || {
        let len = u32::try_from(input.size).map_err(|_| value_error("an array with rows has under 2³² elements"))?;
        gpu()?.upload(&Vec::from_iter((0..=rows as u32).map(|row| row * (len / rows as u32))))
    };
    (rows > 1).then(offsets).transpose()
}

fn sorter(offsets: Option<&Array<u32>>) -> Sort<'_> {
    offsets.map_or(Sort::ascending(), |offsets| Sort::ascending().segments(offsets))
}

/// The first `count[0]` elements.
fn start_of<T: Dtype>(array: &Array<T>, count: &Array<u32>) -> Result<Buffer> {
    let len = count.to_vec()?[0] as usize;
    Ok(made(len, |rec, start| rec.copy(array.slice(..len)?, start))?.into())
}

/// Calls `$function::<T>(arguments, operator)` with the type of `$input` and the operator that has this name.
macro_rules! with_operator {
    ($name:expr, $function:ident($input:expr, $rows:expr)) => {
        match ($name, $input.dtype()) {
            ("sum", "complex64") => $function::<Complex<f32>>($input, $rows, Sum),
            ("sum", "complex128") => $function::<Complex<f64>>($input, $rows, Sum),
            (name, dtype) => typed!(dtype, T in ordered => match name {
                "sum" => $function::<T>($input, $rows, Sum),
                "prod" => $function::<T>($input, $rows, Product),
                "min" => $function::<T>($input, $rows, Min),
                _ => $function::<T>($input, $rows, Max),
            }),
        }
    };
}

#[pyfunction]
pub fn sort(py: Python<'_>, keys: &Buffer, rows: usize) -> PyResult<Buffer> {
    detached(py, || {
        let offsets = row_offsets(keys, rows)?;
        typed!(keys.dtype(), T in keys => Ok(made(keys.size, |rec, sorted| {
            rec.copy(keys.array::<T>()?, &mut *sorted)?;
            sorter(offsets.as_ref()).keys(rec, sorted)
        })?.into()))
    })
}

/// The indices count from the start of their row.
#[pyfunction]
pub fn argsort(py: Python<'_>, keys: &Buffer, rows: usize) -> PyResult<Buffer> {
    detached(py, || {
        let offsets = row_offsets(keys, rows)?;
        let sorter = sorter(offsets.as_ref());
        let order = typed!(keys.dtype(), T in keys => made(keys.size, |rec, order| {
            if rows <= 1 || keys.size == 0 {
                return sorter.indices(rec, keys.array::<T>()?, order);
            }
            rec.fill(&mut *order, 1)?;
            Scan::exclusive(Sum).rows(keys.size / rows).record_in_place(rec, &mut *order)?;
            sorter.pairs(rec, &mut keys.copied::<T>()?, order)
        }));
        order.map(Buffer::from)
    })
}

#[pyfunction]
pub fn scan(py: Python<'_>, input: &Buffer, rows: usize, operator: &str) -> PyResult<Buffer> {
    fn run<T: Dtype>(input: &Buffer, rows: usize, operator: impl Combine<T>) -> Result<Buffer> {
        let scan = Scan::inclusive(operator);
        let scan = if rows > 1 && input.size > 0 { scan.rows(input.size / rows) } else { scan };
        Ok(made(input.size, |rec, output| scan.record(rec, input.array::<T>()?, output))?.into())
    }
    detached(py, || with_operator!(operator, run(input, rows)))
}

#[pyfunction]
pub fn reduce(py: Python<'_>, input: &Buffer, rows: usize, operator: &str) -> PyResult<Buffer> {
    fn run<T: Dtype>(input: &Buffer, rows: usize, operator: impl Combine<T>) -> Result<Buffer> {
        let totals = made(rows, |rec, totals| match row_offsets(input, rows)? {
            Some(offsets) => primitives::reduce_segments(rec, input.array::<T>()?, &offsets, totals, operator),
            None if rows == 1 => primitives::reduce(rec, input.array::<T>()?, totals, operator),
            None => Ok(()),
        });
        totals.map(Buffer::from)
    }
    detached(py, || with_operator!(operator, run(input, rows)))
}

#[pyfunction]
pub fn extreme_place(py: Python<'_>, input: &Buffer, greatest: bool) -> PyResult<Buffer> {
    detached(py, || {
        typed!(input.dtype(), T in keys => Ok(made(1, |rec, place| match greatest {
            true => primitives::arg_max(rec, input.array::<T>()?, place),
            false => primitives::arg_min(rec, input.array::<T>()?, place),
        })?.into()))
    })
}

#[pyfunction]
pub fn search(py: Python<'_>, sorted: &Buffer, needles: &Buffer, after_ties: bool) -> PyResult<Buffer> {
    detached(py, || {
        typed!(sorted.dtype(), T in keys => Ok(made(needles.size, |rec, places| match after_ties {
            true => primitives::upper_bound(rec, sorted.array::<T>()?, needles.array()?, places),
            false => primitives::lower_bound(rec, sorted.array::<T>()?, needles.array()?, places),
        })?.into()))
    })
}

#[pyfunction]
pub fn gather(py: Python<'_>, values: &Buffer, indices: &Buffer) -> PyResult<Buffer> {
    detached(py, || {
        typed!(values.dtype(), T in all => Ok(made(indices.size, |rec, output| {
            primitives::gather(rec, values.array::<T>()?, indices.array()?, output)
        })?.into()))
    })
}

#[pyfunction]
pub fn compress(py: Python<'_>, values: &Buffer, flags: &Buffer) -> PyResult<Buffer> {
    detached(py, || {
        let mut count = gpu()?.zeros(1)?;
        typed!(values.dtype(), T in all => {
            let compact = Compact::flagged(flags.array()?);
            let kept = made(values.size, |rec, kept| compact.record(rec, values.array::<T>()?, kept, &mut count))?;
            start_of(&kept, &count)
        })
    })
}

#[pyfunction]
pub fn run_lengths(py: Python<'_>, input: &Buffer) -> PyResult<(Buffer, Buffer)> {
    detached(py, || {
        let (mut lengths, mut count) = (gpu()?.zeros(input.size)?, gpu()?.zeros(1)?);
        typed!(input.dtype(), T in ordered => {
            let values = made(input.size, |rec, values| {
                run_length::encode(rec, input.array::<T>()?, values, &mut lengths, &mut count)
            })?;
            Ok((start_of(&values, &count)?, start_of(&lengths, &count)?))
        })
    })
}

#[pyfunction]
pub fn repeat(py: Python<'_>, values: &Buffer, lengths: &Buffer, total: usize) -> PyResult<Buffer> {
    detached(py, || {
        typed!(values.dtype(), T in all => Ok(made(total, |rec, output| {
            run_length::decode(rec, values.array::<T>()?, lengths.array()?, output, &mut gpu()?.zeros(1)?)
        })?.into()))
    })
}

#[pyfunction]
pub fn histogram(py: Python<'_>, samples: &Buffer, edges: &Buffer) -> PyResult<Buffer> {
    detached(py, || {
        typed!(samples.dtype(), T in keys => Ok(made(edges.size.saturating_sub(1), |rec, counts| {
            primitives::histogram::with_edges(rec, samples.array::<T>()?, edges.array()?, counts)
        })?.into()))
    })
}
