//! Element types, and checking what C passes. Each `what` is an argument's name.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use lanework::{Array, Element, Error, Gpu, Result};

use crate::status::{Status, guarded};

/// The type of an array's elements. A complex number is its real part and then its imaginary part.
pub type Type = i32;

/// float
pub const LANEWORK_F32: Type = 1;
/// double
pub const LANEWORK_F64: Type = 2;
/// float _Complex
pub const LANEWORK_COMPLEX_F32: Type = 3;
/// double _Complex
pub const LANEWORK_COMPLEX_F64: Type = 4;
/// int32_t
pub const LANEWORK_I32: Type = 5;
/// int64_t
pub const LANEWORK_I64: Type = 6;
/// uint32_t
pub const LANEWORK_U32: Type = 7;
/// uint64_t
pub const LANEWORK_U64: Type = 8;

/// Evaluates the body with `T` as the type that has this code, which must be in the group.
macro_rules! typed {
    ($code:expr, $T:ident in scalars => $body:expr) => {
        typed!($code, "real or complex", $T => $body, LANEWORK_F32: f32, LANEWORK_F64: f64,
            LANEWORK_COMPLEX_F32: lanework::Complex<f32>, LANEWORK_COMPLEX_F64: lanework::Complex<f64>)
    };
    ($code:expr, $T:ident in ordered => $body:expr) => {
        typed!($code, "real or integer", $T => $body, LANEWORK_F32: f32, LANEWORK_F64: f64,
            LANEWORK_I32: i32, LANEWORK_I64: i64, LANEWORK_U32: u32, LANEWORK_U64: u64)
    };
    ($code:expr, $kind:literal, $T:ident => $body:expr, $($name:ident: $type:ty),*) => {
        match $code {
            $($crate::arguments::$name => {
                type $T = $type;
                $body
            })*
            other => Err($crate::arguments::invalid(format!("{other} is not the code of a {} type", $kind))),
        }
    };
}

pub(crate) use typed;

pub(crate) fn invalid(message: String) -> Error {
    Error::caller(message)
}

pub(crate) fn not_null<P>(what: &str, pointer: Option<P>) -> Result<P> {
    pointer.ok_or_else(|| invalid(format!("{what} is null")))
}

pub(crate) fn size(what: &str, value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| invalid(format!("{what} is {value}, but it cannot be negative")))
}

fn check_array<T>(what: &str, data: *const T, len: usize) -> Result<()> {
    match () {
        () if data.is_null() => Err(invalid(format!("{what} is null"))),
        () if !data.is_aligned() => Err(invalid(format!("{what} is not aligned for its type"))),
        () if len > isize::MAX as usize / size_of::<T>() => Err(invalid(format!("{what} is too long for any memory"))),
        () => Ok(()),
    }
}

/// An empty array may be null.
///
/// # Safety
/// `data` has `len` elements, which nothing writes while the slice is in use.
pub(crate) unsafe fn input<'a, T>(what: &str, data: *const c_void, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise.
    check_array(what, data.cast::<T>(), len).map(|()| unsafe { std::slice::from_raw_parts(data.cast(), len) })
}

/// # Safety
/// `data` has `len` elements.
pub(crate) unsafe fn upload<T: Element>(gpu: &Gpu, what: &str, data: *const c_void, len: usize) -> Result<Array<T>> {
    // SAFETY: the caller's promise.
    gpu.upload(unsafe { input(what, data, len) }?)
}

/// Room for a result. It is checked before the work, and written after all inputs have been read, so it may be one of them.
pub(crate) struct Output<T>(*mut T, usize);

impl<T: Element> Output<T> {
    /// # Safety
    /// `data` has room for `len` elements.
    pub(crate) unsafe fn new(what: &str, data: *mut c_void, len: usize) -> Result<Self> {
        if len > 0 {
            check_array(what, data.cast::<T>(), len)?;
        }
        Ok(Self(data.cast(), len))
    }

    pub(crate) fn receive(self, array: &Array<T>) -> Result<()> {
        // SAFETY: `new` was promised the room, which is only written.
        array.read_into(if self.1 == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.0, self.1) } })
    }
}

/// # Safety
/// `text` is null, or ends with a zero.
pub(crate) unsafe fn optional_text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// Stores a new handle, or after a failure null.
///
/// # Safety
/// `result` is null, or can be written.
pub(crate) unsafe fn create<H>(what: &str, result: *mut *mut H, make: impl FnOnce() -> Result<H>) -> Status {
    guarded(|| {
        let result = not_null(what, std::ptr::NonNull::new(result))?;
        // SAFETY: the caller's promise.
        unsafe {
            result.write(null_mut());
            result.write(Box::into_raw(Box::new(make()?)));
        }
        Ok(())
    })
}

/// # Safety
/// `handle` is null or from [`create`], and is not used again.
pub(crate) unsafe fn destroy<H>(handle: *mut H) {
    guarded(|| {
        // SAFETY: the caller's promise.
        drop((!handle.is_null()).then(|| unsafe { Box::from_raw(handle) }));
        Ok(())
    });
}
