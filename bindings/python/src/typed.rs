//! Values whose element type is known only at run time, by NumPy's name for it.

use std::any::Any;

use lanework::{Complex, Element, Error, Result, f16};
use pyo3::exceptions::PyTypeError;

use crate::process::Held;

pub trait Dtype: Element {
    const NAME: &'static str;
}

macro_rules! names {
    ($($type:ty: $name:literal),*) => {$(
        impl Dtype for $type {
            const NAME: &'static str = $name;
        }
    )*};
}

names!(u8: "uint8", u16: "uint16", u32: "uint32", u64: "uint64", i8: "int8", i16: "int16", i32: "int32", i64: "int64");
names!(f16: "float16", f32: "float32", f64: "float64", Complex<f32>: "complex64", Complex<f64>: "complex128");

/// Evaluates the body with `T` as the type that has this name, which must be in the group or the list.
macro_rules! typed {
    ($name:expr, $T:ident in [$($type:ty),*] => $body:expr) => {
        match $name {
            $(<$type as $crate::typed::Dtype>::NAME => {
                type $T = $type;
                $body
            })*
            other => Err($crate::typed::unsupported(other)),
        }
    };
    ($name:expr, $T:ident in integers => $body:expr) => {
        typed!($name, $T in [u8, u16, u32, u64, i8, i16, i32, i64] => $body)
    };
    ($name:expr, $T:ident in ordered => $body:expr) => {
        typed!($name, $T in [u8, u16, u32, u64, i8, i16, i32, i64, f32, f64] => $body)
    };
    ($name:expr, $T:ident in keys => $body:expr) => {
        typed!($name, $T in [u8, u16, u32, u64, i8, i16, i32, i64, lanework::f16, f32, f64] => $body)
    };
    ($name:expr, $T:ident in scalars => $body:expr) => {
        typed!($name, $T in [f32, f64, lanework::Complex<f32>, lanework::Complex<f64>] => $body)
    };
    ($name:expr, $T:ident in all => $body:expr) => {
        typed!($name, $T in [
            u8, u16, u32, u64, i8, i16, i32, i64, lanework::f16, f32, f64, lanework::Complex<f32>, lanework::Complex<f64>
        ] => $body)
    };
}

pub(crate) use typed;

pub fn unsupported(dtype: &str) -> Error {
    Error::caller(PyTypeError::new_err(format!("this operation does not take {dtype}")))
}

pub struct Typed {
    pub dtype: &'static str,
    value: Held<Box<dyn Any + Send + Sync>>,
}

impl Typed {
    pub fn new<T: Dtype>(value: impl Any + Send + Sync) -> Self {
        Self { dtype: T::NAME, value: Held::new(Box::new(value)) }
    }

    pub fn get<V: Any>(&self) -> Result<&V> {
        self.value.downcast_ref().ok_or_else(|| unsupported(self.dtype))
    }
}
