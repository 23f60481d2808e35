// The wrapping arithmetic of an integer of 8 or 16 `$bits`, done in a `$Word`, which is u32 or i32.

#use scalar/parts/integer T=$T t=$t bits=$bits signed=$signed

fn $t_widen(a: $T) -> $Word { return $Word(a.bits << (32u - $bits)) >> (32u - $bits); }
fn $t_wrap(word: u32) -> $T { return $t_from_bits(vec4u(word)); }

fn $t_zero() -> $T { return $T(0u); }
fn $t_one() -> $T { return $T(1u); }
fn $t_add(a: $T, b: $T) -> $T { return $t_wrap(a.bits + b.bits); }
fn $t_sub(a: $T, b: $T) -> $T { return $t_wrap(a.bits - b.bits); }
fn $t_mul(a: $T, b: $T) -> $T { return $t_wrap(a.bits * b.bits); }
fn $t_div(a: $T, b: $T) -> $T { return $t_wrap(u32($t_widen(a) / $t_widen(b))); }
fn $t_less(a: $T, b: $T) -> bool { return $t_widen(a) < $t_widen(b); }
fn $t_equal(a: $T, b: $T) -> bool { return a.bits == b.bits; }
fn $t_shift_left(a: $T, count: u32) -> $T { return $t_wrap(a.bits << (count % $bits)); }
fn $t_shift_right(a: $T, count: u32) -> $T { return $t_wrap(u32($t_widen(a) >> (count % $bits))); }

fn $t_select(otherwise: $T, chosen: $T, condition: bool) -> $T {
    return $T(select(otherwise.bits, chosen.bits, condition));
}
