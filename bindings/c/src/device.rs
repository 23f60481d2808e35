//! Opening a device.

use std::ffi::{CString, c_char};

use lanework::{Gpu, Result};

use crate::arguments::{create, destroy, not_null, optional_text};
use crate::status::{Status, c_string};

/// An open GPU. It keeps the kernels that it has compiled, so open one and use it throughout.
pub struct Device {
    gpu: Gpu,
    name: CString,
}

pub(crate) fn gpu_of(device: Option<&Device>) -> Result<&Gpu> {
    Ok(&not_null("device", device)?.gpu)
}

/// Opens the adapter with this index or part of a name. With NULL, that is LANEWORK_ADAPTER from the environment, or
/// else the fastest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_device_open(adapter: *const c_char, device: *mut *mut Device) -> Status {
    // SAFETY: the header's conditions.
    unsafe {
        create("device", device, || {
            let gpu = optional_text(adapter).map_or(Gpu::builder(), |name| Gpu::builder().adapter(name)).open()?;
            Ok(Device { name: c_string(&gpu.adapter().to_string()), gpu })
        })
    }
}

/// A description of the adapter, which lasts as long as the handle.
#[unsafe(no_mangle)]
pub extern "C" fn lanework_device_name(device: Option<&Device>) -> *const c_char {
    device.map_or(c"", |device| &device.name).as_ptr()
}

/// Frees the handle, which may be NULL. Solvers and bands keep the GPU open until they are destroyed too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_device_close(device: *mut Device) {
    // SAFETY: the header's conditions.
    unsafe { destroy(device) }
}
