// A hardware integer of `$bits` bits.

#use scalar/parts/operators T=$T t=$t
#use scalar/parts/integer T=$T t=$t bits=$bits signed=$signed

fn $t_shift_left(a: $T, count: u32) -> $T { return a << (count % $bits); }
fn $t_shift_right(a: $T, count: u32) -> $T { return a >> (count % $bits); }
