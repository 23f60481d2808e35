//! Banded and tridiagonal systems.

use std::any::Any;
use std::ffi::{c_char, c_void};

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::banded::{self, Factors, Shape};
use lanework::{Array, Gpu, Result, Scalar};

use crate::arguments::{Output, Type, create, destroy, invalid, not_null, size, typed, upload};
use crate::device::{Device, gpu_of};
use crate::status::{Status, guarded};

/// The factors of a banded matrix.
pub struct Band {
    value_type: Type,
    /// `Factors` of that type.
    factors: Box<dyn Any + Send>,
    layout: Layout,
}

impl Band {
    fn factors<T: Scalar>(&mut self) -> &mut Factors<T> {
        self.factors.downcast_mut().expect("the factors have the band's type")
    }
}

struct Layout {
    gpu: Gpu,
    shape: Shape,
    leading: usize,
}

impl Layout {
    /// It stops at the end of the last column's band, since an array for `gbsv` ends there.
    ///
    /// # Safety
    /// `values` has this layout.
    unsafe fn upload<T: Scalar>(&self, values: *const c_void) -> Result<Array<T>> {
        let Self { gpu, shape, leading } = self;
        let height = shape.lower().saturating_add(shape.upper()).saturating_add(1);
        let len =
            shape.rows().checked_sub(1).map_or(0, |others| others.saturating_mul(*leading).saturating_add(height));
        // SAFETY: the caller's promise.
        unsafe { upload(gpu, "values", values, len) }
    }
}

/// Factors a band with `lower` diagonals below the main one and `upper` above it, exchanging rows where that is needed.
///
/// Counting from 0, entry (i, j) is `values[j * leading + upper + i - j]`, as for LAPACK's gbmv. For an array that is laid
/// out for gbsv, pass the address of its element `lower`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_band_factor(
    device: Option<&Device>,
    value_type: Type,
    rows: i64,
    lower: i64,
    upper: i64,
    values: *const c_void,
    leading: i64,
    band: *mut *mut Band,
) -> Status {
    // SAFETY: the header's conditions.
    unsafe {
        create("band", band, || {
            let shape = Shape::new(size("rows", rows)?, size("lower", lower)?, size("upper", upper)?);
            let layout = Layout { gpu: gpu_of(device)?.clone(), shape, leading: size("leading", leading)? };
            typed!(value_type, T in scalars => {
                let matrix = banded::Band::from_lapack(layout.shape.clone(), &layout.upload::<T>(values)?, layout.leading)?;
                Ok(Band { value_type, factors: Box::new(Factors::new(&matrix)?), layout })
            })
        })
    }
}

/// Factors new values in the same layout. If that fails, solves are refused until an update succeeds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_band_update(band: Option<&mut Band>, values: *const c_void) -> Status {
    guarded(|| {
        let band = not_null("band", band)?;
        typed!(band.value_type, T in scalars => {
            // SAFETY: the header's conditions.
            let (values, leading) = (unsafe { band.layout.upload::<T>(values) }?, band.layout.leading);
            band.factors::<T>().update_from_lapack(&values, leading)
        })
    })
}

/// Solves for `count` right-hand sides, which lie one after another. `x` may be `b`. As in LAPACK, `trans` is 'N' for
/// the matrix, 'T' for its transpose and 'C' for its conjugate transpose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_band_solve(
    band: Option<&mut Band>,
    trans: c_char,
    count: i64,
    b: *const c_void,
    x: *mut c_void,
) -> Status {
    guarded(|| {
        let band = not_null("band", band)?;
        let (gpu, len) = (band.layout.gpu.clone(), band.layout.shape.rows().saturating_mul(size("count", count)?));
        typed!(band.value_type, T in scalars => {
            // SAFETY: the header's conditions.
            let (b, result) = unsafe { (upload::<T>(&gpu, "b", b, len)?, Output::new("x", x, len)?) };
            let (factors, mut x) = (band.factors::<T>(), gpu.zeros(len)?);
            match char::from(trans as u8).to_ascii_uppercase() {
                'N' => factors.solve(&b, &mut x),
                'T' => factors.solve_transposed(&b, &mut x),
                'C' => factors.solve_adjoint(&b, &mut x),
                other => Err(invalid(format!("trans is {other:?}, but it must be 'N', 'T' or 'C'"))),
            }?;
            result.receive(&x)
        })
    })
}

/// Frees the factors, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_band_destroy(band: *mut Band) {
    // SAFETY: the header's conditions.
    unsafe { destroy(band) }
}

/// Solves `systems` tridiagonal systems of `rows` rows each, with partial pivoting. `x` may be `b`.
///
/// All five arrays have rows * systems elements, system after system. Row i is
/// `lower[i] * x[i - 1] + diagonal[i] * x[i] + upper[i] * x[i + 1] = b[i]`, so a system's first `lower` and last `upper`
/// are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_tridiagonal_solve(
    device: Option<&Device>,
    value_type: Type,
    rows: i64,
    systems: i64,
    lower: *const c_void,
    diagonal: *const c_void,
    upper: *const c_void,
    b: *const c_void,
    x: *mut c_void,
) -> Status {
    guarded(|| {
        let (gpu, rows, systems) = (gpu_of(device)?, size("rows", rows)?, size("systems", systems)?);
        let (len, batch) = (rows.saturating_mul(systems), Batch::contiguous(rows, systems));
        typed!(value_type, T in scalars => {
            // SAFETY: the header's conditions.
            let (read, result) = unsafe { (|what, data| upload::<T>(gpu, what, data, len), Output::new("x", x, len)?) };
            let [lower, diagonal, upper] = [read("lower", lower)?, read("diagonal", diagonal)?, read("upper", upper)?];
            let mut x = gpu.zeros(len)?;
            Tridiagonal::new(&lower, &diagonal, &upper).batch(&batch).solve(&read("b", b)?, &mut x)?;
            result.receive(&x)
        })
    })
}
