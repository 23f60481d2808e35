//! Reductions and scans of the integers that are not one word wide.

use lanework::Element;
use lanework::primitives::{Max, Min, Product, Sum};

use super::reduce::reduced;
use super::scan::{check, running};
use crate::support::{Random, gpu};

/// Odd numbers, so that their product never reaches 0. They fill several tiles and part of a pack.
fn odd<T: Element>() -> Vec<T> {
    let words: Vec<_> = Random(1).words(30_000).iter().map(|word| word | 0x0101_0101).collect();
    bytemuck::pod_collect_to_vec(&words).split_off(3)
}

macro_rules! check_reductions {
    ($($type:ty),*) => {$(
        let data = odd::<$type>();
        assert_eq!(reduced(&data, 0, Sum), data.iter().copied().fold(0, <$type>::wrapping_add));
        assert_eq!(reduced(&data, 1, Product), data[1..].iter().copied().fold(1, <$type>::wrapping_mul));
        assert_eq!(Some(&reduced(&data[..21], 0, Min)), data[..21].iter().min());
        assert_eq!(Some(&reduced(&data[..21], 0, Max)), data[..21].iter().max());
    )*};
}

#[test]
fn reductions_wrap_at_the_types_own_width() {
    check_reductions!(u8, i8, u16, i16, u64, i64);
}

#[test]
fn narrow_scans_wrap_and_keep_their_neighbours() {
    let (bytes, shorts) = (odd::<u8>(), odd::<i16>());
    check(gpu(), &bytes, 0, Sum, &running(&bytes, 0, u8::wrapping_add));
    check(gpu(), &shorts, 1, Min, &running(&shorts[1..], i16::MAX, i16::min));
}

#[test]
fn wide_scans_carry_between_words() {
    let data = odd::<i64>();
    check(gpu(), &data, 0, Sum, &running(&data, 0, i64::wrapping_add));
}
