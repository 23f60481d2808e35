//! Arrays whose elements share words.

use lanework::{Element, Error, WgslType};

use crate::support::{Random, assert_same, gpu};

fn bytes(seed: u64, len: usize) -> Vec<u8> {
    bytemuck::cast_slice(&Random(seed).words(len.div_ceil(4)))[..len].to_vec()
}

#[test]
fn bytes_come_back_at_any_length() {
    for len in (0..20).chain([(1 << 20) + 7]) {
        let data = bytes(len as u64, len);
        assert_same(&gpu().upload(&data).unwrap().to_vec().unwrap(), &data, len);
    }
}

#[test]
fn every_short_range_of_bytes_keeps_its_neighbours() {
    let (old, new) = (bytes(1, 23), bytes(2, 23));
    let source = gpu().upload(&new).unwrap();
    for range in [0, 1, 2, 3, 16, 22].into_iter().flat_map(|start| (start..=23).map(move |end| start..end)) {
        let mut expected = old.clone();
        expected[range.clone()].copy_from_slice(&new[range.clone()]);
        let [mut written, mut copied] = [(); 2].map(|()| gpu().upload(&old).unwrap());
        written.slice_mut(range.clone()).unwrap().write(&new[range.clone()]).unwrap();
        let mut rec = gpu().record();
        rec.copy(source.slice(range.clone()).unwrap(), copied.slice_mut(range.clone()).unwrap()).unwrap();
        rec.submit().unwrap();
        assert_eq!(written.to_vec().unwrap(), expected, "writing {range:?}");
        assert_eq!(copied.to_vec().unwrap(), expected, "copying {range:?}");
    }
}

#[test]
fn a_transfer_of_several_chunks_can_start_inside_a_word() {
    let data = bytes(3, (32 << 20) + 10);
    let mut array = gpu().zeros::<u8>(data.len() + 2).unwrap();
    array.slice_mut(1..=data.len()).unwrap().write(&data).unwrap();
    assert!(array.slice(1..=data.len()).unwrap().read().unwrap().wait().unwrap() == data);
    assert!(array.to_vec().unwrap() == [&[0], &data[..], &[0]].concat());
}

#[test]
fn a_users_type_cannot_be_narrow() {
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    struct Label(u16);
    impl Element for Label {
        const WGSL: WgslType = WgslType::new::<Self>("u32", "");
    }
    assert!(matches!(gpu().zeros::<Label>(4), Err(Error::InvalidArgument { .. })));
}

#[test]
fn negative_narrow_factors_reach_a_kernel() {
    let (x, mut y) = (gpu().upload(&[100i8, -4, 0]).unwrap(), gpu().upload(&[1, 5, -128]).unwrap());
    let mut rec = gpu().record();
    lanework::dense::axpby(&mut rec, -2, &x, -1, &mut y).unwrap();
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap(), [55, 3, -128]);
}
