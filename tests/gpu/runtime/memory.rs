use std::sync::Arc;

use lanework::interop::wgpu31;
use lanework::{AdapterKind, Error, Gpu, Limit, internals};

use crate::support::open;

#[test]
fn the_count_of_bytes_follows_arrays_and_remembers_the_peak() {
    let gpu = open(Gpu::builder());
    let (small, large) = (gpu.zeros::<u32>(1000).unwrap(), gpu.zeros::<f64>(1000).unwrap());
    assert_eq!(gpu.memory().device_bytes, 12_000);
    drop(large);
    assert_eq!((gpu.memory().device_bytes, gpu.memory().peak_device_bytes), (4000, 12_000));
    gpu.reset_peak();
    drop(small);
    assert_eq!((gpu.memory().device_bytes, gpu.memory().peak_device_bytes), (0, 4000));
}

#[test]
fn arrays_with_allocations_of_their_own_start_as_zeros_and_hold_their_data() {
    let gpu = open(Gpu::builder());
    internals::retune(&gpu, &[("DEDICATED_ON_ANY_ADAPTER", 1), ("SMALLEST_DEDICATED", 1 << 16)]);
    let data = Vec::from_iter(1..=20_001u32);
    // Later rounds get memory that earlier ones have written.
    for _ in 0..4 {
        let (source, mut copy, mut rec) = (gpu.upload(&data).unwrap(), gpu.zeros(data.len()).unwrap(), gpu.record());
        assert_eq!(copy.to_vec().unwrap(), vec![0; data.len()]);
        if cfg!(target_os = "linux") && gpu.adapter().backend == "vulkan" {
            let from_wgpu = wgpu31::device(&gpu).0.generate_allocator_report().unwrap().allocations;
            assert!(from_wgpu.iter().all(|allocation| !(80_004..90_000).contains(&allocation.size)));
        }
        let mut scratch = internals::scratch::<u32>(&mut rec, data.len()).unwrap();
        rec.copy(&source, &mut scratch).unwrap();
        rec.copy(&scratch, &mut copy).unwrap();
        drop(source);
        // This may not take the memory of `source`, which recorded work has yet to read.
        let other = gpu.upload(&vec![7u32; data.len() - 100]).unwrap();
        rec.submit().unwrap();
        assert_eq!(other.to_vec().unwrap(), vec![7; data.len() - 100]);
        assert_eq!(copy.to_vec().unwrap(), data);
    }
}

#[test]
fn scratch_and_staging_are_reused_until_they_are_trimmed() {
    let gpu = open(Gpu::builder());
    let round = || {
        let mut rec = gpu.record();
        let scratch = internals::scratch::<f32>(&mut rec, 50_000).unwrap();
        let poison = rec.read(&scratch).unwrap();
        rec.submit().unwrap();
        assert!(poison.wait().unwrap().iter().all(|value| value.is_nan()));
        gpu.upload(&vec![1u32; 1 << 19]).unwrap().to_vec().unwrap();
        gpu.memory()
    };
    round();
    let settled = round();
    assert!(settled.device_bytes >= 200_000 && settled.staging_bytes >= 4 << 20);
    assert_eq!([round(), round()], [settled; 2]);
    gpu.trim();
    assert_eq!((gpu.memory().device_bytes, gpu.memory().staging_bytes), (0, 0));
}

#[test]
fn running_out_of_memory_frees_idle_scratch_and_then_is_an_error() {
    let gpu = open(Gpu::builder().limit(Limit::MemoryBytes, 1 << 20));
    drop(internals::scratch::<u32>(&mut gpu.record(), 200_000).unwrap());
    let held = gpu.upload(&vec![7u32; 200_000]).unwrap();
    let error = gpu.zeros::<u32>(100_000).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { .. }));
    insta::assert_snapshot!(error, @"out of device memory: 400000 bytes were requested with 800000 in use");
    assert_eq!(held.to_vec().unwrap(), vec![7; 200_000]);
}

/// A software adapter grants every request, and none of these arrays is ever touched.
#[test]
fn an_adapter_that_shares_the_hosts_memory_refuses_more_than_two_thirds_of_it() {
    let gpu = open(Gpu::builder());
    let Some(cap) = gpu.capabilities().memory_bytes else {
        return assert_eq!(gpu.adapter().kind, AdapterKind::Discrete);
    };
    if let Ok(facts) = std::fs::read_to_string("/proc/meminfo") {
        let kibibytes: u64 = facts.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!(cap <= kibibytes * 1024 / 3 * 2, "{cap} of {kibibytes} KiB");
    }
    assert!(matches!(gpu.zeros::<u8>(cap as usize + 1), Err(Error::Limit { .. })));
    if gpu.adapter().kind == AdapterKind::Software && gpu.adapter().backend == "vulkan" {
        let arrays: Result<Vec<_>, _> = (0..=cap >> 26).map(|_| gpu.zeros::<u8>(1 << 26)).collect();
        assert!(matches!(arrays, Err(Error::OutOfMemory { .. })), "{arrays:?}");
        assert_eq!(gpu.upload(&[7u32]).unwrap().to_vec().unwrap(), [7]);
    }
}

#[test]
fn dropping_the_last_handle_frees_the_device() {
    let gpu = open(Gpu::builder());
    // The device owns its error handler, so the witness lives exactly as long as the device.
    let witness = Arc::new(());
    let watcher = Arc::downgrade(&witness);
    wgpu31::device(&gpu).0.on_uncaptured_error(Arc::new(move |error| panic!("{error} {witness:?}")));
    let mut array = gpu.upload(&vec![1u32; 1 << 19]).unwrap();
    let mut rec = gpu.record();
    drop(internals::scratch::<u32>(&mut rec, 100).unwrap());
    rec.fill(&mut array, 2).unwrap();
    rec.submit().unwrap();
    drop(gpu);
    assert_eq!(array.to_vec().unwrap()[0], 2);
    assert!(watcher.upgrade().is_some());
    drop(array);
    assert!(watcher.upgrade().is_none());
}

#[test]
fn a_dropped_array_is_reused_only_when_no_unsubmitted_work_can_reach_it() {
    const LEN: usize = 1 << 18;
    let gpu = open(Gpu::builder());
    let filled = |value: u32| {
        let mut rec = gpu.record();
        let mut array = internals::unwritten(&mut rec, LEN).unwrap();
        rec.fill(&mut array, value).unwrap();
        rec.submit().unwrap();
        array
    };
    let mebibytes = || gpu.memory().device_bytes >> 20;
    drop(filled(1));
    assert_eq!(mebibytes(), 1);
    let (second, mut late) = (filled(2), gpu.record());
    assert_eq!(mebibytes(), 1);

    let read_late = late.read(second.slice(..1).unwrap()).unwrap();
    drop(second);
    let third = filled(3);
    late.submit().unwrap();
    assert_eq!((read_late.wait().unwrap(), mebibytes()), (vec![2], 2));

    // A buffer that the caller has seen is freed, and so is one that would raise the peak.
    drop(wgpu31::segments(&third));
    drop(third);
    assert_eq!(mebibytes(), 1);
    gpu.reset_peak();
    drop(gpu.zeros::<u32>(LEN).unwrap());
    assert_eq!(mebibytes(), 0);
}
