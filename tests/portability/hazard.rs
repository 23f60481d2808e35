//! The control of `scripts/test-sync`, which runs it under Vulkan's synchronisation validation.

use ash::prelude::VkResult;
use ash::vk;
use lanework::internals::Kernel;

use crate::vulkan::Vulkan;

static COPY: Kernel = Kernel::with_text(
    "copy",
    "#read x: u32\n#write y: u32\nfn run(group: u32, lane: u32) { y_set(lane, x_at(lane)); }",
);

/// Records two dispatches that copy a buffer to itself. The layer judges them at once, so nothing is submitted.
fn copy_twice(with_barrier: bool) -> VkResult<()> {
    let vulkan = Vulkan::open(false);
    let (device, compute) = (&vulkan.device, vk::PipelineBindPoint::COMPUTE);
    let pipeline = vulkan.compile(&COPY.plain(), vk::PipelineCreateFlags::empty())?;
    let kinds = [vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, vk::DescriptorType::STORAGE_BUFFER];
    // SAFETY: each description is valid and outlives its call, and no object is used once it is destroyed.
    unsafe {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::STORAGE_BUFFER;
        let buffer = device.create_buffer(&vk::BufferCreateInfo::default().size(2048).usage(usage), None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let memory = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let memory =
            device.allocate_memory(&memory.memory_type_index(needs.memory_type_bits.trailing_zeros()), None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;

        let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 8 });
        let set_pool = vk::DescriptorPoolCreateInfo::default().max_sets(2).pool_sizes(&sizes);
        let set_pool = device.create_descriptor_pool(&set_pool, None)?;
        let sets = vk::DescriptorSetAllocateInfo::default().descriptor_pool(set_pool).set_layouts(&vulkan.set_layouts);
        let sets = device.allocate_descriptor_sets(&sets)?;
        for (set, binding) in [(0, 0), (1, 0), (1, 1)] {
            let half = [vk::DescriptorBufferInfo { buffer, offset: 1024 * set as u64, range: 1024 }];
            let write = vk::WriteDescriptorSet::default().dst_set(sets[set]).dst_binding(binding);
            device.update_descriptor_sets(&[write.descriptor_type(kinds[set]).buffer_info(&half)], &[]);
        }

        let command_pool = device.create_command_pool(&Default::default(), None)?;
        let commands = vk::CommandBufferAllocateInfo::default().command_pool(command_pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&commands)?[0];
        device.begin_command_buffer(commands, &Default::default())?;
        device.cmd_bind_pipeline(commands, compute, pipeline);
        device.cmd_bind_descriptor_sets(commands, compute, vulkan.layout, 0, &sets, &[0]);
        device.cmd_dispatch(commands, 1, 1, 1);
        if with_barrier {
            let stage = vk::PipelineStageFlags::COMPUTE_SHADER;
            let access = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
            let barrier = vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access);
            device.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[barrier], &[], &[]);
        }
        device.cmd_dispatch(commands, 1, 1, 1);

        device.destroy_command_pool(command_pool, None);
        device.destroy_descriptor_pool(set_pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
    }
    Ok(())
}

#[test]
#[ignore = "scripts/test-sync runs it"]
fn the_layer_reports_a_read_after_a_write_unless_a_barrier_parts_them() {
    let log = std::env::var("VK_LAYER_LOG_FILENAME").unwrap();
    for with_barrier in [true, false] {
        copy_twice(with_barrier).unwrap();
        let report = std::fs::read_to_string(&log).expect("the validation layer writes a log if it was loaded");
        assert_eq!(report.contains("SYNC-HAZARD-READ-AFTER-WRITE"), !with_barrier, "{report}");
    }
}
