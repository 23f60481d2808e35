//! The interface between solvers and what they solve with.

use crate::error::check_length;
use crate::{Error, Recorder, Result, Scalar, View, ViewMut};

/// A linear map on device vectors: a matrix, a preconditioner, or the caller's own matrix-free code.
///
/// ```
/// use lanework::{Operator, Recorder, Result, View, ViewMut, dense};
///
/// /// A + shift · I, without forming it.
/// struct Shifted<'a>(&'a dyn Operator<f32>, f32);
///
/// impl Operator<f32> for Shifted<'_> {
///     fn rows(&self) -> usize {
///         self.0.rows()
///     }
///
///     fn columns(&self) -> usize {
///         self.0.columns()
///     }
///
///     fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, f32>, mut y: ViewMut<'_, f32>) -> Result<()> {
///         self.0.apply(rec, x, y.view_mut())?;
///         dense::axpy(rec, self.1, x, y)
///     }
/// }
///
/// let gpu = lanework::Gpu::open()?;
/// let a = lanework::sparse::Csr::identity(&gpu, 2)?;
/// let (x, mut y, mut rec) = (gpu.upload(&[1.0, 2.0])?, gpu.zeros(2)?, gpu.record());
/// Shifted(&a, 0.5).apply(&mut rec, x.view(), y.view_mut())?;
/// rec.submit()?;
/// assert_eq!(y.to_vec()?, [1.5, 3.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub trait Operator<T: Scalar> {
    /// The length of `y`.
    fn rows(&self) -> usize;

    /// The length of `x`.
    fn columns(&self) -> usize;

    /// Records y = A x. What `y` held before makes no difference.
    ///
    /// A solver queues iterations ahead, so this may also run a few times after it has stopped.
    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()>;

    /// How to total sums, for an operator that holds only some rows of a distributed system.
    fn reducer(&self) -> Option<&dyn Reducer<T::Real>> {
        None
    }

    /// The steps that lanework's own operators can fuse with a solver's. The type cannot be named outside.
    #[doc(hidden)]
    fn fusion(&self) -> Fusion<'_, T> {
        Fusion::None
    }

    /// The entries, if this is one of lanework's own matrices. The type cannot be named outside.
    #[doc(hidden)]
    fn stored(&self) -> Option<&dyn Stored> {
        None
    }
}

/// Makes a pointer to an operator an operator too.
macro_rules! forward_operator {
    ($($pointer:ty),*) => {$(
        impl<T: Scalar, O: Operator<T> + ?Sized> Operator<T> for $pointer {
            fn rows(&self) -> usize {
                O::rows(self)
            }

            fn columns(&self) -> usize {
                O::columns(self)
            }

            fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
                O::apply(self, rec, x, y)
            }

            fn reducer(&self) -> Option<&dyn Reducer<T::Real>> {
                O::reducer(self)
            }

            fn fusion(&self) -> Fusion<'_, T> {
                O::fusion(self)
            }

            fn stored(&self) -> Option<&dyn Stored> {
                O::stored(self)
            }
        }
    )*};
}

forward_operator!(&O, Box<O>);

/// Totals a solver's sums over all the ranks of a distributed system, as [`Cluster`](crate::cluster::Cluster) does.
pub trait Reducer<R> {
    /// Replaces each of this rank's `sums` by its total over all ranks, which must be the same bits on each.
    ///
    /// Every rank makes the same calls in the same order. The recorder can be flushed and waited for.
    fn sum(&self, rec: &mut Recorder<'_>, sums: ViewMut<'_, R>) -> Result<()>;

    /// This rank's number, from 0. Each rank draws its own random vectors by it.
    fn part(&self) -> usize {
        0
    }

    /// Whether something holds on any rank, such as that a callback has cancelled. By default the ranks must agree.
    fn any(&self, is_true: bool) -> Result<bool> {
        Ok(is_true)
    }

    /// Replaces numbers that a solver decides by with those of the first rank, since unlike devices may round
    /// differently. By default the devices must be alike.
    fn follow_first(&self, _bytes: &mut [u8]) -> Result<()> {
        Ok(())
    }
}

/// What a solver can do with an operator beyond applying it.
pub enum Fusion<'a, T: Scalar> {
    /// Nothing.
    None,
    /// Multiply by this diagonal inside another kernel.
    Diagonal(View<'a, T>),
    /// Have a dot product made along with the product.
    Dot(&'a dyn ApplyWithDot<T>),
    /// Set the index of the next of its operators, which take turns.
    Turn(&'a std::cell::Cell<usize>),
}

/// A square operator that sums re(conj(x) · A x) while it applies itself.
pub trait ApplyWithDot<T: Scalar> {
    /// The number of shares that the sum comes in.
    fn shares(&self) -> usize;

    /// Records y = A x and the sum's shares. Nothing is written once `stop[0]` is not 0.
    fn apply_with_dot(
        &self,
        rec: &mut Recorder<'_>,
        x: View<'_, T>,
        y: ViewMut<'_, T>,
        shares: ViewMut<'_, T::Real>,
        stop: View<'_, u32>,
    ) -> Result<()>;
}

/// A matrix whose entries can be looked at.
pub trait Stored {
    /// The rows and the columns of the whole matrix, over all ranks.
    fn whole_shape(&self) -> (usize, usize);

    /// Records gathering the sizes of the entries. A rank of a distributed system looks only at its own block, but for
    /// the largest entry of each row with nothing `across`.
    fn gather_sizes(&self, rec: &mut Recorder<'_>, gathering: Gathering<'_>) -> Result<()>;

    /// Replaces each value by its maximum over the ranks of a distributed system.
    fn max_over_ranks(&self, _values: &mut [u32]) -> Result<()> {
        Ok(())
    }
}

/// The arguments of `shaders/sparse/edit/sizes.wgsl`. The totals and the counts start as zeros.
pub struct Gathering<'a> {
    pub(crate) by_column: bool,
    pub(crate) across: Option<View<'a, u32>>,
    pub(crate) totals: ViewMut<'a, u32>,
    pub(crate) counts: Option<ViewMut<'a, u32>>,
}

/// Fails unless `x` and `y` have the lengths that `operator` maps between.
pub(crate) fn check_vectors<T: Scalar>(operator: &impl Operator<T>, x: usize, y: usize) -> Result<()> {
    check_length("the vector x", x, operator.columns())?;
    check_length("the vector y", y, operator.rows())
}

/// Fails unless the matrix that `what` is given is square.
pub(crate) fn check_square(what: &str, rows: usize, columns: usize) -> Result<()> {
    if rows == columns {
        return Ok(());
    }
    Err(Error::shape(format!("{what} needs a square matrix, but this one is {rows} x {columns}")))
}
