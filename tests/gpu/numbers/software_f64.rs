//! Software `f64` against the host's, bit for bit.

use super::evaluate::{all_pairs, all_triples, check, software};
use super::operands::{cases, edge_values};
use crate::support::Random;

fn with_edge_pairs(seed: u64, aimed: impl Fn(&mut Random) -> [f64; 2]) -> Vec<[f64; 3]> {
    let padded = |random: &mut Random| {
        let [a, b] = aimed(random);
        [a, b, 0.0]
    };
    [all_pairs(&edge_values()), cases(seed, padded)].concat()
}

/// A number that nearly cancels or doubles `x`, or that overlaps it in any way.
fn addend(random: &mut Random, x: f64) -> f64 {
    let exponent = (x.abs().to_bits() >> 52) as i32;
    let exponent = exponent + [random.offset(4), random.offset(60), random.offset(170)][random.below(3)];
    [random.near(-x), random.near(x), random.with_exponent(exponent), random.with_exponent(exponent)][random.below(4)]
}

fn terms(random: &mut Random) -> [f64; 2] {
    let exponent = random.exponent();
    let a = random.with_exponent(exponent);
    [a, addend(random, a)]
}

/// Two numbers whose product is often near underflow or overflow.
fn factors(random: &mut Random) -> [f64; 2] {
    let (first, product) = (random.exponent(), random.exponent());
    let factors = [random.with_exponent(first), random.with_exponent(product - first + 1023)];
    if random.below(2) == 0 { factors } else { [factors[1], factors[0]] }
}

#[test]
fn sums_and_differences_are_correctly_rounded() {
    let operands = with_edge_pairs(1, terms);
    check(software(), "t_add(a, b)", &operands, |[a, b, _]| a + b);
    check(software(), "t_sub(a, b)", &operands, |[a, b, _]| a - b);
}

#[test]
fn products_are_correctly_rounded() {
    check(software(), "t_mul(a, b)", &with_edge_pairs(2, factors), |[a, b, _]| a * b);
}

#[test]
fn a_fused_multiply_add_rounds_once() {
    let aimed = |random: &mut Random| {
        let [a, b] = factors(random);
        // Cancelling the product's rounding error leaves a result that is exact, or nearly.
        let beside = [a * b, a * b, a.mul_add(b, -a * b), 0.0][random.below(4)];
        [a, b, addend(random, beside)]
    };
    let operands = [all_triples(&edge_values()), cases(3, aimed)].concat();
    check(software(), "t_fma(a, b, c)", &operands, |[a, b, c]| a.mul_add(b, c));
}

#[test]
fn quotients_are_correctly_rounded() {
    let aimed = |random: &mut Random| {
        let [divisor, quotient] = factors(random);
        let [other, exponent] = [random.exponent(), random.exponent()];
        match random.below(2) {
            0 => [random.near(divisor * quotient), divisor],
            _ => [random.with_exponent(other), random.with_exponent(other - exponent + 1023)],
        }
    };
    check(software(), "t_div(a, b)", &with_edge_pairs(4, aimed), |[a, b, _]| a / b);
}

#[test]
fn square_roots_are_correctly_rounded() {
    let aimed = |random: &mut Random| {
        let exponent = random.exponent();
        let (any, root) = (random.with_exponent(exponent).abs(), random.with_exponent((exponent + 1023) / 2));
        // The last is nearly the square of a midpoint.
        [[any, random.near(root * root), root * root.next_up()][random.below(3)], 0.0]
    };
    check(software(), "t_sqrt(a)", &with_edge_pairs(5, aimed), |[a, ..]| a.sqrt());
}

#[test]
fn comparisons_and_classes_follow_ieee_754() {
    let flags = "u32(t_less(a, b)) + 2u * u32(t_equal(a, b)) + 4u * u32(t_is_nan(a)) + 8u * u32(t_is_finite(a)) \
                 + 16u * u32(t_is_zero(a))";
    check(software(), flags, &with_edge_pairs(6, terms), |[a, b, _]| {
        [a < b, a == b, a.is_nan(), a.is_finite(), a == 0.0].iter().rfold(0, |flags, &flag| 2 * flags + u32::from(flag))
    });
}

#[test]
fn signs_and_extremes_keep_every_bit() {
    let operands = all_pairs(&edge_values());
    check(software(), "t_neg(a)", &operands, |[a, ..]| -a);
    check(software(), "t_abs(a)", &operands, |[a, ..]| a.abs());
    check(software(), "t_min(a, b)", &operands, |[a, b, _]| if b.is_nan() || b < a { b } else { a });
    check(software(), "t_max(a, b)", &operands, |[a, b, _]| if b.is_nan() || b > a { b } else { a });
}
