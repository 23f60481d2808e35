//! Steps on diagonals that several preconditioners take.

use crate::gpu::{Kernel, block_on};
use crate::scalar::{SCALARS, epsilon};
use crate::sparse::Csr;
use crate::{Array, Recorder, Result, Scalar, View};

pub(super) static INVERSE_ROOTS: Kernel = Kernel::new("solve/precond/inverse_roots").types(&[SCALARS]);
pub(super) static PIVOTS: Kernel = Kernel::new("solve/precond/pivots").types(&[SCALARS]);

/// Records replacing each value by 1 / √|value|. One that is 0, or no more than rounding in its reference, becomes 0.
pub(in crate::solve) fn inverse_roots<T: Scalar>(
    rec: &mut Recorder<'_>,
    values: &mut Array<T>,
    references: Option<View<'_, T>>,
) -> Result<()> {
    let (len, tolerance) = (values.len(), T::Real::from_parts(epsilon::<T>(), 0.0));
    let launch = rec.launch(INVERSE_ROOTS.of::<T>()).param("tolerance", tolerance);
    launch.read_some("references", references).write("values", values).invocations(len)
}

/// Waits for the first row whose diagonal entry is 0, or with `must_be_positive` is negative.
pub(super) fn first_bad_pivot<T: Scalar>(
    rec: &mut Recorder<'_>,
    matrix: &Csr<T>,
    must_be_positive: bool,
) -> Result<Option<usize>> {
    let pivots = matrix.own_diagonal(rec)?;
    block_on(rec.first_fault(|rec, fault| {
        let launch = rec.launch(PIVOTS.of::<T>()).flag("must_be_positive", must_be_positive);
        launch.read("pivots", &pivots).write("fault", fault).invocations(pivots.len())
    }))
}
