// A complex number whose parts are software f64. It holds their bare bits, because a uniform
// cannot have two structs 8 bytes apart.

#use scalar/parts/complex_type Complex=$Complex Part=vec2u align=$align
#use scalar/parts/complex T=$T t=$t Part=$Part part=$part arithmetic=$code

alias $T = $Complex;

fn $t_from_parts(re: $Part, im: $Part) -> $T { return $T(re.bits, im.bits); }
fn $t_re(a: $T) -> $Part { return $Part(a.re); }
fn $t_im(a: $T) -> $Part { return $Part(a.im); }
