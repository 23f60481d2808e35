//! A timeline semaphore by which Vulkan's queue and CUDA's stream wait for each other, while the host goes on.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ash::{khr, vk};
use cudarc::driver::sys;
use wgpu::hal::api::Vulkan;

use super::super::context::{Context, check, output};
use crate::Result;
use crate::gpu::Device;

const HANDLE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

pub(in crate::cuda::driver) struct Semaphore {
    device: wgpu::Device,
    queue: wgpu::Queue,
    context: Arc<Context>,
    raw: vk::Semaphore,
    /// CUDA's handle, once it has one.
    imported: usize,
    /// The last value that anything was told to signal.
    count: AtomicU64,
}

impl Semaphore {
    pub(in crate::cuda::driver) fn new(device: &wgpu::Device, context: &Arc<Context>) -> Option<Self> {
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let mut exportable = vk::ExportSemaphoreCreateInfo::default().handle_types(HANDLE);
        let wanted = vk::SemaphoreCreateInfo::default().push_next(&mut timeline).push_next(&mut exportable);
        // SAFETY: the device has the extension, wgpu turns on timelines wherever they exist, and the descriptor is new.
        unsafe {
            let hal = device.as_hal::<Vulkan>()?;
            if !hal.enabled_device_extensions().contains(&khr::external_semaphore_fd::NAME) {
                return None;
            }
            let raw = hal.raw_device().create_semaphore(&wanted, None).ok()?;
            let mut semaphore = Self {
                device: device.clone(),
                queue: device.queue(),
                context: context.clone(),
                raw,
                imported: 0,
                count: 0.into(),
            };
            let descriptors =
                khr::external_semaphore_fd::Device::new(hal.shared_instance().raw_instance(), hal.raw_device());
            let wanted = vk::SemaphoreGetFdInfoKHR::default().semaphore(raw).handle_type(HANDLE);
            semaphore.imported = super::import(descriptors.get_semaphore_fd(&wanted).ok()?, |fd| {
                let description = sys::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC {
                    type_: sys::CUexternalSemaphoreHandleType::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
                    handle: sys::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st__bindgen_ty_1 { fd },
                    flags: 0,
                    reserved: [0; 16],
                };
                context.enter(|| output(|handle| sys::cuImportExternalSemaphore(handle, &description)))
            })? as usize;
            Some(semaphore)
        }
    }

    /// Puts what `enqueue` gives the stream after the work submitted so far, and before any that follows.
    ///
    /// Each side is told to wait only once the other has been told to signal, so a failure leaves neither waiting.
    pub(in crate::cuda::driver) fn order(&self, device: &Device, enqueue: impl FnOnce() -> Result<()>) -> Result<()> {
        let before = self.count.fetch_add(2, Relaxed) + 1;
        let (handle, stream) = (self.imported as sys::CUexternalSemaphore, self.context.stream);
        // The signal has a submission of its own, since one that the caller makes meanwhile could take it along.
        self.with_queue(|queue| queue.add_signal_semaphore(self.raw, Some(before)));
        device.submit(None, 0)?;
        // SAFETY: zeros are the defaults of both structs, and the semaphore outlives the stream's work.
        let outcome = self.context.enter(|| unsafe {
            let (mut wait, mut signal): (
                sys::CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS,
                sys::CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
            ) = std::mem::zeroed();
            (wait.params.fence.value, signal.params.fence.value) = (before, before + 1);
            check(sys::cuWaitExternalSemaphoresAsync(&handle, &wait, 1, stream))?;
            enqueue()?;
            check(sys::cuSignalExternalSemaphoresAsync(&handle, &signal, 1, stream))
        });
        match outcome {
            Ok(()) => self.with_queue(|queue| {
                queue.add_wait_semaphore(self.raw, Some(before + 1), vk::PipelineStageFlags::ALL_COMMANDS);
            }),
            Err(_) => self.context.wait_for_stream().unwrap_or_default(),
        }
        outcome
    }

    fn with_queue(&self, call: impl FnOnce(&wgpu::hal::vulkan::Queue)) {
        // SAFETY: the queue is not destroyed.
        if let Some(queue) = unsafe { self.queue.as_hal::<Vulkan>() } {
            call(&queue);
        }
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        if self.count.load(Relaxed) > 0 {
            Device::borrowed(self.device.clone(), self.queue.clone()).wait(None).unwrap_or_default();
        }
        // SAFETY: the queue has finished with the semaphore, which it does after the stream.
        unsafe {
            if self.imported != 0 {
                self.context.free(|| sys::cuDestroyExternalSemaphore(self.imported as sys::CUexternalSemaphore));
            }
            self.with_queue(|queue| {
                queue.remove_signal_semaphore(self.raw);
                queue.remove_wait_semaphore(self.raw);
                queue.raw_device().destroy_semaphore(self.raw, None);
            });
        }
    }
}
