//! Compressed sparse rows.

use std::borrow::Cow;
use std::fmt;

use rayon::prelude::*;

use super::csr_product::Plan;
use crate::gpu::{Kernel, Launch};
use crate::io::Triplets;
use crate::scalar::SCALARS;
use crate::{Array, Error, Gpu, Result, Scalar};

pub(super) static INVERSE_DIAGONAL: Kernel = Kernel::new("sparse/csr/inverse_diagonal").types(&[SCALARS]);

/// A sparse matrix on the device, in compressed rows.
///
/// ```
/// use lanework::sparse::Csr;
/// use lanework::{Operator, io::Triplets};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[1, 2], [0, 3]]
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 3], &[0, 1, 1], &[1.0f32, 2.0, 3.0])?)?;
/// let (x, mut y) = (gpu.upload(&[1.0, 10.0])?, gpu.zeros(2)?);
/// let mut rec = gpu.record();
/// a.apply(&mut rec, x.view(), y.view_mut())?;
/// rec.submit()?;
/// assert_eq!(y.to_vec()?, [21.0, 30.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Csr<T> {
    width: usize,
    pub(super) offsets: Array<u32>,
    /// Ascending within each row.
    columns: Array<u32>,
    values: Array<T>,
    pub(super) plan: Plan,
}

impl<T: Scalar> Csr<T> {
    /// Uploads a matrix. Entries at the same place are added up, and stored zeros are kept.
    pub fn new(gpu: &Gpu, matrix: &Triplets<T>) -> Result<Self> {
        // A matrix whose vectors cannot fit is refused before any host memory is spent on it.
        gpu.padded_bytes::<T>(matrix.rows().max(matrix.columns()))?;
        let mut sorted = Cow::Borrowed(matrix);
        if !matrix.is_sorted_without_duplicates() {
            sorted.to_mut().sum_duplicates();
        }
        let entries = &sorted.entries;
        gpu.padded_bytes::<T>(entries.len())?;

        let mut host_offsets = vec![0u32; matrix.rows() + 1];
        for entry in entries {
            host_offsets[entry.row as usize + 1] += 1;
        }
        let longest_row = host_offsets.iter().copied().max().unwrap_or(0) as usize;
        for row in 0..matrix.rows() {
            host_offsets[row + 1] += host_offsets[row];
        }
        let offsets = gpu.upload(&host_offsets)?;
        let columns = gpu.upload(&entries.par_iter().map(|entry| entry.column).collect::<Vec<_>>())?;
        let values = gpu.upload(&entries.par_iter().map(|entry| entry.value).collect::<Vec<_>>())?;
        let plan = Plan::new(&offsets, entries.len(), longest_row)?;
        Ok(Self { width: matrix.columns(), offsets, columns, values, plan })
    }

    /// The device that holds the matrix.
    pub fn gpu(&self) -> &Gpu {
        self.offsets.gpu()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.width
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    /// Binds the arrays of `shaders/sparse/csr/matrix.wgsl`.
    pub(super) fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.read("offsets", &self.offsets).read("columns", &self.columns).read("values", &self.values)
    }

    /// The reciprocals of the diagonal of a square matrix. It waits, to learn whether they all exist.
    pub(crate) fn inverse_diagonal(&self) -> Result<Array<T>> {
        let gpu = self.gpu();
        let (mut inverse, mut first_zero) = (gpu.zeros(self.rows())?, gpu.upload(&[u32::MAX])?);
        let mut rec = gpu.record();
        let launch = self.bind(rec.launch(INVERSE_DIAGONAL.of::<T>()));
        launch.write("inverse", &mut inverse).write("first_zero", &mut first_zero).invocations(self.rows())?;
        rec.submit()?;
        match first_zero.to_vec()?[0] {
            u32::MAX => Ok(inverse),
            row => Err(Error::ZeroDiagonal { row: row as usize }),
        }
    }
}

impl<T: Scalar> fmt::Debug for Csr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Csr<{}>[{} x {}, {} entries]", T::WGSL.name, self.rows(), self.columns(), self.entries())
    }
}
