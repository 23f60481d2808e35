//! The types that `lanework array` computes in and writes.

use std::fmt::Debug;
use std::ops::BitAnd;
use std::path::Path;

use lanework::primitives::sort::Key;
use lanework::{Number, f16, io};
use serde_json::Value;

/// The type of a result.
pub trait Dtype: Copy + Debug {
    /// NumPy's name for it.
    const DTYPE: &str;

    fn write(path: &Path, values: &[Self]) -> lanework::Result<()>;

    fn to_json(self) -> Value;
}

/// A type that the device works in.
pub trait OnDevice: Dtype + Number + Key + PartialOrd {}

impl<T: Dtype + Number + Key + PartialOrd> OnDevice for T {}

pub trait Integer: OnDevice + BitAnd {
    fn to_f64(self) -> f64;
}

macro_rules! dtypes {
    ($($type:ty = $name:literal, $write:ident, $to_json:expr;)*) => {$(
        impl Dtype for $type {
            const DTYPE: &str = $name;

            fn write(path: &Path, values: &[Self]) -> lanework::Result<()> {
                io::$write(path, values)
            }

            fn to_json(self) -> Value {
                $to_json(self)
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty = $name:literal),*) => {$(
        dtypes! { $type = $name, write_array, Value::from; }

        impl Integer for $type {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

integers!(i8 = "int8", i16 = "int16", i32 = "int32", i64 = "int64");
integers!(u8 = "uint8", u16 = "uint16", u32 = "uint32", u64 = "uint64");

dtypes! {
    bool = "bool", write_booleans, Value::from;
    f16 = "float16", write_halves, float_to_json::<f32>;
    f32 = "float32", write_array, float_to_json::<f32>;
    f64 = "float64", write_array, float_to_json::<f64>;
}

/// JSON has no NaN or infinity, so they are strings that Python's `float` and JavaScript's `Number` read.
fn float_to_json<F: Copy + Into<Value> + Into<f64>>(value: impl Into<F>) -> Value {
    let value: F = value.into();
    match value.into() {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        wide if f64::is_nan(wide) => "NaN".into(),
        _ => value.into(),
    }
}
