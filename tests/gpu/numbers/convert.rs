//! Conversions against the host's.

use std::fmt::Debug;

use lanework::{Complex, ConvertsTo, Element, Gpu, f16};

use super::evaluate::{check, identical, software};
use super::operands::{CASES, edge_values};
use crate::support::{Random, assert_same, gpu};

#[track_caller]
fn check_convert<T: ConvertsTo<U> + Debug, U: Element + PartialEq + Debug>(values: &[T], convert: impl Fn(T) -> U) {
    let expected: Vec<_> = values.iter().map(|&value| convert(value)).collect();
    for gpu in [gpu(), software()] {
        let (source, mut destination) = (gpu.upload(values).unwrap(), gpu.zeros::<U>(values.len()).unwrap());
        let mut rec = gpu.record();
        rec.convert(&source, &mut destination).unwrap();
        rec.submit().unwrap();
        for ((value, actual), &expected) in values.iter().zip(destination.to_vec().unwrap()).zip(&expected) {
            assert!(identical(actual, expected), "{value:?} became {actual:?}, not {expected:?}");
        }
    }
}

/// Edge values, uniform bits, and patterned numbers whose exponents are within `reach` of 0.
fn doubles(reach: usize) -> Vec<f64> {
    let random = &mut Random(reach as u64);
    let case = |index| {
        let exponent = 1023 + random.offset(reach);
        if index % 4 == 0 { f64::from_bits(random.bits()) } else { random.with_exponent(exponent) }
    };
    edge_values().into_iter().chain((0..CASES).map(case)).collect()
}

fn singles(reach: usize) -> Vec<f32> {
    let uniform = Random(1).words(CASES / 4).into_iter().map(f32::from_bits);
    doubles(reach).into_iter().map(|x| x as f32).chain(uniform).collect()
}

fn every_f16() -> Vec<f16> {
    (0..=u16::MAX).map(f16::from_bits).collect()
}

/// Rounds to a multiple of the spacing of f16 first, since `f16::from_f64` rounds twice.
fn nearest_f16(x: f64) -> f16 {
    let exponent = (x.abs().to_bits() >> 52) as i32 - 1023;
    let spacing = 2f64.powi(exponent.clamp(-14, 15) - 10);
    f16::from_f64((x / spacing).round_ties_even() * spacing)
}

#[test]
fn widening_is_exact() {
    check_convert(&every_f16(), f16::to_f32);
    check_convert(&every_f16(), f16::to_f64);
    check_convert(&singles(155), f64::from);
}

#[test]
fn narrowing_rounds_to_nearest_even() {
    check_convert(&doubles(155), |x| x as f32);
    check_convert(&doubles(30), nearest_f16);
    check_convert(&singles(30), f16::from_f32);
}

#[test]
fn narrowing_to_f16_rounds_once_beside_every_tie() {
    let finite: Vec<_> = (0..0x7c00).map(|bits| f16::from_bits(bits).to_f64()).chain([65536.0]).collect();
    let ties = finite.windows(2).map(|pair| pair[0].midpoint(pair[1]));
    check_convert(&ties.flat_map(|tie| [tie.next_down(), tie, tie.next_up()]).collect::<Vec<_>>(), nearest_f16);
}

#[test]
fn a_type_converts_to_itself() {
    check_convert(&every_f16(), |x| x);
    check_convert(&edge_values(), |x| x);
}

#[test]
fn complex_numbers_convert_part_by_part() {
    check_convert(&Random(1).scalars::<Complex<f64>>(1001), |z| Complex::new(z.re as f32, z.im as f32));
    check_convert(&Random(2).scalars::<Complex<f32>>(1001), |z| Complex::<f64>::new(z.re.into(), z.im.into()));
}

#[test]
fn converting_a_range_keeps_its_neighbours() {
    let values = Random(3).scalars::<f32>(40);
    let source = gpu().upload(&values).unwrap();
    for (from, to, len) in [(0, 0, 0), (0, 0, 1), (3, 8, 11), (4, 1, 30), (39, 39, 1)] {
        let mut expected = [f16::MAX; 40];
        let mut destination = gpu().upload(&expected).unwrap();
        let mut rec = gpu().record();
        rec.convert(source.slice(from..from + len).unwrap(), destination.slice_mut(to..to + len).unwrap()).unwrap();
        rec.submit().unwrap();
        (0..len).for_each(|index| expected[to + index] = f16::from_f32(values[from + index]));
        assert_same(&destination.to_vec().unwrap(), &expected, format_args!("{len} from {from} to {to}"));
    }
}

#[test]
fn a_destination_of_another_length_is_named() {
    let (source, mut destination) = (gpu().zeros::<f32>(4).unwrap(), gpu().zeros::<f16>(5).unwrap());
    let error = gpu().record().convert(&source, &mut destination).unwrap_err();
    insta::assert_snapshot!(error, @"the destination of the conversion has length 5, but 4 is needed");
}

macro_rules! check_integers {
    ($gpu:expr, $count:expr, $($type:ty),*) => {{
        let gpu: &Gpu = $gpu;
        let random = &mut Random(4);
        let patterns: Vec<_> = (0..$count).map(|_| random.patterned()).collect();
        let doubles: Vec<_> = doubles(68).into_iter().take($count).map(|x| [x; 3]).collect();
        $(
            let integers: Vec<_> = patterns.iter().map(|&bits| [bits as $type; 3]).collect();
            check(gpu, INTEGER_TO_FLOAT, &integers, |[a, ..]| a as f64);
            check(gpu, FLOAT_TO_INTEGER, &doubles, |[a, ..]| a as $type);
        )*
    }};
}

const INTEGER_TO_FLOAT: &str =
    "#use scalar/convert_integer T=T t=t\n#use scalar/convert_float T=U t=u\nu_from_double(t_to_double(a))";
const FLOAT_TO_INTEGER: &str =
    "#use scalar/convert_float T=T t=t\n#use scalar/convert_integer T=U t=u\nu_from_double(t_to_double(a))";

#[test]
fn integers_convert_to_and_from_f64_as_on_the_host() {
    check_integers!(software(), CASES, u32, i32, u64, i64);
    check_integers!(gpu(), 20_000, u8, i16, u64, i64);
}
