//! Integer arithmetic against the host's.

use lanework::Gpu;

use super::evaluate::{all_pairs, check, software};
use super::operands::CASES;
use crate::support::{Random, gpu};

/// Every pair of edge values, and `count` random triples. A narrower type takes their low bits.
fn operands(bits: u32, count: usize) -> Vec<[u64; 3]> {
    let powers = [0, 1, bits / 2 - 1, bits / 2, bits - 1].map(|power| 1u64 << power);
    let edges: Vec<_> = powers.iter().flat_map(|&x| [x - 1, x, x + 1]).flat_map(|x| [x, x.wrapping_neg()]).collect();
    let random = &mut Random(bits.into());
    let case = |index| {
        let [a, b, c] = [(); 3].map(|()| random.patterned());
        // A near multiple of `b` tries the last step of a division.
        [if index % 4 == 0 { (a / b.max(1) * b).wrapping_add_signed(random.offset(1).into()) } else { a }, b, c]
    };
    all_pairs(&edges).into_iter().chain((0..count).map(case)).collect()
}

macro_rules! check_integer {
    ($type:ty, $gpu:expr, $count:expr) => {{
        let gpu: &Gpu = $gpu;
        let mut all: Vec<_> = operands(<$type>::BITS, $count).iter().map(|case| case.map(|x| x as $type)).collect();
        check(gpu, "t_add(a, b)", &all, |[a, b, _]| a.wrapping_add(b));
        check(gpu, "t_sub(t_sub(a, b), t_one())", &all, |[a, b, _]| a.wrapping_sub(b).wrapping_sub(1));
        check(gpu, "t_fma(a, b, c)", &all, |[a, b, c]| a.wrapping_mul(b).wrapping_add(c));
        check(gpu, "t_min(a, t_max(b, c))", &all, |[a, b, c]| a.min(b.max(c)));
        check(gpu, "u32(t_less(a, b)) + 2u * u32(t_equal(a, b))", &all, |[a, b, _]| {
            u32::from(a < b) + 2 * u32::from(a == b)
        });
        check(gpu, "t_select(t_lowest(), t_highest(), t_less(t_zero(), a))", &all[..500], |[a, ..]| {
            if a > 0 { <$type>::MAX } else { <$type>::MIN }
        });
        check(gpu, "t_xor(t_and(a, t_not(b)), t_or(b, c))", &all, |[a, b, c]| (a & !b) ^ (b | c));
        check(gpu, "t_shift_left(a, t_to_bits(b).x)", &all, |[a, b, _]| a.wrapping_shl(b as u32));
        check(gpu, "t_shift_right(a, t_to_bits(b).x)", &all, |[a, b, _]| a.wrapping_shr(b as u32));
        // Not every back end keeps WGSL's rules for a quotient that doesn't exist.
        all.retain(|[a, b, _]| a.checked_div(*b).is_some());
        check(gpu, "t_div(a, b)", &all, |[a, b, _]| a / b);
    }};
}

#[test]
fn software_u64_matches_the_host() {
    check_integer!(u64, software(), CASES);
}

#[test]
fn software_i64_matches_the_host() {
    check_integer!(i64, software(), CASES);
}

#[test]
fn a_software_quotient_that_does_not_exist_is_the_dividend() {
    check(software(), "t_div(a, b)", &[[i64::MIN, -1, 0], [-7, 0, 0], [i64::MAX, 0, 0]], |[a, ..]| a);
}

#[test]
fn the_adapters_own_integers_match_the_host() {
    check_integer!(u32, gpu(), 20_000);
    check_integer!(i32, gpu(), 20_000);
    check_integer!(u64, gpu(), 20_000);
    check_integer!(i64, gpu(), 20_000);
}

#[test]
fn narrow_integers_wrap_as_on_the_host() {
    check_integer!(u8, gpu(), 20_000);
    check_integer!(i8, gpu(), 20_000);
    check_integer!(u16, gpu(), 20_000);
    check_integer!(i16, gpu(), 20_000);
}
