//! Grouping elements by bucket, with a radix sort of the buckets' numbers.

use std::ops::Range;

use super::gather::permute;
use super::key_bits::{KEY_BITS, for_key, is_key};
use super::sort::key::{ORDERS, check_bits};
use super::sort::{Key, Sort};
use super::{Scan, Sum, Wgsl, histogram};
use crate::error::check_length;
use crate::gpu::{Kernel, Launch};
use crate::{Array, Element, Error, Recorder, Result, View, ViewMut};

pub(super) static NUMBERS: Kernel = Kernel::new("primitives/multisplit/numbers")
    .types(&[KEY_BITS])
    .choices(&[("order", ORDERS), ("bucket", &["bits", "user"])])
    .only(|variant| is_key(variant) && (variant.has("bits") || variant.has("unsigned")))
    .sample(|_| "fn bucket(key: Sample) -> u32 { if key.b < 0 { return 0u; } return key.key; }");

/// [`read_bits`] for a type that is known to be a [`Key`].
type ReadBits<K> = for<'r, 'e> fn(&'r mut Recorder<'e>, View<'r, K>, Range<u32>) -> Result<Launch<'r, 'e>>;

#[derive(Clone, Debug)]
enum Bucket<'a, K> {
    Numbered(View<'a, u32>),
    Bits(Range<u32>, ReadBits<K>),
    Function(Wgsl),
}

/// Groups elements by bucket, in place. Those of one bucket keep their order.
///
/// Bucket `b` ends up at `offsets[b]..offsets[b + 1]`, so the length of `offsets` gives the number of buckets.
/// A number past the last bucket stands for the last. It costs a histogram, and a radix pass for every 8 bits of a
/// bucket's number.
///
/// ```
/// use lanework::primitives::{Multisplit, Wgsl};
///
/// const SIGN: Wgsl = Wgsl::new("fn bucket(key: i32) -> u32 { return u32(sign(key) + 1); }");
///
/// let gpu = lanework::Gpu::open()?;
/// let (mut charges, mut offsets) = (gpu.upload(&[2, -1, 1, 0, -3])?, gpu.zeros(4)?);
/// let mut rec = gpu.record();
/// Multisplit::by(SIGN).keys(&mut rec, &mut charges, &mut offsets)?;
/// rec.submit()?;
/// assert_eq!((charges.to_vec()?, offsets.to_vec()?), (vec![-1, -3, 0, 2, 1], vec![0, 2, 3, 5]));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Multisplit<'a, K>(Bucket<'a, K>);

impl<'a, K: Element> Multisplit<'a, K> {
    /// The caller's `fn bucket(key: K) -> u32` gives each key's bucket.
    pub fn by(function: Wgsl) -> Self {
        Self(Bucket::Function(function))
    }

    /// Key `i` goes to bucket `numbers[i]`.
    pub fn by_numbers(numbers: impl Into<View<'a, u32>>) -> Self {
        Self(Bucket::Numbered(numbers.into()))
    }

    /// These bits of a key, as [`Sort::bits`] sees them, are its bucket. There is a bucket for each of their values.
    pub fn by_bits(bits: Range<u32>) -> Self
    where
        K: Key,
    {
        Self(Bucket::Bits(bits, read_bits))
    }

    /// Records grouping `keys`.
    pub fn keys<'v>(
        &self,
        rec: &mut Recorder<'_>,
        keys: impl Into<ViewMut<'v, K>>,
        offsets: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let mut keys = keys.into();
        let (mut numbers, sort) = self.number(rec, keys.view(), offsets.into())?;
        sort.pairs(rec, &mut numbers, &mut keys)
    }

    /// Records grouping `keys`, with each value following its key.
    pub fn pairs<'v, V: Element>(
        &self,
        rec: &mut Recorder<'_>,
        keys: impl Into<ViewMut<'v, K>>,
        values: impl Into<ViewMut<'v, V>>,
        offsets: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        check_length("the array of values", values.len(), keys.len())?;
        let (numbers, sort) = self.number(rec, keys.view(), offsets.into())?;
        let mut order = rec.scratch(keys.len())?;
        sort.indices(rec, &numbers, &mut order)?;
        drop(numbers);
        permute(rec, order.view(), None, keys)?;
        permute(rec, order.view(), None, values)
    }

    /// Records the offsets, and returns each key's bucket and the sort that groups those.
    fn number(
        &self,
        rec: &mut Recorder<'_>,
        keys: View<'_, K>,
        mut offsets: ViewMut<'_, u32>,
    ) -> Result<(Array<u32>, Sort<'static>)> {
        let Some(last_bucket) = offsets.len().checked_sub(2).map(|last| last as u32) else {
            let len = offsets.len();
            return Err(Error::shape(format!(
                "the array for the buckets' offsets has length {len}, but one bucket needs 2"
            )));
        };
        let mut numbers = rec.scratch(keys.len())?;
        let launch = match &self.0 {
            Bucket::Numbered(given) => {
                check_length("the array of bucket numbers", given.len(), keys.len())?;
                read_bits(rec, *given, 0..32)?
            }
            Bucket::Bits(bits, read_bits) => {
                let launch = read_bits(rec, keys, bits.clone())?;
                if 1 << bits.len() != u128::from(last_bucket) + 1 {
                    let (len, needed) = (offsets.len(), (1u128 << bits.len()) + 1);
                    return Err(Error::shape(format!(
                        "the array for the buckets' offsets has length {len}, but the bits {bits:?} need {needed}"
                    )));
                }
                launch
            }
            Bucket::Function(Wgsl(text)) => {
                let variant = NUMBERS.of::<K>().with("order", "unsigned").with("bucket", "user");
                rec.launch(variant.with_user_wgsl(Some(text))).read("keys", keys)
            }
        };
        launch.param("last_bucket", last_bucket).write("numbers", &mut numbers).invocations(keys.len())?;
        histogram::even(rec, &numbers, 0..=last_bucket + 1, &mut offsets)?;
        Scan::exclusive(Sum).record_in_place(rec, offsets)?;
        Ok((numbers, Sort::up_to(last_bucket)))
    }
}

/// Begins the launch that numbers `keys` by some of their bits.
fn read_bits<'r, 'e, K: Key>(rec: &'r mut Recorder<'e>, keys: View<'r, K>, bits: Range<u32>) -> Result<Launch<'r, 'e>> {
    check_bits::<K>(&bits)?;
    let launch = rec.launch(for_key::<K>(&NUMBERS).with("bucket", "bits")).param("shift", bits.start);
    Ok(launch.param("mask", ((1u128 << bits.len()) - 1) as u32).read("keys", keys.cast::<K::Bits>()))
}
