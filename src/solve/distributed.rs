//! Keeping the ranks of a distributed system in step. On one device, each of these does nothing.

use crate::{Reducer, Result, Scalar};

/// The reducer that totals sums over the ranks, or `None` for a system on one device.
pub(super) type MaybeReducer<'a, T> = Option<&'a dyn Reducer<<T as Scalar>::Real>>;

/// Gives every rank the first rank's `values`, so that all decide alike even if their devices round differently.
pub(super) fn agreed<R, V: bytemuck::Pod>(reducer: Option<&dyn Reducer<R>>, mut values: Vec<V>) -> Result<Vec<V>> {
    if let Some(reducer) = reducer {
        reducer.follow_first(bytemuck::cast_slice_mut(&mut values))?;
    }
    Ok(values)
}

/// Whether something holds on any rank.
pub(super) fn in_any<R>(reducer: Option<&dyn Reducer<R>>, is_true: bool) -> Result<bool> {
    match reducer {
        Some(reducer) => reducer.any(is_true),
        None => Ok(is_true),
    }
}
