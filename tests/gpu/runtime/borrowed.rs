//! Running on the caller's device, buffers and encoders.

use lanework::interop::wgpu31::{self, wgpu};
use lanework::primitives::{Compact, histogram, list};
use lanework::solve::Cg;
use lanework::sparse::{Csr, Stencil};
use lanework::{Error, Gpu};
use wgpu::BufferUsages;

use crate::support::{gpu, open};

/// A device with WebGPU's defaults, as a caller who knows nothing of lanework would open it.
pub fn callers_device() -> (wgpu::Device, wgpu::Queue, Gpu) {
    callers_device_with(|_| Default::default())
}

fn callers_device_with(ask: fn(&wgpu::Adapter) -> (wgpu::Features, wgpu::Limits)) -> (wgpu::Device, wgpu::Queue, Gpu) {
    let backends = wgpu::Backends::from_comma_list(gpu().adapter().backend);
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let adapter = adapters.iter().find(|adapter| adapter.get_info().name == gpu().adapter().name).unwrap();
    let (required_features, required_limits) = ask(adapter);
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let gpu = wgpu31::borrow(&Gpu::builder(), &device, &queue).unwrap();
    lanework::internals::poison_scratch(&gpu);
    (device, queue, gpu)
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

#[test]
fn a_borrowed_device_keeps_its_own_features_and_limits() {
    let (_, _, gpu) = callers_device();
    let has = gpu.capabilities();
    assert!(!has.native_f64 && !has.subgroups && !has.timestamps);
    assert_eq!((has.binding_bytes, has.workgroup_memory_bytes), (128 << 20, 16 << 10));
    assert!(matches!(gpu.record().timed(|_| Ok(())), Err(Error::Unsupported { .. })));
}

#[test]
fn a_caller_who_asks_for_the_requirements_gets_what_our_own_device_has() {
    let ours = open(Gpu::builder().limit(lanework::Limit::SubmissionMicroseconds, 10_000));
    assert_eq!(callers_device_with(wgpu31::requirements).2.capabilities(), ours.capabilities());
}

#[test]
fn a_callers_buffer_need_not_hold_whole_packs() {
    let (device, queue, gpu) = callers_device();
    let buffer = buffer(&device, 28, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
    queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&[1u32, 2, 3, 4, 5, 6, 7]));
    let mut tail = wgpu31::wrap::<u32>(&gpu, &buffer, 4..).unwrap();
    assert_eq!(wgpu31::segments(&tail), [(buffer.clone(), 16..28)]);
    let mut rec = gpu.record();
    rec.fill(&mut tail, 9).unwrap();
    rec.submit().unwrap();
    assert_eq!(wgpu31::wrap::<u32>(&gpu, &buffer, ..).unwrap().to_vec().unwrap(), [1, 2, 3, 4, 9, 9, 9]);
    assert!(matches!(wgpu31::wrap::<u32>(&gpu, &buffer, ..8), Err(Error::Shape { .. })));
}

