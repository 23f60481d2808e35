// A complex number whose parts are hardware floats.

#use scalar/parts/complex_type Complex=$Complex Part=$Part align=$align
#use scalar/parts/complex T=$T t=$t Part=$Part part=$part arithmetic=unrolled

alias $T = $Complex;

fn $t_from_parts(re: $Part, im: $Part) -> $T { return $T(re, im); }
fn $t_re(a: $T) -> $Part { return a.re; }
fn $t_im(a: $T) -> $Part { return a.im; }
