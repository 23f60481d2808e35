//! Buffers that each have a dedicated allocation from Vulkan.
//!
//! NVIDIA's driver takes over 20 ms a GB to allocate the general memory that wgpu asks for, and as long to free it.
//! Memory that is dedicated to one buffer takes a tenth of that. wgpu would keep some freed memory for the next buffer,
//! so this does too, and a repeated job then spares the driver its temporary arrays.

use std::sync::{Arc, Weak};

use ash::vk;
use wgpu::hal::api::Vulkan;

use super::pool::Pool;
use super::{ARRAY_USAGE, traced};

/// The source of one device's dedicated buffers.
pub(crate) struct Dedicated {
    /// Blocks that wgpu has finished with. They come first, to be freed before the device.
    spare: Arc<Pool<Block>>,
    device: wgpu::Device,
    vulkan: Arc<ash::Device>,
    memory_types: vk::PhysicalDeviceMemoryProperties,
}

/// A buffer and its memory, which are freed with it.
pub(crate) struct Block {
    vulkan: Arc<ash::Device>,
    pub(crate) buffer: vk::Buffer,
    pub(crate) memory: vk::DeviceMemory,
    /// The size of the memory.
    pub(crate) bytes: u64,
    buffer_bytes: u64,
}

/// A block that wgpu has. It becomes spare when wgpu drops this.
struct Loan {
    block: Option<Block>,
    spare: Weak<Pool<Block>>,
    most_spare_bytes: u64,
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some((block, spare)) = self.block.take().zip(self.spare.upgrade()) {
            spare.put_within(block, |block| block.bytes, self.most_spare_bytes);
        }
    }
}

impl Dedicated {
    /// It is `None` unless the device runs on Vulkan 1.1 or later.
    pub(crate) fn new(device: &wgpu::Device) -> Option<Self> {
        // SAFETY: the handles are used only while the device lives.
        unsafe {
            let raw = device.as_hal::<Vulkan>()?;
            let (instance, card) = (raw.shared_instance(), raw.raw_physical_device());
            let version = instance.raw_instance().get_physical_device_properties(card).api_version;
            (version.min(instance.instance_api_version()) >= vk::API_VERSION_1_1).then(|| Self {
                spare: Arc::default(),
                device: device.clone(),
                vulkan: Arc::new(raw.raw_device().clone()),
                memory_types: instance.raw_instance().get_physical_device_memory_properties(card),
            })
        }
    }

    /// A buffer that holds rubbish, if it is for an array and the driver has the memory.
    pub(super) fn buffer(&self, wanted: &wgpu::BufferDescriptor<'_>, most_spare_bytes: u64) -> Option<wgpu::Buffer> {
        let suitable = wanted.size..=wanted.size + wanted.size / 8;
        let spare = self.spare.take_cheapest(|block| Some(block.buffer_bytes).filter(|bytes| suitable.contains(bytes)));
        // SAFETY: nothing is exported.
        let allocate = || unsafe { self.allocate(wanted.size, vk::ExternalMemoryHandleTypeFlags::empty()) };
        let Some(block) = spare.or_else(|| traced(format_args!("dedicating {} bytes", wanted.size), allocate)) else {
            self.trim();
            return None;
        };
        let (buffer, spare) = (block.buffer, Arc::downgrade(&self.spare));
        // SAFETY: the block is this device's, is large enough, and lives as long as its loan.
        unsafe { self.hand_over(buffer, wanted, Loan { block: Some(block), spare, most_spare_bytes }) }
    }

    /// Frees the spare blocks.
    pub(super) fn trim(&self) {
        self.spare.clear();
    }

    /// Memory on the device, which can be exported as these `handles`.
    ///
    /// # Safety
    /// The device has the extensions of those handles.
    pub(crate) unsafe fn allocate(&self, bytes: u64, handles: vk::ExternalMemoryHandleTypeFlags) -> Option<Block> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::INDIRECT_BUFFER;
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(handles);
        let mut exportable = vk::ExportMemoryAllocateInfo::default().handle_types(handles);
        let mut description = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        let mut wanted = vk::MemoryAllocateInfo::default();
        if !handles.is_empty() {
            (description, wanted) = (description.push_next(&mut external), wanted.push_next(&mut exportable));
        }
        // SAFETY: the caller's promise, and the memory is what the buffer asks for.
        unsafe {
            let (vulkan, buffer) = (self.vulkan.clone(), self.vulkan.create_buffer(&description, None).ok()?);
            let needs = vulkan.get_buffer_memory_requirements(buffer);
            let mut block =
                Block { vulkan, buffer, memory: vk::DeviceMemory::null(), bytes: needs.size, buffer_bytes: bytes };
            let is_suitable = |&(index, kind): &(u32, &vk::MemoryType)| {
                needs.memory_type_bits >> index & 1 == 1
                    && kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
            };
            let (kind, _) = (0..).zip(self.memory_types.memory_types_as_slice()).find(is_suitable)?;
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer);
            let wanted = wanted.allocation_size(block.bytes).memory_type_index(kind).push_next(&mut dedicated);
            block.memory = self.vulkan.allocate_memory(&wanted, None).ok()?;
            self.vulkan.bind_buffer_memory(buffer, block.memory, 0).ok().map(|()| block)
        }
    }

    /// Gives a block's buffer to wgpu, if it is wanted for an array. wgpu drops the `owner` once no submitted work uses
    /// the buffer, and before the device.
    ///
    /// # Safety
    /// The block came from [`allocate`](Self::allocate) with at least the wanted size, and lives as long as the `owner`.
    pub(crate) unsafe fn hand_over(
        &self,
        buffer: vk::Buffer,
        wanted: &wgpu::BufferDescriptor<'_>,
        owner: impl Send + Sync + 'static,
    ) -> Option<wgpu::Buffer> {
        // SAFETY: the caller's promise, and a block has these usages.
        (ARRAY_USAGE | wgpu::BufferUsages::INDIRECT).contains(wanted.usage).then(|| unsafe {
            let raw = wgpu::hal::vulkan::Buffer::from_raw_externally_owned(buffer, Box::new(move || drop(owner)));
            self.device.create_buffer_from_hal::<Vulkan>(raw, wanted)
        })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: nothing uses them any more.
        unsafe {
            self.vulkan.destroy_buffer(self.buffer, None);
            self.vulkan.free_memory(self.memory, None);
        }
    }
}