#[test]
fn misused_buffers_are_refused_before_the_callers_encoder_is_touched() {
    let (device, queue, borrowed) = callers_device();
    let shared = buffer(&device, 1024, BufferUsages::STORAGE);
    let first = wgpu31::wrap::<u32>(&borrowed, &shared, ..64).unwrap();
    let mut second = wgpu31::wrap::<u32>(&borrowed, &shared, 64..128).unwrap();
    let foreign = gpu().zeros::<u32>(64).unwrap();

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut rec = wgpu31::record_into(&borrowed, &mut encoder);
    let (aliased, elsewhere) =
        (rec.copy(&first, &mut second).unwrap_err(), rec.copy(&foreign, &mut second).unwrap_err());
    assert!(matches!((&aliased, &elsewhere), (Error::Aliased { .. }, Error::WrongDevice { .. })));
    insta::assert_snapshot!(aliased, @"`source` and `destination` of gpu/copy<u32> share a buffer that is written; use separate buffers or an in-place operation");
    insta::assert_snapshot!(elsewhere, @"`source` of gpu/copy<u32> belongs to another device; read it back and upload it to this one");
    insta::assert_snapshot!(rec.read(&first).unwrap_err(), @"the array to read wraps a buffer that was created without COPY_SRC usage");
    insta::assert_snapshot!(rec.flush().unwrap_err(), @"this recorder writes into the caller's encoder, which only the caller can submit");
    drop(rec);
    // wgpu would panic here if any of those had reached the encoder.
    queue.submit([encoder.finish()]);

    let uniform = buffer(&device, 16, BufferUsages::UNIFORM);
    assert!(matches!(wgpu31::wrap::<u32>(&borrowed, &uniform, ..), Err(Error::InvalidArgument { .. })));
    assert!(matches!(wgpu31::wrap::<u32>(gpu(), &shared, ..), Err(Error::WrongDevice { .. })));
    let (_, other_queue) = wgpu31::device(gpu());
    assert!(matches!(wgpu31::borrow(&Gpu::builder(), &device, &other_queue), Err(Error::WrongDevice { .. })));
}

#[test]
fn arguments_that_meet_in_different_launches_cannot_share_a_buffer_either() {
    let (device, _) = wgpu31::device(gpu());
    let shared = buffer(&device, 1024, BufferUsages::STORAGE);
    let (input, mut output) =
        (wgpu31::wrap::<u32>(gpu(), &shared, ..1).unwrap(), wgpu31::wrap(gpu(), &shared, 64..65).unwrap());
    let (b, mut x) = (wgpu31::wrap::<f32>(gpu(), &shared, ..1).unwrap(), wgpu31::wrap(gpu(), &shared, 64..65).unwrap());
    let a = Csr::new(gpu(), &Stencil::Poisson2d.triplets(1).unwrap()).unwrap();
    let (other, mut kept) = (gpu().zeros::<u32>(1).unwrap(), gpu().zeros(1).unwrap());
    let rec = &mut gpu().record();
    let outcomes = [
        histogram::even(rec, &input, 0..=9, &mut output),
        list::rank(rec, &input, &mut output),
        Compact::unique().length(&input).record(rec, &other, &mut kept, &mut output),
        Cg::new(&a).solve(&b, &mut x).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Aliased { .. }))), "{outcomes:?}");
}

#[test]
fn a_readback_in_a_callers_encoder_arrives_once_that_is_submitted() {
    let (device, queue, gpu) = callers_device();
    let array = gpu.upload(&[5u32, 6]).unwrap();
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut rec = wgpu31::record_into(&gpu, &mut encoder);
    let (early, mut late) = (rec.read(&array).unwrap(), rec.read(&array).unwrap());
    drop(rec);
    assert_eq!(late.try_take().unwrap(), None);
    assert!(matches!(early.wait(), Err(Error::NotSubmitted { .. })));
    queue.submit([encoder.finish()]);
    assert_eq!(late.wait().unwrap(), [5, 6]);
}

#[test]
fn a_lost_device_is_an_error_whether_owned_or_borrowed() {
    type Call = fn(&Gpu, &mut lanework::Array<u32>) -> lanework::Result<()>;
    let calls: [Call; 5] = [
        |_, array| array.to_vec().map(drop),
        |_, array| array.write(&vec![1; array.len()]),
        |gpu, _| gpu.upload(&[1u32]).map(drop),
        |gpu, _| gpu.wait(),
        |gpu, array| {
            let mut rec = gpu.record();
            rec.fill(array, 1).and_then(|()| rec.submit())
        },
    ];
    for (index, call) in calls.into_iter().enumerate() {
        for gpu in [open(Gpu::builder()), callers_device().2] {
            let mut array = gpu.zeros::<u32>(1 << 19).unwrap();
            wgpu31::device(&gpu).0.destroy();
            let outcome = call(&gpu, &mut array);
            assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "call {index}: {outcome:?}");
        }
    }
}
