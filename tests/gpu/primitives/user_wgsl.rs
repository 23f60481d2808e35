//! A user's own operators and types.

use lanework::internals::{Program, Target, kernels};
use lanework::primitives::{Compact, Scan, Wgsl, reduce};
use lanework::{Element, Error, Feature, Gpu, Tier, WgslType};
use proptest::prelude::*;

use super::reduce::reduced;
use super::scan_options::{Options, any_options, check};
use crate::support::{Random, gpu, open, seeded};

/// The map x → scale · x + shift. Composing these doesn't commute. Its names are also those of our kernels.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Affine {
    pub scale: u32,
    pub shift: u32,
    pub steps: u32,
}

impl Element for Affine {
    const WGSL: WgslType = WgslType::new::<Self>("Value", "struct Value { scale: u32, run: u32, x: u32 }");
}

pub(super) const COMPOSE: Wgsl = Wgsl::new(
    "const x = 1u; // #use nothing, $t\r
     alias T = Value;
     fn run(a: u32) -> u32 { return vec2u(a, 0u).x; }
     fn identity() -> T { return T(x, 0u, 0u); }
     fn combine(params: T, held: T) -> T {
         return T(params.scale * held.scale, run(params.run) * held.scale + held.run, params.x + held.x);
     }",
);

pub(super) const IDENTITY: Affine = Affine { scale: 1, shift: 0, steps: 0 };

pub(super) fn compose(first: Affine, then: Affine) -> Affine {
    let shift = first.shift.wrapping_mul(then.scale).wrapping_add(then.shift);
    Affine { scale: first.scale.wrapping_mul(then.scale), shift, steps: first.steps + then.steps }
}

pub(super) fn maps(seed: u64, len: usize) -> Vec<Affine> {
    Random(seed).words(2 * len).chunks(2).map(|pair| Affine { scale: pair[0] | 1, shift: pair[1], steps: 1 }).collect()
}

#[test]
fn an_operator_that_does_not_commute_keeps_its_order_through_every_level() {
    for len in [0, 1, 255, 257, 70_001] {
        let data = maps(len as u64, len);
        assert_eq!(reduced(&data, 0, COMPOSE), data.iter().copied().fold(IDENTITY, compose), "{len}");
        check(gpu(), &data, Options { backward: true, ..Options::default() }, COMPOSE, IDENTITY, compose);
    }
}

#[test]
fn four_by_four_matrices_can_be_multiplied_up() {
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    struct Matrix([[f32; 4]; 4]);
    impl Element for Matrix {
        const WGSL: WgslType = WgslType::new::<Self>("mat4x4f", "");
    }
    const PRODUCT: Wgsl = Wgsl::new(
        "fn identity() -> mat4x4f { return mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1); }
         fn combine(a: mat4x4f, b: mat4x4f) -> mat4x4f { return a * b; }",
    );
    // Permutation matrices multiply exactly.
    let swap = |i: usize, j: usize| {
        let mut columns = [0, 1, 2, 3].map(|column| [0, 1, 2, 3].map(|row| f32::from(row == column)));
        columns.swap(i, j);
        Matrix(columns)
    };
    let times = |Matrix(a), Matrix(b)| {
        Matrix(b.map(|column| [0, 1, 2, 3].map(|row| (0..4).map(|k| a[k][row] * column[k]).sum())))
    };
    let mut random = Random(1);
    let data: Vec<_> = (0..500).map(|_| swap(random.below(4), random.below(4))).collect();
    check(gpu(), &data, Options { segment: Some(200), ..Options::default() }, PRODUCT, swap(0, 0), times);
}

fn error_of<T: Element>(gpu: &Gpu, text: &'static str) -> Error {
    reduce(&mut gpu.record(), &gpu.zeros::<T>(3).unwrap(), &mut gpu.zeros(1).unwrap(), Wgsl::new(text)).unwrap_err()
}

