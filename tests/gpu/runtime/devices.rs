use std::io::Read;

use lanework::compress::bzip2::Bzip2;
use lanework::{Adapter, AdapterKind, Error, Family, Feature, Gpu, Limit, Tier, internals};

use crate::support::{Random, assert_same, gpu, open};

#[test]
fn an_adapter_can_be_chosen_by_index_or_by_name_in_any_case() {
    let adapters = Adapter::list();
    assert!(adapters.is_sorted_by_key(|adapter| adapter.kind));
    assert_eq!(open(Gpu::builder().adapter("0")).adapter(), &adapters[0]);
    assert_eq!(open(Gpu::builder().adapter(adapters[0].name.to_uppercase())).adapter(), &adapters[0]);
    for missing in ["no such card".to_owned(), adapters.len().to_string()] {
        let error = Gpu::builder().adapter(missing).open().unwrap_err();
        assert!(matches!(error, Error::NoAdapter { .. }) && error.to_string().contains(&format!("0: {}", adapters[0])));
    }
}

#[test]
fn requiring_a_gpu_refuses_exactly_the_software_adapters() {
    let is_refused = matches!(Gpu::builder().require_gpu(true).open(), Err(Error::NoAdapter { .. }));
    assert_eq!(is_refused, gpu().adapter().kind == AdapterKind::Software);
}

#[test]
fn the_baseline_tier_has_webgpus_defaults() {
    let gpu = open(Gpu::builder().tier(Tier::Baseline));
    let has = gpu.capabilities();
    assert!(!has.native_f64 && !has.native_i64 && !has.subgroups);
    assert_eq!((has.binding_bytes, has.storage_bindings), (128 << 20, 8));
    assert_eq!((has.workgroup_invocations, has.workgroup_memory_bytes), (256, 16 << 10));
}

#[test]
fn limits_and_features_only_go_down() {
    let options = Gpu::builder().limit(Limit::BindingBytes, 4096).limit(Limit::StorageBindings, u64::MAX);
    let small = open(options.without(Feature::Subgroups));
    assert_eq!(small.capabilities().storage_bindings, gpu().capabilities().storage_bindings);
    assert!(!small.capabilities().subgroups);
    assert_eq!(small.capabilities().binding_bytes, 4096);
    let error = small.zeros::<u32>(1 << 27).unwrap_err();
    assert!(matches!(error, Error::Limit { requested: 0x2000_0000, limit: 0x1000_0000, .. }));
    insta::assert_snapshot!(error, @"bytes in an array of 134217728 u32 on this adapter: 536870912 is past the limit of 268435456");
    assert!(matches!(gpu().zeros::<f64>(usize::MAX), Err(Error::Limit { .. })));
}

#[test]
fn a_kernel_that_needs_more_than_the_device_has_is_a_limit_error() {
    let small = open(Gpu::builder().limit(Limit::WorkgroupInvocations, 64));
    let error = small.record().fill(&mut small.zeros(1).unwrap(), 1u32).unwrap_err();
    insta::assert_snapshot!(error, @"invocations in a workgroup of gpu/fill<u32>: 256 is past the limit of 64");
}

#[test]
fn a_job_is_right_while_other_threads_compile_its_kernels() {
    let (gpu, text) = (open(Gpu::builder()), b"so much depends upon a red wheel barrow ".repeat(40));
    internals::retune(&gpu, &[("AHEAD_ON_ANY_ADAPTER", 1)]);
    let packed = Bzip2::compress(&gpu, 9).run(&text).unwrap();
    let mut unpacked = Vec::new();
    bzip2::read::BzDecoder::new(&packed[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, text);
}

#[test]
fn pipelines_are_compiled_lazily_or_ahead_of_time_and_only_once() {
    let gpu = open(Gpu::builder());
    assert_eq!(internals::program_count(&gpu), 0);
    gpu.precompile::<f32>(Family::Arrays).unwrap();
    let compiled = internals::program_count(&gpu);
    let (source, mut destination) = (gpu.upload(&[1.0f32; 8]).unwrap(), gpu.zeros(9).unwrap());
    let mut rec = gpu.record();
    rec.fill(&mut destination, 2.0).unwrap();
    rec.copy(&source, destination.slice_mut(1..).unwrap()).unwrap();
    assert_eq!(internals::program_count(&gpu), compiled);
}

#[test]
fn timestamps_lie_within_the_wall_clock() {
    let mut array = gpu().zeros::<u32>(1 << 22).unwrap();
    let start = std::time::Instant::now();
    let mut rec = gpu().record();
    let timing = rec.timed(|rec| rec.fill(&mut array, 1));
    rec.submit().unwrap();
    assert_eq!(timing.is_ok(), gpu().capabilities().timestamps);
    if let Ok(timing) = timing {
        let time = timing.wait().unwrap();
        assert!(!time.is_zero() && time <= start.elapsed(), "{time:?}");
    }
}

#[test]
fn threads_open_list_and_close_devices_at_once() {
    std::thread::scope(|scope| {
        for value in 0..4u32 {
            scope.spawn(move || {
                for _ in 0..3 {
                    assert!(Adapter::list().contains(gpu().adapter()));
                    assert_eq!(open(Gpu::builder()).upload(&[value]).unwrap().to_vec().unwrap(), [value]);
                }
            });
        }
    });
}

#[test]
fn threads_share_a_device() {
    std::thread::scope(|scope| {
        for seed in 0..8 {
            scope.spawn(move || {
                for round in 0..20 {
                    let mut expected = Random(seed * 100 + round).words(3000);
                    let (source, mut copy) = (gpu().upload(&expected).unwrap(), gpu().zeros(3000).unwrap());
                    let mut rec = gpu().record();
                    rec.copy(&source, &mut copy).unwrap();
                    rec.fill(copy.slice_mut(..100).unwrap(), expected[0]).unwrap();
                    rec.submit().unwrap();
                    let first = expected[0];
                    expected[..100].fill(first);
                    assert_same(&copy.to_vec().unwrap(), &expected, seed);
                }
            });
        }
    });
}
