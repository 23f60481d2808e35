//! Sorts and scans.

use std::ffi::c_void;

use lanework::primitives::sort::Key;
use lanework::primitives::{Combine, Max, Min, Product, Scan, Sort, Sum};
use lanework::{Array, Element, Result};

use crate::arguments::{Output, Type, invalid, size, typed, upload};
use crate::device::{Device, gpu_of};
use crate::status::{Status, guarded};

/// The operator of a scan.
pub type Operation = i32;

/// From 0. Integers wrap.
pub const LANEWORK_SUM: Operation = 1;
/// From 1. Integers wrap.
pub const LANEWORK_PRODUCT: Operation = 2;
/// From the type's greatest value, or infinity. A NaN wins.
pub const LANEWORK_MIN: Operation = 3;
/// From the type's least value, or minus infinity. A NaN wins.
pub const LANEWORK_MAX: Operation = 4;

fn sorter(descending: i32) -> Sort<'static> {
    if descending == 0 { Sort::ascending() } else { Sort::descending() }
}

/// Sorts real or integer keys in place, in ascending order unless `descending` is not 0. NaNs count as the greatest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_sort(
    device: Option<&Device>,
    key_type: Type,
    length: i64,
    keys: *mut c_void,
    descending: i32,
) -> Status {
    guarded(|| {
        let (gpu, len) = (gpu_of(device)?, size("length", length)?);
        typed!(key_type, K in ordered => {
            // SAFETY: the header's conditions.
            let (mut array, result) = unsafe { (upload::<K>(gpu, "keys", keys, len)?, Output::new("keys", keys, len)?) };
            let mut rec = gpu.record();
            sorter(descending).keys(&mut rec, &mut array)?;
            rec.submit()?;
            result.receive(&array)
        })
    })
}

/// # Safety
/// `values` has an element for each key.
unsafe fn sort_values<K: Key, V: Element>(sort: Sort<'_>, keys: &mut Array<K>, values: *mut c_void) -> Result<()> {
    let (gpu, len) = (keys.gpu().clone(), keys.len());
    // SAFETY: the caller's promise.
    let (mut array, result) =
        unsafe { (upload::<V>(&gpu, "values", values, len)?, Output::new("values", values, len)?) };
    let mut rec = gpu.record();
    sort.pairs(&mut rec, keys, &mut array)?;
    rec.submit()?;
    result.receive(&array)
}

/// The same, with each value following its key. A value is any 4 or 8 bytes, and equal keys keep their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_sort_pairs(
    device: Option<&Device>,
    key_type: Type,
    length: i64,
    keys: *mut c_void,
    value_bytes: i32,
    values: *mut c_void,
    descending: i32,
) -> Status {
    guarded(|| {
        let (gpu, len) = (gpu_of(device)?, size("length", length)?);
        // SAFETY: the header's conditions.
        typed!(key_type, K in ordered => unsafe {
            let (mut array, result) = (upload::<K>(gpu, "keys", keys, len)?, Output::new("keys", keys, len)?);
            match value_bytes {
                4 => sort_values::<K, u32>(sorter(descending), &mut array, values),
                8 => sort_values::<K, [u32; 2]>(sorter(descending), &mut array, values),
                other => Err(invalid(format!("value_bytes is {other}, but it must be 4 or 8"))),
            }?;
            result.receive(&array)
        })
    })
}

fn scanner<T: Element>(operator: impl Combine<T>, exclusive: i32) -> Scan<'static, T> {
    if exclusive == 0 { Scan::inclusive(operator) } else { Scan::exclusive(operator) }
}

/// Writes the running results of an operator over real or integer elements. `output` may be `input`. If `exclusive` is
/// not 0, each leaves its own element out, so the first is the operator's identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_scan(
    device: Option<&Device>,
    element_type: Type,
    operation: Operation,
    exclusive: i32,
    length: i64,
    input: *const c_void,
    output: *mut c_void,
) -> Status {
    guarded(|| {
        let (gpu, len) = (gpu_of(device)?, size("length", length)?);
        typed!(element_type, T in ordered => {
            let scan = match operation {
                LANEWORK_SUM => scanner::<T>(Sum, exclusive),
                LANEWORK_PRODUCT => scanner(Product, exclusive),
                LANEWORK_MIN => scanner(Min, exclusive),
                LANEWORK_MAX => scanner(Max, exclusive),
                other => return Err(invalid(format!("{other} is not the code of an operator"))),
            };
            // SAFETY: the header's conditions.
            let (input, result) = unsafe { (upload(gpu, "input", input, len)?, Output::new("output", output, len)?) };
            let (mut output, mut rec) = (gpu.zeros(len)?, gpu.record());
            scan.record(&mut rec, &input, &mut output)?;
            rec.submit()?;
            result.receive(&output)
        })
    })
}
