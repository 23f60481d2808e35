//! A Vulkan device without wgpu, which neither gives a compiler's statistics nor leaves out a barrier.

use std::ffi::CStr;
use std::sync::LazyLock;

use ash::prelude::VkResult;
use ash::{khr, vk};
use lanework::internals::{Program, Target, Variant};

use crate::backends::{robust_spirv, validate};

const MOST_BINDINGS: u32 = 8;

static LOADER: LazyLock<ash::Entry> = LazyLock::new(|| {
    // SAFETY: this is the system's Vulkan loader.
    unsafe { ash::Entry::load() }.unwrap()
});

pub struct Vulkan {
    pub instance: ash::Instance,
    pub device: ash::Device,
    pub vendor: u32,
    /// For a kernel's parameters, and for its arrays.
    pub set_layouts: [vk::DescriptorSetLayout; 2],
    pub layout: vk::PipelineLayout,
}

impl Vulkan {
    /// Opens the first device with the features that wgpu turns on for lanework.
    /// `needs_radv` adds AMD's bounds checks and statistics, which lavapipe lacks.
    pub fn open(needs_radv: bool) -> Self {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let features =
            vk::PhysicalDeviceFeatures::default().robust_buffer_access(true).shader_float64(true).shader_int64(true);
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default().robust_buffer_access2(true);
        let mut statistics =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        let extensions = [ash::ext::robustness2::NAME, khr::pipeline_executable_properties::NAME].map(CStr::as_ptr);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut description = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
        if needs_radv {
            description =
                description.enabled_extension_names(&extensions).push_next(&mut robustness).push_next(&mut statistics);
        }
        // SAFETY: each description is valid, and outlives its call.
        unsafe {
            let instance = LOADER
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)
                .unwrap();
            let adapter = instance.enumerate_physical_devices().unwrap()[0];
            let vendor = instance.get_physical_device_properties(adapter).vendor_id;
            let device = instance.create_device(adapter, &description, None).unwrap();
            let sets =
                [(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1), (vk::DescriptorType::STORAGE_BUFFER, MOST_BINDINGS)];
            let set_layouts = sets.map(|(kind, count)| {
                let buffer = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
                let buffer = buffer.stage_flags(vk::ShaderStageFlags::COMPUTE);
                let bindings: Vec<_> = (0..count).map(|binding| buffer.binding(binding)).collect();
                let description = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
                device.create_descriptor_set_layout(&description, None).unwrap()
            });
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
            let layout = device.create_pipeline_layout(&layout, None).unwrap();
            Self { instance, device, vendor, set_layouts, layout }
        }
    }

    /// Compiles a variant as a desktop GPU gets it. The caller destroys the pipeline.
    pub fn compile(&self, variant: &Variant, flags: vk::PipelineCreateFlags) -> VkResult<vk::Pipeline> {
        let target =
            Target { f64: true, int64: true, subgroups: true, coherent: true, roomy: true, ..Target::default() };
        let program = Program::new(variant, &target).unwrap();
        let spirv = robust_spirv(&program, &validate(&program.module, &target).unwrap(), &target).unwrap();
        // SAFETY: naga has validated the shader, and the layout has every binding that a kernel can declare.
        unsafe {
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&spirv), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
            let stage = stage.module(module).name(c"main");
            let description = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout).flags(flags);
            let pipelines = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[description], None);
            self.device.destroy_shader_module(module, None);
            Ok(pipelines.map_err(|(_, error)| error)?[0])
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: nothing that was made from these is left.
        unsafe {
            self.device.destroy_pipeline_layout(self.layout, None);
            self.set_layouts.iter().for_each(|&layout| self.device.destroy_descriptor_set_layout(layout, None));
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
