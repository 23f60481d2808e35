//! What a factorisation learns about its matrix, as the host reads it.

use crate::Scalar;
use crate::scalar::is_single;

/// The words of `shaders/banded/lib/state.wgsl`.
pub(super) struct State {
    pub(super) largest: f64,
    pub(super) boosted_pivots: usize,
    pub(super) failed_row: Option<usize>,
}

impl State {
    pub(super) const WORDS: usize = 3;

    pub(super) fn new<T: Scalar>(words: &[u32]) -> Self {
        let failed_row = (words[2] != 0).then_some(!words[2] as usize);
        Self { largest: size_with_key::<T>(words[0]), boosted_pivots: words[1] as usize, failed_row }
    }
}

/// Undoes `key_of` of `shaders/lib/size.wgsl`.
pub(super) fn size_with_key<T: Scalar>(key: u32) -> f64 {
    if is_single::<T>() { f32::from_bits(key).into() } else { f64::from_bits(u64::from(key) << 32) }
}
