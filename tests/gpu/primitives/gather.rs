use std::fmt::Debug;

use lanework::primitives::{gather, scatter};
use lanework::{Element, Error, Recorder, Result, ViewMut};
use proptest::prelude::*;

use super::user_wgsl::maps;
use crate::support::{Random, assert_same, gpu, seeded};

/// What `record` leaves in a view that held `before`. The view has neighbours, which must stay,
/// and it starts on a 16-byte boundary only if its length is even.
pub(super) fn written<T: Element>(
    before: &[T],
    record: impl FnOnce(&mut Recorder<'_>, ViewMut<'_, T>) -> Result<()>,
) -> Vec<T> {
    let margin = vec![bytemuck::pod_read_unaligned::<T>(&vec![0x5a; size_of::<T>()]); 16 + before.len() % 2];
    let inner = margin.len()..margin.len() + before.len();
    let mut array = gpu().upload(&[&margin, before, &margin].concat()).unwrap();
    let mut rec = gpu().record();
    record(&mut rec, array.slice_mut(inner.clone()).unwrap()).unwrap();
    rec.submit().unwrap();
    let after = array.to_vec().unwrap();
    let margins = [&after[..inner.start], &after[inner.end..]].concat();
    assert!(bytemuck::cast_slice::<T, u8>(&margins).iter().all(|&byte| byte == 0x5a), "a neighbour changed");
    after[inner].to_vec()
}

fn check<T: Element + PartialEq + Debug>(few: &[T], many: &[T], indices: &[u32]) {
    let on_device = gpu().upload(indices).unwrap();
    let values = gpu().upload(few).unwrap();
    let expected: Vec<T> =
        indices.iter().map(|&index| few.get(index as usize).copied().unwrap_or(T::zeroed())).collect();
    assert_same(&written(many, |rec, output| gather(rec, &values, &on_device, output)), &expected, "gather");

    let values = gpu().upload(many).unwrap();
    let mut offered = vec![vec![]; few.len()];
    for (&index, &value) in indices.iter().zip(many).filter(|(index, _)| (**index as usize) < few.len()) {
        offered[index as usize].push(value);
    }
    let scattered = written(few, |rec, output| scatter(rec, &values, &on_device, output));
    for ((after, before), offered) in scattered.iter().zip(few).zip(offered) {
        assert!(if offered.is_empty() { after == before } else { offered.contains(after) }, "{after:?} of {offered:?}");
    }
}

fn check_every_size(seed: u64, places: usize, len: usize) {
    let mut random = Random(seed);
    // Some are just out of range, and some would wrap into range if multiplied by an element's words.
    let indices: Vec<u32> =
        (0..len).map(|_| random.below(places + 2) as u32 | (u32::from(random.below(9) == 0) << 31)).collect();
    let (few, many) = (random.words(places), random.words(len));
    check(&few, &many, &indices);
    let [few_bytes, many_bytes] = [&few, &many].map(|words| words.iter().map(|&word| word as u8).collect::<Vec<_>>());
    check(&few_bytes, &many_bytes, &indices);
    let [few, many] = [&few, &many].map(|words| words.iter().map(|&word| word as i16).collect::<Vec<_>>());
    check(&few, &many, &indices);
    let [few, many] = [places, len].map(|len| random.scalars::<f64>(len));
    check(&few, &many, &indices);
    check(&maps(seed, places), &maps(!seed, len), &indices);
}

#[test]
fn either_side_may_be_empty_and_contested_places_get_whole_elements() {
    for (places, len) in [(0, 0), (0, 5), (5, 0), (1, 1), (3, 20_000)] {
        check_every_size(1, places, len);
    }
}

#[test]
fn there_is_one_index_for_each_element_moved() {
    let (three, mut two) = (gpu().zeros::<u32>(3).unwrap(), gpu().zeros::<u32>(2).unwrap());
    assert!(matches!(gather(&mut gpu().record(), &three, &three, &mut two), Err(Error::Shape { .. })));
    let result = scatter(&mut gpu().record(), &three, three.slice(1..).unwrap(), &mut two);
    assert!(matches!(result, Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn gather_and_scatter_agree_with_indexing(seed: u64, places in 1..5000usize, len in 1..5000usize) {
        check_every_size(seed, places, len);
    }
}
