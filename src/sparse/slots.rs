//! The values in a layout's slots, at full or narrow precision.

use super::product::Values;
use super::{Precision, Value};
use crate::{Array, Error, Recorder, Result, ViewMut, WgslType, f16};

/// A precision that is narrower than the arithmetic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Narrow {
    Single,
    Half,
}

impl Narrow {
    /// The narrow type for values that are `stored` so. It is `None` if that precision is the element's own.
    pub(super) fn of(stored: Precision, element: WgslType) -> Result<Option<Self>> {
        match stored {
            Precision::Full => Ok(None),
            _ if element.is_i32() => Err(Error::invalid("the values of an i32 matrix cannot be stored as floats")),
            Precision::F32 => Ok((element.real_part().bytes > 4).then_some(Self::Single)),
            Precision::F16 => Ok(Some(Self::Half)),
        }
    }

    /// The type's name and its greatest finite number.
    pub(super) fn range(self) -> (&'static str, f32) {
        match self {
            Self::Single => ("f32", f32::MAX),
            Self::Half => ("f16", f16::MAX.to_f32()),
        }
    }

    pub(super) fn value_bytes(self, element: WgslType) -> usize {
        element.bytes / element.real_part().bytes * if self == Self::Half { 2 } else { 4 }
    }
}

pub(super) enum Slots<T> {
    Full(Array<T>),
    /// The words are padded to whole runs of four values.
    Narrow {
        words: Array<u32>,
        len: usize,
        narrow: Narrow,
    },
}

impl<T: Value> Slots<T> {
    pub(super) fn zeros(rec: &mut Recorder<'_>, len: usize, narrow: Option<Narrow>) -> Result<Self> {
        let Some(narrow) = narrow else { return rec.filled(T::ZERO, len).map(Self::Full) };
        let gpu = rec.gpu();
        // Narrow values are written and read back by way of full ones.
        gpu.padded_bytes::<T>(len)?;
        Ok(Self::Narrow { words: gpu.zeros(len.div_ceil(4) * narrow.value_bytes(T::WGSL))?, len, narrow })
    }

    pub(super) fn values(&self) -> Values<'_, T> {
        match self {
            Self::Full(values) => Values::Full(values.view()),
            Self::Narrow { words, narrow, .. } => {
                Values::Narrow { words: words.view(), halves: *narrow == Narrow::Half }
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Full(values) => values.len() * size_of::<T>(),
            Self::Narrow { words, .. } => 4 * words.len(),
        }
    }

    /// Records `write`, which sets the slots that aren't padding at full precision, and any rounding.
    pub(super) fn write(
        &mut self,
        rec: &mut Recorder<'_>,
        write: impl FnOnce(&mut Recorder<'_>, ViewMut<'_, u32>) -> Result<()>,
    ) -> Result<()> {
        let (words, len, narrow) = match self {
            Self::Full(values) => return write(rec, values.view_mut().cast()),
            Self::Narrow { words, len, narrow } => (words.view_mut(), *len, *narrow),
        };
        let mut full = rec.scratch::<T>(len)?;
        rec.fill(full.view_mut().cast(), 0u32)?;
        write(rec, full.view_mut().cast())?;
        let parts = len * size_of::<T>() / T::WGSL.real_part().bytes;
        match (T::WGSL.real_part().bytes, narrow) {
            (4, _) => rec.convert(full.view().cast::<f32>(), words.cast::<f16>().slice_mut(..parts)?),
            (_, Narrow::Half) => rec.convert(full.view().cast::<f64>(), words.cast::<f16>().slice_mut(..parts)?),
            (_, Narrow::Single) => rec.convert(full.view().cast::<f64>(), words.cast::<f32>().slice_mut(..parts)?),
        }
    }

    /// A copy at full precision.
    pub(super) fn widened(&self, rec: &mut Recorder<'_>) -> Result<Array<T>> {
        let (words, len, narrow) = match self {
            Self::Full(values) => return rec.copied(values.view()),
            Self::Narrow { words, len, narrow } => (words.view(), *len, *narrow),
        };
        let (mut full, parts) = (rec.gpu().zeros::<T>(len)?, len * size_of::<T>() / T::WGSL.real_part().bytes);
        match (T::WGSL.real_part().bytes, narrow) {
            (4, _) => rec.convert(words.cast::<f16>().slice(..parts)?, full.view_mut().cast::<f32>()),
            (_, Narrow::Half) => rec.convert(words.cast::<f16>().slice(..parts)?, full.view_mut().cast::<f64>()),
            (_, Narrow::Single) => rec.convert(words.cast::<f32>().slice(..parts)?, full.view_mut().cast::<f64>()),
        }?;
        Ok(full)
    }
}
