//! Work that the back end refuses or aborts is an error, and never stale data.

use std::sync::atomic::Ordering::Relaxed;

use lanework::internals::{Kernel, launch, loads, sabotage};
use lanework::interop::wgpu31;
use lanework::{Array, Error, Gpu, Result};

use super::borrowed::callers_device;
use crate::support::open;

#[track_caller]
fn assert_aborted<T: std::fmt::Debug>(outcome: Result<T>) {
    assert!(matches!(&outcome, Err(Error::DeviceLost { reason, .. }) if reason.contains("aborted")), "{outcome:?}");
}

/// An array of sevens that has been read back, so that a staging buffer holds them too.
fn sevens(gpu: &Gpu) -> Array<u32> {
    let array = gpu.upload(&[7; 100]).unwrap();
    assert_eq!(array.to_vec().unwrap(), [7; 100]);
    array
}

fn fill_three_times(rec: &mut lanework::Recorder<'_>, array: &mut Array<u32>) {
    (1..=3).for_each(|value| rec.fill(&mut *array, value).unwrap());
}

#[test]
fn every_way_to_learn_of_aborted_work_is_an_error() {
    type Way = fn(&Gpu, &Array<u32>) -> Result<()>;
    let ways: [Way; 4] = [
        |_, array| array.to_vec().map(drop),
        |gpu, _| gpu.wait(),
        |gpu, _| gpu.upload(&[1u32])?.to_vec().map(drop),
        |gpu, array| {
            let readback = array.read()?;
            wgpu31::device(gpu).0.poll(wgpu31::wgpu::PollType::wait_indefinitely()).unwrap();
            pollster::block_on(readback).map(drop)
        },
    ];
    for (dispatch, learn) in [0, 1, 2, 2].into_iter().zip(ways) {
        let gpu = open(Gpu::builder());
        let (mut array, mut rec) = (sevens(&gpu), gpu.record());
        sabotage(&gpu).dispatch.set(Some(dispatch));
        fill_three_times(&mut rec, &mut array);
        rec.submit().unwrap();
        assert_aborted(learn(&gpu, &array));
        assert_aborted(gpu.zeros::<u32>(1));
    }
}

#[test]
fn a_read_back_before_the_abort_is_whole() {
    let gpu = open(Gpu::builder());
    let (mut array, mut rec) = (sevens(&gpu), gpu.record());
    sabotage(&gpu).dispatch.set(Some(3));
    fill_three_times(&mut rec, &mut array);
    let before = rec.read(&array).unwrap();
    rec.fill(&mut array, 4).unwrap();
    let after = rec.read(&array).unwrap();
    rec.submit().unwrap();
    assert_eq!(before.wait().unwrap(), [3; 100]);
    assert_aborted(after.wait());
}

#[test]
fn an_aborted_copy_does_not_give_what_the_staging_buffer_held() {
    let gpu = open(Gpu::builder());
    let (zeros, _sevens) = (gpu.zeros::<u32>(100).unwrap(), sevens(&gpu));
    sabotage(&gpu).read_back.set(Some(0));
    assert_aborted(zeros.to_vec());
}

#[test]
fn on_metal_an_upload_has_a_mark_of_its_own() {
    let gpu = open(Gpu::builder());
    sabotage(&gpu).is_metal.store(true, Relaxed);
    for data in [vec![7u32; 100], vec![7; 1 << 19]] {
        let mut array = gpu.zeros(data.len()).unwrap();
        assert_eq!(Vec::from_iter(loads(&gpu, || array.write(&data).unwrap()).iter().map(|load| load.passes)), [1]);
        assert_eq!(array.to_vec().unwrap(), data);
    }
}

#[test]
fn work_that_is_aborted_in_the_callers_encoder_is_an_error() {
    for (aborts_copy, reads_there) in [(false, false), (false, true), (true, true)] {
        let (device, queue, gpu) = callers_device();
        let (mut array, mut encoder) = (sevens(&gpu), device.create_command_encoder(&Default::default()));
        let mut rec = wgpu31::record_into(&gpu, &mut encoder);
        if aborts_copy { &sabotage(&gpu).read_back } else { &sabotage(&gpu).dispatch }.set(Some(0));
        fill_three_times(&mut rec, &mut array);
        let readback = reads_there.then(|| rec.read(&array).unwrap());
        drop(rec);
        queue.submit([encoder.finish()]);
        assert_aborted(readback.map_or_else(|| array.to_vec(), |readback| readback.wait()));
    }
}

#[test]
fn on_metal_a_pass_in_the_callers_encoder_that_never_starts_is_an_error_and_a_later_one_is_not() {
    let (device, queue, gpu) = callers_device();
    sabotage(&gpu).is_metal.store(true, Relaxed);
    let mut array = sevens(&gpu);
    let fill = |array: &mut Array<u32>| {
        let mut encoder = device.create_command_encoder(&Default::default());
        fill_three_times(&mut wgpu31::record_into(&gpu, &mut encoder), array);
        queue.submit([encoder.finish()]);
    };
    let before = array.read().unwrap();
    fill(&mut array);
    assert_eq!(array.to_vec().unwrap(), [3; 100]);
    assert_eq!(before.wait().unwrap(), [7; 100]);

    sabotage(&gpu).pass.set(Some(0));
    fill(&mut array);
    assert_aborted(array.to_vec());
}

#[test]
fn a_shader_that_only_the_back_end_refuses_is_an_error_that_names_it() {
    static UNSET: Kernel = Kernel::with_text(
        "unset_override",
        "override amount: u32;\n#write x: u32\nfn run(group: u32, lane: u32) { x_set(0u, amount); }",
    );
    let gpu = open(Gpu::builder());
    let (mut array, mut rec) = (sevens(&gpu), gpu.record());
    for _ in 0..2 {
        let error = launch(&mut rec, UNSET.plain()).write("x", &mut array).workgroups(1).unwrap_err();
        assert!(
            matches!(&error, Error::Shader { message, .. } if message.contains("refused unset_override")),
            "{error}"
        );
    }
    rec.fill(&mut array, 1).unwrap();
    assert_eq!(rec.submit().and_then(|()| array.to_vec()).unwrap(), [1; 100]);
}
