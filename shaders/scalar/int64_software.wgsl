// The arithmetic of i64 or u64 in u32 operations.

#use scalar/wide
#use scalar/wide_divide
#use scalar/parts/two_words T=$T t=$t Name=$Software
#use scalar/parts/integer T=$T t=$t bits=64u signed=$signed

const $t_SIGN = vec2u(0u, $signed << 31u);

fn $t_is_negative(a: $T) -> bool { return (a.bits.y & $t_SIGN.y) != 0u; }

fn $t_one() -> $T { return $T(vec2u(1u, 0u)); }
fn $t_add(a: $T, b: $T) -> $T { return $T(wide_add(a.bits, b.bits)); }
fn $t_sub(a: $T, b: $T) -> $T { return $T(wide_sub(a.bits, b.bits)); }
fn $t_mul(a: $T, b: $T) -> $T { return $T(wide_mul(a.bits, b.bits)); }
fn $t_less(a: $T, b: $T) -> bool { return wide_less(a.bits ^ $t_SIGN, b.bits ^ $t_SIGN); }
fn $t_equal(a: $T, b: $T) -> bool { return all(a.bits == b.bits); }
fn $t_shift_left(a: $T, count: u32) -> $T { return $T(wide_shift_left(a.bits, count)); }

fn $t_shift_right(a: $T, count: u32) -> $T {
    let fill = vec2u(select(0u, 0xffffffffu, $t_is_negative(a)));
    return $T(wide_shift_right(a.bits ^ fill, count) ^ fill);
}

fn $t_div(a: $T, b: $T) -> $T {
    let magnitude = wide_div(wide_negate_if(a.bits, $t_is_negative(a)), wide_negate_if(b.bits, $t_is_negative(b)));
    return $T(wide_negate_if(magnitude, $t_is_negative(a) != $t_is_negative(b)));
}
