//! Arrays that are longer than a binding.

use lanework::interop::wgpu31::{self, wgpu};
use lanework::primitives::{gather, scatter};
use lanework::{Element, Error, Gpu, Limit, dense};

use super::borrowed::callers_device;
use crate::support::{Random, assert_same, narrow_gpu, open};

fn moves_across_segments<T: Element + PartialEq + std::fmt::Debug>(make: fn(u32) -> T) {
    let (gpu, mut random) = (narrow_gpu(), Random(1));
    let len = 50_000 / size_of::<T>() + 1;
    let mut data = |len| random.words(len).into_iter().map(make).collect::<Vec<_>>();
    let (first, mut expected, written) = (data(len), data(len), data(len / 4));
    let (source, mut array) = (gpu.upload(&first).unwrap(), gpu.upload(&expected).unwrap());
    assert_eq!(wgpu31::segments(&array).len(), 13);

    array.slice_mut(3..3 + len / 4).unwrap().write(&written).unwrap();
    expected[3..3 + len / 4].copy_from_slice(&written);
    let mut rec = gpu.record();
    rec.fill(array.slice_mut(len / 4 + 5..len / 2).unwrap(), first[0]).unwrap();
    expected[len / 4 + 5..len / 2].fill(first[0]);
    rec.copy(source.slice(7..7 + len / 3).unwrap(), array.slice_mut(len / 2 + 1..=len / 2 + len / 3).unwrap()).unwrap();
    expected[len / 2 + 1..=len / 2 + len / 3].copy_from_slice(&first[7..7 + len / 3]);
    let middle = rec.read(array.slice(1..len - 1).unwrap()).unwrap();
    rec.submit().unwrap();
    assert_same(&middle.wait().unwrap(), &expected[1..len - 1], "the recorded read");
    assert_same(&array.to_vec().unwrap(), &expected, "the whole array");
}

#[test]
fn transfers_copies_and_fills_cross_segments_at_any_offset() {
    moves_across_segments(|word| word as u8);
    moves_across_segments(|word| word);
    moves_across_segments(f64::from);
}

#[test]
fn a_conversion_crosses_segments_that_end_at_different_elements() {
    let (gpu, exact) = (narrow_gpu(), Random(2).scalars::<f64>(9000));
    let (source, mut rounded, mut rec) = (gpu.upload(&exact).unwrap(), gpu.zeros::<f32>(9000).unwrap(), gpu.record());
    rec.convert(source.slice(5..).unwrap(), rounded.slice_mut(..8995).unwrap()).unwrap();
    rec.submit().unwrap();
    let expected: Vec<_> = exact[5..].iter().map(|&value| value as f32).chain([0.0; 5]).collect();
    assert_same(&rounded.to_vec().unwrap(), &expected, "the conversion");
}

#[test]
fn a_kernel_that_knows_nothing_of_sections_reaches_every_segment_of_its_views() {
    let (gpu, mut random) = (narrow_gpu(), Random(3));
    let values = random.words(2900);
    // The source has three segments, or two where a launch has only eight bindings.
    let len = if gpu.capabilities().storage_bindings > 8 { 1500 } else { 1040 };
    let order: Vec<u32> = (0..len).map(|index| (index * 7 % len) as u32).collect();
    let (source, indices) = (gpu.upload(&values).unwrap(), gpu.upload(&order).unwrap());
    let (mut picked, mut back, mut rec) = (gpu.zeros(len).unwrap(), gpu.zeros(len).unwrap(), gpu.record());
    gather(&mut rec, source.slice(1000..1000 + len).unwrap(), &indices, &mut picked).unwrap();
    scatter(&mut rec, &picked, &indices, &mut back).unwrap();
    dense::axpy(&mut rec, 2, source.slice(..len).unwrap(), &mut back).unwrap();
    rec.submit().unwrap();
    let expected: Vec<_> = order.iter().map(|&index| values[1000 + index as usize]).collect();
    assert_same(&picked.to_vec().unwrap(), &expected, "the gather");
    let expected: Vec<_> = (0..len).map(|at| values[at].wrapping_mul(2).wrapping_add(values[1000 + at])).collect();
    assert_same(&back.to_vec().unwrap(), &expected, "the scatter and the sum");
}

#[test]
fn views_of_more_segments_than_the_adapter_binds_are_an_error_that_names_the_limit() {
    let gpu = open(Gpu::builder().limit(Limit::BindingBytes, 4096).limit(Limit::StorageBindings, 8));
    let (source, indices) = (gpu.zeros::<u32>(10_000).unwrap(), gpu.zeros(4).unwrap());
    let error = gather(&mut gpu.record(), &source, &indices, &mut gpu.zeros(4).unwrap()).unwrap_err();
    assert!(matches!(error, Error::Limit { limit: 8, .. }));
    insta::assert_snapshot!(error, @"storage bindings of 4096 bytes that primitives/gather/gather<u32, indexed> needs for its arrays: 14 is past the limit of 8");
}

#[test]
fn a_callers_buffer_may_be_longer_than_a_binding() {
    let (device, queue, _) = callers_device();
    let gpu = wgpu31::borrow(&Gpu::builder().limit(Limit::BindingBytes, 4096), &device, &queue).unwrap();
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor { label: None, size: 12_000, usage, mapped_at_creation: false };
    let mut array = wgpu31::wrap::<u32>(&gpu, &device.create_buffer(&descriptor), 101..2901).unwrap();
    let (mut keys, mut rec) = (Random(4).words(2800), gpu.record());
    array.write(&keys).unwrap();
    lanework::primitives::sort::keys(&mut rec, &mut array).unwrap();
    rec.submit().unwrap();
    keys.sort_unstable();
    assert_same(&array.to_vec().unwrap(), &keys, "the sorted keys");
}
