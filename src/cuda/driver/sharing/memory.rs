//! Buffers whose memory CUDA can import.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use ash::{khr, vk};
use cudarc::driver::sys;
use wgpu::hal::api::Vulkan;

use super::super::context::{Context, output};
use crate::gpu::dedicated::{Block, Dedicated};
use crate::gpu::lock;

const HANDLE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

/// Undoing an import takes two calls. Without this, another thread could be given the same address between them.
static IMPORTING: Mutex<()> = Mutex::new(());

type Live = Arc<Mutex<HashMap<vk::Buffer, Arc<Export>>>>;

/// The exportable buffers of one device.
pub(in crate::cuda::driver) struct Exports {
    dedicated: Dedicated,
    descriptors: khr::external_memory_fd::Device,
    live: Live,
}

struct Export {
    /// Most arrays never meet CUDA, so each is imported only when it does. It comes first, so that it is undone first.
    import: OnceLock<Option<Import>>,
    block: Block,
}

/// Keeps a buffer among the live ones.
struct Listing {
    live: Live,
    buffer: vk::Buffer,
}

struct Import {
    context: Arc<Context>,
    handle: usize,
    address: u64,
}

impl Exports {
    pub(in crate::cuda::driver) fn new(device: &wgpu::Device) -> Option<Self> {
        // SAFETY: the handles are used only while the device lives.
        unsafe {
            let raw = device.as_hal::<Vulkan>()?;
            if !raw.enabled_device_extensions().contains(&khr::external_memory_fd::NAME) {
                return None;
            }
            let descriptors =
                khr::external_memory_fd::Device::new(raw.shared_instance().raw_instance(), raw.raw_device());
            Some(Self { dedicated: Dedicated::new(device)?, descriptors, live: Arc::default() })
        }
    }

    /// Whether CUDA accepts a buffer.
    pub(in crate::cuda::driver) fn try_out(&self, context: &Arc<Context>) -> bool {
        self.allocate(1 << 20).is_some_and(|export| self.import(&export, context).is_some())
    }

    pub(in crate::cuda::driver) fn buffer(&self, wanted: &wgpu::BufferDescriptor<'_>) -> Option<wgpu::Buffer> {
        let export = self.allocate(wanted.size)?;
        let buffer = export.block.buffer;
        lock(&self.live).insert(buffer, Arc::new(export));
        // SAFETY: the block has the size, and the listing keeps it.
        unsafe { self.dedicated.hand_over(buffer, wanted, Listing { live: self.live.clone(), buffer }) }
    }

    pub(in crate::cuda::driver) fn address(&self, buffer: &wgpu::Buffer, context: &Arc<Context>) -> Option<u64> {
        // SAFETY: the handle is only compared.
        let handle = unsafe { buffer.as_hal::<Vulkan>()?.raw_handle() };
        let export = lock(&self.live).get(&handle)?.clone();
        export.import.get_or_init(|| self.import(&export, context)).as_ref().map(|import| import.address)
    }

    fn allocate(&self, bytes: u64) -> Option<Export> {
        // SAFETY: the device has the extension.
        Some(Export { import: OnceLock::new(), block: unsafe { self.dedicated.allocate(bytes, HANDLE)? } })
    }

    fn import(&self, export: &Export, context: &Arc<Context>) -> Option<Import> {
        let wanted = vk::MemoryGetFdInfoKHR::default().memory(export.block.memory).handle_type(HANDLE);
        // SAFETY: the descriptor is new, and is described as it was allocated.
        unsafe {
            let handle = super::import(self.descriptors.get_memory_fd(&wanted).ok()?, |fd| {
                let description = sys::CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
                    type_: sys::CUexternalMemoryHandleType::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                    handle: sys::CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st__bindgen_ty_1 { fd },
                    size: export.block.bytes,
                    flags: sys::CUDA_EXTERNAL_MEMORY_DEDICATED,
                    reserved: [0; 16],
                };
                context.enter(|| output(|handle| sys::cuImportExternalMemory(handle, &description)))
            })?;
            let mut import = Import { context: context.clone(), handle: handle as usize, address: 0 };
            let whole = sys::CUDA_EXTERNAL_MEMORY_BUFFER_DESC {
                offset: 0,
                size: export.block.bytes,
                flags: 0,
                reserved: [0; 16],
            };
            let map = || output(|address| sys::cuExternalMemoryGetMappedBuffer(address, handle, &whole));
            let address = {
                let _alone = lock(&IMPORTING);
                context.enter(map)
            };
            import.address = address.ok()?;
            Some(import)
        }
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        // The lock is given up first, since freeing takes a while.
        let export = lock(&self.live).remove(&self.buffer);
        drop(export);
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        let _alone = lock(&IMPORTING);
        // SAFETY: nothing uses them any more. Freeing the address 0 does nothing.
        unsafe {
            self.context.free(|| sys::cuMemFree_v2(self.address));
            self.context.free(|| sys::cuDestroyExternalMemory(self.handle as sys::CUexternalMemory));
        }
    }
}
