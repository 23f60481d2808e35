//! The list of tests, seeded inputs and comparisons.

use std::fmt::Debug;
use std::pin::Pin;

use lanework::interop::wgpu31;
use lanework::io::Triplets;
use lanework::{Complex, Element, Gpu, GpuBuilder, Limit, Recorder, Result, Scalar, View, internals};

/// Several tiles of any kernel, and a multiple of none.
pub const LEN: usize = 20_011;

pub type Running<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

pub struct Test {
    pub path: &'static str,
    pub run: fn(&Gpu) -> Running<'_>,
}

impl Test {
    pub fn name(&self) -> &str {
        self.path.split_once("::").map_or(self.path, |(_, within_crate)| within_crate)
    }
}

/// Lists a module's tests. The compiler warns of one that is left out.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[$crate::support::Test] = &[$($crate::support::Test {
            path: concat!(module_path!(), "::", stringify!($name)),
            run: |gpu| Box::pin($name(gpu)),
        }),*];
    };
}

pub(crate) use tests;

/// Opens a device with its scratch poisoned.
pub async fn open(options: GpuBuilder) -> Result<Gpu> {
    options.open_async().await.inspect(internals::poison_scratch)
}

/// The same device with smaller bindings. The browser keeps the kernels that it has compiled for it.
pub fn with_bindings(gpu: &Gpu, bytes: u64) -> Result<Gpu> {
    let (device, queue) = wgpu31::device(gpu);
    let options = Gpu::builder().tier(gpu.tier()).limit(Limit::BindingBytes, bytes);
    wgpu31::borrow(&options, &device, &queue).inspect(internals::poison_scratch)
}

/// Submits the work so far, and gives what it leaves in `view`.
pub async fn fetch<'v, T: Element>(rec: &mut Recorder<'_>, view: impl Into<View<'v, T>>) -> Result<Vec<T>> {
    let readback = rec.read(view)?;
    rec.flush()?;
    readback.await
}

/// Words from Knuth's linear congruential generator.
pub fn words(seed: u64, len: usize) -> Vec<u32> {
    let next =
        |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
    std::iter::successors(Some(seed), next).skip(2).take(len).map(|state| (state >> 32) as u32).collect()
}

pub fn below(limit: u32, seed: u64, len: usize) -> Vec<u32> {
    mapped(&words(seed, len), |word| word % limit)
}

/// Numbers whose parts are multiples of 2⁻¹⁰ from −1 to 1.
pub fn numbers<T: Scalar>(seed: u64, len: usize) -> Vec<T> {
    let part = |word: u32| f64::from(word % 2048) / 1024.0 - 1.0;
    mapped(&words(seed, len), |word| T::from_parts(part(word), part(word >> 16)))
}

pub fn indices(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

pub fn mapped<T: Copy, U>(values: &[T], map: impl FnMut(T) -> U) -> Vec<U> {
    values.iter().copied().map(map).collect()
}

pub fn zipped<T: Copy, U: Copy, V>(left: &[T], right: &[U], mut map: impl FnMut(T, U) -> V) -> Vec<V> {
    left.iter().zip(right).map(|(&left, &right)| map(left, right)).collect()
}

pub fn picked<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    mapped(indices, |index| values[index as usize])
}

/// The indices that sort `keys`, with ties in order.
pub fn stable_order<K: PartialOrd>(keys: &[K]) -> Vec<u32> {
    let mut order = indices(keys.len());
    order.sort_by(|&a, &b| keys[a as usize].partial_cmp(&keys[b as usize]).expect("no key is a NaN"));
    order
}

/// A x, on the host.
pub fn product<T: Scalar>(matrix: &Triplets<T>, x: &[T]) -> Vec<T> {
    let mut y = vec![Complex::new(0.0, 0.0); matrix.rows()];
    matrix.iter().for_each(|(row, column, value)| y[row] += value.to_complex() * x[column].to_complex());
    mapped(&y, |sum| T::from_parts(sum.re, sum.im))
}

pub fn transposed<T: Scalar>(matrix: &Triplets<T>) -> Result<Triplets<T>> {
    let entries = matrix.iter().map(|(row, column, value)| (column, row, value));
    Triplets::from_entries(matrix.columns(), matrix.rows(), entries)
}

#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    if let Some(at) = found.iter().zip(expected).position(|(found, expected)| found != expected) {
        panic!("element {at} is {:?}, but should be {:?}", found[at], expected[at]);
    }
}

/// Each element must be within `tolerance` times the largest that is expected.
#[track_caller]
pub fn assert_close<T: Scalar>(found: &[T], expected: &[T], tolerance: f64, what: impl Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}: the lengths differ");
    let allowed = tolerance * expected.iter().map(|value| value.to_complex().norm()).fold(0.0, f64::max);
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected) = (found.to_complex(), expected.to_complex());
        assert!((found - expected).norm() <= allowed, "{what:?}: element {at} is {found}, but should be {expected}");
    }
}

/// A random outcome must be within five standard deviations of its mean.
#[track_caller]
pub fn assert_likely(found: f64, mean: f64, variance: f64) {
    assert!((found - mean).abs() <= 5.0 * variance.sqrt(), "{found} is far from {mean} ± {}", variance.sqrt());
}