#[test]
fn mistakes_are_reported_in_the_users_own_terms() {
    let errors = [
        "fn identity() -> u32 { return 0u; }\nfn combine(a: u32, b: u32) -> u32 { return a + c; }",
        "fn identity() -> u32 { return 0u }",
        "fn identity() -> u32 {\n return 0u;",
        "fn identity() -> u32 { return 0u; }",
        "",
        "fn identity() -> u32 { return 0u; }\nfn combine(a: f32, b: f32) -> f32 { return a + b; }",
        "var<private> calls: u32;",
    ]
    .map(|text| error_of::<u32>(gpu(), text));
    assert!(errors.iter().all(|error| matches!(error, Error::Shader { .. })));
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn functions_on_f64_work_exactly_where_the_adapter_has_it() {
    const ADD: &str = "fn identity() -> f64 { return f64(0); } fn combine(a: f64, b: f64) -> f64 { return a + b; }";
    let refusal = error_of::<f64>(&open(Gpu::builder().without(Feature::F64)), ADD);
    insta::assert_snapshot!(refusal, @"WGSL has no type f64 on this adapter, so your functions cannot take it; use a struct of your own");
    if gpu().capabilities().native_f64 {
        assert_eq!(reduced(&[1e100, 2e100], 0, Wgsl::new(ADD)), 1e100 + 2e100);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_users_operator_takes_every_option(seed: u64, len in 0..3000usize, options in any_options()) {
        check(gpu(), &maps(seed, len), options, COMPOSE, IDENTITY, compose);
    }
}

#[test]
fn the_largest_documented_elements_fit_the_baseline_tier() {
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Zeroable)]
    struct Rows<const N: usize>([[u32; 4]; N]);
    // SAFETY: it is only words, with no padding.
    unsafe impl<const N: usize> bytemuck::Pod for Rows<N> {}
    impl Element for Rows<11> {
        const WGSL: WgslType = WgslType::new::<Self>("Rows", "struct Rows { rows: array<vec4u, 11> }");
    }
    impl Element for Rows<30> {
        const WGSL: WgslType = WgslType::new::<Self>("Rows", "struct Rows { rows: array<vec4u, 30> }");
    }
    const FUNCTIONS: Wgsl = Wgsl::new(
        "fn identity() -> Rows { return Rows(); }
         fn combine(a: Rows, b: Rows) -> Rows { var sum = b; sum.rows[0] += a.rows[0]; return sum; }
         fn keep(value: Rows) -> bool { return value.rows[0].x == 1u; }",
    );
    let gpu = open(Gpu::builder().tier(Tier::Baseline));
    let (mut small, large) =
        (gpu.upload(&[Rows([[1; 4]; 11]); 40]).unwrap(), gpu.upload(&[Rows([[1; 4]; 30]); 40]).unwrap());
    let (mut kept, mut count) = (gpu.zeros(40).unwrap(), gpu.zeros(1).unwrap());
    let mut rec = gpu.record();
    Scan::inclusive(FUNCTIONS).rows(40).record_in_place(&mut rec, &mut small).unwrap();
    Compact::matching(FUNCTIONS).record(&mut rec, &large, &mut kept, &mut count).unwrap();
    rec.submit().unwrap();
    assert_eq!((small.to_vec().unwrap()[39].0[0], count.to_vec().unwrap()[0]), ([40; 4], 40));
}

type Predicate = fn(u32) -> bool;

/// Left to itself, FXC gets the first two wrong. The last has the other forms that an `&` takes.
const MASKS: [(&str, Predicate); 3] = [
    ("fn keep(x: u32) -> bool { return (x & ((1u << (x % 32u)) - 1u)) >> 16u > 100u; }", |x| {
        (x & ((1 << (x % 32)) - 1)) >> 16 > 100
    }),
    (
        "fn keep(x: u32) -> bool {
             var all_odd = 1u;
             for (var byte = 0u; byte <= x % 4u; byte++) { all_odd &= u32((x >> (8u * byte + 2u)) % 2u == 1u); }
             return all_odd == 1u;
         }",
        |x| (0..=x % 4).all(|byte| (x >> (8 * byte + 2)) % 2 == 1),
    ),
    (
        "fn keep(x: u32) -> bool {
             var lanes = vec2i(i32(x)) & vec2i(255, 15) &
                 vec2i(254); // &=
             for (var rest = x & (3u & 7u); rest != 0u; rest &= (rest - 1u) & 3u) { lanes.x &= lanes.x - 1; }
             return (lanes.x > 99) & (lanes.y > 3);
         }",
        |x| (0..(x & 3).count_ones()).fold(x & 254, |low, _| low & low.wrapping_sub(1)) > 99 && x & 14 > 3,
    ),
];

#[test]
fn masks_in_a_users_wgsl_mean_what_they_say() {
    let data = Random(5).words(3000);
    let (input, mut output, mut count) =
        (gpu().upload(&data).unwrap(), gpu().zeros(data.len()).unwrap(), gpu().zeros(1).unwrap());
    let mut wrong = Vec::new();
    for (text, keep) in MASKS {
        let mut rec = gpu().record();
        Compact::matching(Wgsl::new(text)).record(&mut rec, &input, &mut output, &mut count).unwrap();
        rec.submit().unwrap();
        let kept = output.slice(..count.to_vec().unwrap()[0] as usize).unwrap().to_vec().unwrap();
        wrong.extend((!kept.iter().eq(data.iter().filter(|&&x| keep(x)))).then_some(text));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn each_mask_of_a_users_integers_is_hidden_from_fxc_alone() {
    let mut variants = kernels().flat_map(|kernel| kernel.variants());
    let compaction = variants.find(|variant| variant.to_string().starts_with("primitives/compact/tiles<u32")).unwrap();
    let zeros = |text, short_code| {
        let variant = compaction.with("test", "user").with_user_wgsl(Some(text));
        Program::new(&variant, &Target { short_code, ..Target::default() })
            .unwrap()
            .text
            .matches("lanework_zero")
            .count()
    };
    // One more is the function's own declaration.
    assert_eq!(MASKS.map(|(text, _)| [zeros(text, false), zeros(text, true)]), [[0, 2], [0, 2], [0, 7]]);
}
