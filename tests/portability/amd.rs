//! AMD's compiler, which is part of Mesa's RADV driver. `scripts/test-amd` gives RADV a chip to compile for.

use ash::prelude::VkResult;
use ash::{khr, vk};
use lanework::internals::{Kernel, Variant, kernels};
use rayon::prelude::*;

use crate::assert_none;
use crate::vulkan::Vulkan;

const AMD: u32 = 0x1002;

/// A driver with no GPU keeps the memory of every pipeline, so each device gets only this many.
const SHADERS_PER_DEVICE: usize = 100;

/// Scalar and vector registers together.
fn spilled_registers(vulkan: &Vulkan, variant: &Variant) -> VkResult<u64> {
    let pipeline = vulkan.compile(variant, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)?;
    let reporter = khr::pipeline_executable_properties::Device::new(&vulkan.instance, &vulkan.device);
    let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
    // SAFETY: the pipeline has statistics and is not used again, and RADV's counts are all u64.
    unsafe {
        let statistics = reporter.get_pipeline_executable_statistics(&executable)?;
        vulkan.device.destroy_pipeline(pipeline, None);
        let count = |name| {
            let found = statistics.iter().find(|statistic| statistic.name_as_c_str() == Ok(name));
            found.unwrap_or_else(|| panic!("the driver doesn't report {name:?}")).value.u64
        };
        Ok(count(c"Spilled SGPRs") + count(c"Spilled VGPRs"))
    }
}

fn complaints(variants: &[Variant]) -> Vec<String> {
    let batches = variants.par_chunks(SHADERS_PER_DEVICE).flat_map_iter(|batch| {
        let vulkan = Vulkan::open(true);
        assert_eq!(vulkan.vendor, AMD, "the first Vulkan driver is not AMD's");
        batch.iter().filter_map(move |variant| match spilled_registers(&vulkan, variant) {
            Ok(0) => None,
            Ok(count) => Some(format!("{variant} spills {count} registers")),
            Err(error) => Some(format!("{variant} doesn't compile: {error}")),
        })
    });
    batches.collect()
}

#[test]
#[ignore = "scripts/test-amd runs it"]
fn every_variant_compiles_with_no_spill() {
    let variants: Vec<_> = kernels().flat_map(Kernel::variants).collect();
    println!("{} variants", variants.len());
    assert_none(&complaints(&variants));
}

#[test]
#[ignore = "scripts/test-amd runs it"]
fn a_planted_kernel_that_holds_400_words_spills() {
    const TEXT: &str = "#write x: u32
        fn run(group: u32, lane: u32) {
            #for k in 0..400
            let held_$k = x_at(lane * 400u + $k);
            #end
            storageBarrier();
            #for k in 0..400
            x_set(x_at(lane), held_$k);
            #end
        }";
    static HOARD: Kernel = Kernel::with_text("hoard", TEXT);
    let complaints = complaints(&HOARD.variants());
    assert!(complaints.concat().starts_with("hoard spills"), "{complaints:?}");
}
