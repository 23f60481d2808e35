use lanework::primitives::cast;

use super::gather::written;
use crate::support::{Random, assert_same, gpu, narrow_gpu};

macro_rules! check {
    ($bits:expr; $($source:ty),*) => {$(
        let input = Vec::from_iter($bits.iter().map(|&bits| bits as $source));
        let array = gpu().upload(&[&[0][..], &input].concat()).unwrap();
        check!(input, array.slice(1..).unwrap(), u32);
        check!(input, array.slice(1..).unwrap(), i64);
    )*};
    ($input:expr, $view:expr, $result:ty) => {
        let expected = Vec::from_iter($input.iter().map(|&value| value as $result));
        let found = written(&vec![7; expected.len()], |rec, output| cast(rec, $view, output));
        assert_same(&found, &expected, std::any::type_name_of_val(&$input));
    };
}

#[test]
fn every_integer_is_cast_as_rust_casts_it() {
    let mut random = Random(1);
    let edges = [7, 15, 31, 63].into_iter().flat_map(|bit| [1u64 << bit, (1 << bit) - 1]);
    let bits = Vec::from_iter(edges.chain([0, u64::MAX]).chain((0..300).map(|_| random.bits())));
    for len in [0, 1, bits.len()] {
        check!(bits[..len]; u8, i8, u16, i16, u32, i32, u64, i64);
    }
}

#[test]
fn a_cast_reaches_past_one_binding() {
    let (gpu, len) = (narrow_gpu(), narrow_gpu().capabilities().binding_bytes as usize / 2 + 3);
    let input = Vec::from_iter((0..len).map(|index| (index * 77) as i16));
    let (array, mut output, mut rec) = (gpu.upload(&input).unwrap(), gpu.zeros::<i64>(len).unwrap(), gpu.record());
    cast(&mut rec, &array, &mut output).unwrap();
    rec.submit().unwrap();
    assert_same(&output.to_vec().unwrap(), &Vec::from_iter(input.into_iter().map(i64::from)), "i16");
}
