use std::task::{Context, Waker};

use lanework::{Complex, Element, Error, WgslType};
use proptest::prelude::*;

use crate::support::{Random, assert_same, gpu, seeded};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Triple([u32; 3]);

impl Element for Triple {
    const WGSL: WgslType = WgslType::new::<Self>("Triple", "struct Triple { a: u32, b: u32, c: u32 } // $x #use y");
}

#[test]
fn uploads_come_back_unchanged() {
    for len in [0, 1, 5, 262_144, 262_145, 524_289, (4 << 20) + 3] {
        let data = Random(len as u64).words(len);
        let array = gpu().upload(&data).unwrap();
        assert_same(&array.to_vec().unwrap(), &data, "streamed");
        assert_same(&array.read().unwrap().wait().unwrap(), &data, "as one handle");
    }
}

#[test]
fn new_arrays_are_zero() {
    assert_eq!(gpu().zeros::<f64>(1000).unwrap().to_vec().unwrap(), vec![0.0; 1000]);
}

#[test]
fn a_readback_can_be_polled_and_taken_once() {
    let mut readback = gpu().upload(&[3u32, 1, 4]).unwrap().read().unwrap();
    let data = std::iter::repeat_with(|| readback.try_take().unwrap()).flatten().next();
    assert_eq!(data.unwrap(), [3, 1, 4]);
    insta::assert_snapshot!(readback.try_take().unwrap_err(), @"this read-back has already been taken");
}

#[test]
fn a_readback_is_a_future_that_polling_the_device_completes() {
    let array = gpu().upload(&[2.5f32, -1.0]).unwrap();
    let mut rec = gpu().record();
    let mut readback = rec.read(&array).unwrap();
    assert!(std::pin::Pin::new(&mut readback).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    rec.submit().unwrap();
    let waiter = std::thread::spawn(|| pollster::block_on(readback));
    while !waiter.is_finished() {
        gpu().poll().unwrap();
    }
    assert_eq!(waiter.join().unwrap().unwrap(), [2.5, -1.0]);
}

#[test]
fn a_readback_sees_the_work_recorded_before_it_and_no_more() {
    let mut array = gpu().zeros::<u32>(3).unwrap();
    let mut rec = gpu().record();
    rec.fill(&mut array, 1).unwrap();
    let between = rec.read(&array).unwrap();
    rec.fill(&mut array, 2).unwrap();
    rec.submit().unwrap();
    assert_eq!((between.wait().unwrap(), array.to_vec().unwrap()), (vec![1; 3], vec![2; 3]));
}

#[test]
fn waiting_for_unsubmitted_work_is_an_error() {
    let array = gpu().upload(&[1u32]).unwrap();
    let mut rec = gpu().record();
    let (early, mut orphan) = (rec.read(&array).unwrap(), rec.read(&array).unwrap());
    insta::assert_snapshot!(early.wait().unwrap_err(), @"the read-back's work has not been submitted; submit its recorder or encoder first");
    drop(rec);
    assert!(matches!(orphan.try_take(), Err(Error::NotSubmitted { .. })));
}

#[test]
fn wrong_lengths_and_ranges_are_shape_errors() {
    let (source, mut destination) = (gpu().zeros::<u32>(4).unwrap(), gpu().zeros::<u32>(5).unwrap());
    let error = gpu().record().copy(&source, &mut destination).unwrap_err();
    assert!(matches!(error, Error::Shape { .. }));
    insta::assert_snapshot!(error, @"the destination of the copy has length 5, but 4 is needed");
    insta::assert_snapshot!(source.slice(2..=4).unwrap_err(), @"2..5 is not a range within 4 elements");
    assert!(matches!(source.slice(..=usize::MAX), Err(Error::Shape { .. })));
    assert!(matches!(destination.write(&[1]), Err(Error::Shape { .. })));
    assert!(matches!(source.read_into(&mut [0; 3]), Err(Error::Shape { .. })));
}

#[test]
fn a_users_type_whose_sizes_disagree_is_named() {
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    struct Point([f32; 3]);
    impl Element for Point {
        const WGSL: WgslType = WgslType::new::<Self>("Point", "struct Point { at: vec3f }");
    }
    let error = gpu().record().fill(&mut gpu().zeros(2).unwrap(), Point([1.0; 3])).unwrap_err();
    insta::assert_snapshot!(error, @"gpu/fill<Point>: Point has 12 bytes in Rust but 16 in WGSL");
}

#[test]
fn a_users_type_cannot_move_its_members_by_attributes() {
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    struct Spaced([u32; 3]);
    impl Element for Spaced {
        const WGSL: WgslType = WgslType::new::<Self>("Spaced", "struct Spaced {\n@size(8) a: u32, b: u32 }");
    }
    let error = gpu().record().fill(&mut gpu().zeros(2).unwrap(), Spaced([1; 3])).unwrap_err();
    insta::assert_snapshot!(error, @"the declaration of Spaced, line 2: not every back end honours `@align` and `@size`; pad with members instead");
}

/// Writes, copies and fills ranges, and compares with the same steps on the host.
pub fn check_ranges<T: Element + PartialEq + std::fmt::Debug>(
    make: impl Fn(u32) -> T,
    from: usize,
    to: usize,
    len: usize,
) {
    let source: Vec<T> = (0..400).map(|i| make(i + 1)).collect();
    let mut expected: Vec<T> = (0..400).map(|i| make(i + 1000)).collect();
    let (on_device, mut array) = (gpu().upload(&source).unwrap(), gpu().upload(&expected).unwrap());

    let mut rec = gpu().record();
    rec.copy(on_device.slice(from..from + len).unwrap(), array.slice_mut(to..to + len).unwrap()).unwrap();
    rec.fill(array.slice_mut(from..from + len / 2).unwrap(), make(7)).unwrap();
    rec.submit().unwrap();
    array.slice_mut(to..to + len / 3).unwrap().write(&source[..len / 3]).unwrap();
    expected[to..to + len].copy_from_slice(&source[from..from + len]);
    expected[from..from + len / 2].fill(make(7));
    expected[to..to + len / 3].copy_from_slice(&source[..len / 3]);

    assert_same(&array.to_vec().unwrap(), &expected, "the whole array");
    assert_same(&array.slice(from..from + len).unwrap().to_vec().unwrap(), &expected[from..from + len], "a range");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn ranges_keep_their_neighbours(from in 0..100usize, to in 0..100usize, len in 0..300usize, aligned: bool) {
        let (from, to) = if aligned { (from / 8 * 8, to / 8 * 8) } else { (from, to) };
        check_ranges(|i| i, from, to, len);
        check_ranges(|i| (i * 37) as u8, from, to, len);
        check_ranges(|i| (i * 37) as i8, from, to, len);
        check_ranges(|i| (i * 997) as u16, from, to, len);
        check_ranges(|i| (i * 997) as i16, from, to, len);
        check_ranges(|i| lanework::f16::from_f32(i as f32), from, to, len);
        check_ranges(|i| -i64::from(i) << 25, from, to, len);
        check_ranges(f64::from, from, to, len);
        check_ranges(|i| Complex::new(i as f32, -1.0), from, to, len);
        check_ranges(|i| Complex::new(f64::from(i), -1.0), from, to, len);
        check_ranges(|i| Triple([i, !i, i * 3]), from, to, len);
    }
}
