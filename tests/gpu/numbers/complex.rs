//! Complex arithmetic against num-complex.

use lanework::{Complex, Gpu, Scalar};

use super::evaluate::{check, evaluate, software};
use crate::support::{Random, epsilon, gpu};

type Exact = Complex<f64>;

/// An expression, and its value. No operand is larger than 2, so errors are measured against 1 or the value.
type Case = (&'static str, fn([Exact; 3]) -> Exact);

const CASES: &[Case] = &[
    ("t_add(a, t_one())", |[a, ..]| a + 1.0),
    ("t_sub(a, t_add(b, t_zero()))", |[a, b, _]| a - b),
    ("t_mul(t_neg(a), t_conj(b))", |[a, b, _]| -a * b.conj()),
    ("t_fma(a, b, c)", |[a, b, c]| a * b + c),
    ("t_div(a, b)", |[a, b, _]| a / b),
    ("t_scale_add(t_im(a), b, t_scale(t_re(a), c))", |[a, b, c]| a.im * b + a.re * c),
    ("t_from_parts(t_real_dot_add(a, b, t_re(c)), real_zero())", |[a, b, c]| ((a.conj() * b).re + c.re).into()),
    ("t_select(a, b, real_less(t_re(c), real_zero()))", |[a, b, c]| if c.re < 0.0 { b } else { a }),
];

fn check_arithmetic<T: Scalar>(gpu: &Gpu) {
    let random = &mut Random(1);
    let operands: Vec<[T; 3]> = (0..2000).map(|_| [(); 3].map(|()| random.scalar())).collect();
    for (expression, value) in CASES {
        for (operands, actual) in operands.iter().zip(evaluate::<T, T>(gpu, expression, &operands)) {
            let expected = value(operands.map(T::to_complex));
            let error = (actual.to_complex() - expected).norm() / expected.norm().max(1.0);
            assert!(error <= 8.0 * epsilon::<T>(), "{expression} of {operands:?} is {actual:?}, not {expected}");
        }
    }
}

#[test]
fn arithmetic_agrees_with_num_complex() {
    check_arithmetic::<Complex<f32>>(gpu());
    check_arithmetic::<Complex<f64>>(gpu());
    check_arithmetic::<Complex<f64>>(software());
}

#[test]
fn reals_have_the_same_functions() {
    check_arithmetic::<f32>(gpu());
    check_arithmetic::<f64>(gpu());
}

/// (3 + 4i) / (1 + 2i) is 2.2 - 0.4i at any scale.
fn check_scaled_division<T: Scalar>(gpu: &Gpu, scales: &[f64]) {
    let case = |&scale: &f64| [T::from_parts(3.0 * scale, 4.0 * scale), T::from_parts(scale, 2.0 * scale), T::ZERO];
    let operands: Vec<_> = scales.iter().map(case).collect();
    for (scale, actual) in scales.iter().zip(evaluate::<T, T>(gpu, "t_div(a, b)", &operands)) {
        let error = (actual.to_complex() - Complex::new(2.2, -0.4)).norm();
        assert!(error <= 16.0 * epsilon::<T>(), "the quotient at scale {scale:e} is {actual:?}");
    }
}

#[test]
fn division_survives_a_divisor_whose_square_is_out_of_range() {
    check_scaled_division::<Complex<f32>>(gpu(), &[1e-35, 1e-25, 1e25, 1e37]);
    check_scaled_division::<Complex<f64>>(gpu(), &[1e-300, 1e-170, 1e170, 1e307]);
    check_scaled_division::<Complex<f64>>(software(), &[1e-300, 1e-170, 1e170, 1e307]);
}

#[test]
fn zero_and_finite_look_at_both_parts() {
    let parts = [0.0, -0.0, 1.0, f64::INFINITY, f64::NAN];
    let operands: Vec<_> = parts.iter().flat_map(|&re| parts.map(|im| [Complex::new(re, im); 3])).collect();
    for gpu in [gpu(), software()] {
        check(gpu, "u32(t_is_zero(a))", &operands, |[a, ..]| u32::from(a == Complex::ZERO));
        check(gpu, "u32(t_is_finite(a))", &operands, |[a, ..]| u32::from(a.is_finite()));
    }
}

#[test]
fn a_software_complex_number_can_be_a_parameter() {
    let mut array = software().zeros(3).unwrap();
    let mut rec = software().record();
    rec.fill(&mut array, Complex::new(0.1, -7e200)).unwrap();
    rec.submit().unwrap();
    assert_eq!(array.to_vec().unwrap(), [Complex::new(0.1, -7e200); 3]);
}
