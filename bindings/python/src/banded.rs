//! Banded systems.

use lanework::banded::{Band, Factors, Options, Shape};
use pyo3::prelude::*;

use crate::buffer::Buffer;
use crate::process::{detached, gpu};
use crate::typed::typed;
use crate::watch::Watch;

/// `columns` is LAPACK's layout of a band with these rows, and diagonals below and above the main one.
#[pyfunction]
pub fn solve_band(
    py: Python<'_>,
    watch: &Watch,
    shape: (usize, usize, usize),
    columns: &Buffer,
    b: &Buffer,
) -> PyResult<Buffer> {
    detached(py, || {
        let ((rows, lower, upper), watch) = (shape, watch.clone());
        let options =
            Options::new().on_progress(move |at| watch.tell(format_args!("column {} of {rows}", at.columns_done)));
        typed!(columns.dtype(), T in scalars => {
            let band = Band::from_lapack(Shape::new(rows, lower, upper), columns.array::<T>()?, lower + upper + 1)?;
            let mut x = gpu()?.zeros::<T>(b.size)?;
            Factors::with(&band, options)?.solve(b.array::<T>()?, &mut x)?;
            Ok(x.into())
        })
    })
}
