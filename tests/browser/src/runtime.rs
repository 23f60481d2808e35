//! Devices, transfers and recording.

use lanework::interop::wgpu31;
use lanework::primitives::{Compact, Sum, scan, sort};
use lanework::{Adapter, Complex, Error, Family, Gpu, Result, f16};

use crate::support::{LEN, assert_same, below, fetch, mapped, numbers, tests, with_bindings, words};

tests![
    the_adapter_is_listed,
    transfers_of_several_chunks_round_trip,
    views_of_bytes_leave_their_neighbours,
    conversions_round_as_the_host_does,
    a_read_back_can_be_polled,
    recorded_work_is_timed,
    arrays_may_be_longer_than_a_binding,
    work_goes_into_the_callers_encoder,
    memory_is_counted_and_freed
];

async fn the_adapter_is_listed(gpu: &Gpu) -> Result<()> {
    assert_eq!(Adapter::list_async().await, [gpu.adapter().clone()]);
    assert_eq!(gpu.adapter().backend, "webgpu");
    Ok(())
}

async fn transfers_of_several_chunks_round_trip(gpu: &Gpu) -> Result<()> {
    let data = words(1, LEN).repeat(430);
    assert!(gpu.upload(&data)?.read()?.await? == data);
    assert!(gpu.zeros::<u32>(0)?.read()?.await?.is_empty());
    Ok(())
}

async fn views_of_bytes_leave_their_neighbours(gpu: &Gpu) -> Result<()> {
    let mut expected = mapped(&words(1, 1001), |word| word as u8);
    let (mut bytes, source, rec) = (gpu.upload(&expected)?, gpu.upload(b"abcdefghijk")?, &mut gpu.record());
    bytes.slice_mut(3..10)?.write(b"written")?;
    rec.fill(bytes.slice_mut(301..777)?, 9)?;
    rec.copy(source.slice(1..)?, bytes.slice_mut(990..1000)?)?;
    expected[3..10].copy_from_slice(b"written");
    expected[301..777].fill(9);
    expected[990..1000].copy_from_slice(b"bcdefghijk");
    assert_same(&fetch(rec, bytes.slice(1..)?).await?, &expected[1..]);
    Ok(())
}

async fn conversions_round_as_the_host_does(gpu: &Gpu) -> Result<()> {
    let (doubles, rec) = (mapped(&numbers::<f64>(1, 1000), |value| value / 3.0), &mut gpu.record());
    let (mut singles, mut halves, mut wide) = (gpu.zeros::<f32>(1000)?, gpu.zeros(1000)?, gpu.zeros(1000)?);
    rec.convert(&gpu.upload(&doubles)?, &mut singles)?;
    rec.convert(&singles, &mut halves)?;
    assert_same(&fetch(rec, &singles).await?, &mapped(&doubles, |value| value as f32));
    assert_same(&fetch(rec, &halves).await?, &mapped(&doubles, |value| f16::from_f32(value as f32)));
    rec.convert(&gpu.upload(&numbers::<Complex<f32>>(2, 1000))?, &mut wide)?;
    assert_same(&fetch(rec, &wide).await?, &numbers::<Complex<f64>>(2, 1000));
    Ok(())
}

/// Gives the page its turns until `poll` has an answer.
async fn polled<T>(gpu: &Gpu, mut poll: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    loop {
        if let Some(answer) = poll()? {
            return Ok(answer);
        }
        gpu.zeros::<u32>(1)?.read()?.await?;
    }
}

async fn a_read_back_can_be_polled(gpu: &Gpu) -> Result<()> {
    let array = gpu.upload(&[4u32, 5])?;
    let mut readback = array.read()?;
    assert_eq!(readback.try_take()?, None);
    assert_eq!(polled(gpu, || readback.try_take()).await?, [4, 5]);

    let abandoned = gpu.record().read(&array)?;
    assert!(matches!(abandoned.await, Err(Error::NotSubmitted { .. })));
    Ok(())
}

async fn recorded_work_is_timed(gpu: &Gpu) -> Result<()> {
    let (mut array, mut rec) = (gpu.zeros(1 << 22)?, gpu.record());
    let mut timing = rec.timed(|rec| rec.fill(&mut array, 7u32))?;
    rec.submit()?;
    let seconds = polled(gpu, || timing.try_take()).await?.as_secs_f64();
    assert!(seconds > 0.0 && seconds < 60.0, "{seconds} s");
    Ok(())
}

async fn arrays_may_be_longer_than_a_binding(gpu: &Gpu) -> Result<()> {
    let gpu = with_bindings(gpu, 1 << 16)?;
    let (mut expected, rec) = (below(50_000, 1, LEN), &mut gpu.record());
    let (mut keys, mut sums) = (gpu.upload(&expected)?, gpu.zeros(LEN)?);
    assert_eq!(wgpu31::segments(&keys).len(), 2);
    sort::keys(rec, &mut keys)?;
    scan::inclusive(rec, &keys, &mut sums, Sum)?;
    expected.sort_unstable();
    assert_same(&fetch(rec, &keys).await?, &expected);

    let (mut distinct, mut count, mut first) = (gpu.zeros(LEN)?, gpu.zeros(1)?, expected[..19_000].to_vec());
    Compact::unique().length(&gpu.upload(&[19_000])?).record(rec, &keys, &mut distinct, &mut count)?;
    first.dedup();
    assert_eq!(fetch(rec, &count).await?, [first.len() as u32]);
    assert_same(&fetch(rec, &distinct).await?[..first.len()], &first);

    (1..LEN).for_each(|at| expected[at] = expected[at].wrapping_add(expected[at - 1]));
    assert_same(&fetch(rec, &sums).await?, &expected);
    Ok(())
}

async fn work_goes_into_the_callers_encoder(gpu: &Gpu) -> Result<()> {
    let (device, queue) = wgpu31::device(gpu);
    let borrowed = wgpu31::borrow(&Gpu::builder().tier(gpu.tier()), &device, &queue)?;
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
    let mut array = wgpu31::wrap::<u32>(&borrowed, &buffer, ..)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut rec = wgpu31::record_into(&borrowed, &mut encoder);
    rec.fill(array.slice_mut(1..3)?, 8)?;
    let readback = rec.read(&array)?;
    drop(rec);
    queue.submit([encoder.finish()]);
    assert_eq!(readback.await?, [0, 8, 8, 0]);
    Ok(())
}

async fn memory_is_counted_and_freed(gpu: &Gpu) -> Result<()> {
    gpu.precompile::<u32>(Family::Arrays)?;
    gpu.trim();
    let (before, array) = (gpu.memory().device_bytes, gpu.zeros::<u32>(1000)?);
    assert_eq!(gpu.memory().device_bytes, before + 4000);
    drop(array);
    assert_eq!(gpu.memory().device_bytes, before);
    Ok(())
}
