// a / b, corrected once. A GPU's f32 division and any complex one can miss a quotient that is exact,
// which would hide the zero pivot of a matrix with two equal rows.

fn quotient(a: T, b: T) -> T {
    // The rough quotient, and then that of its remainder.
    var parts: array<T, 2>;
    var rest = a;
    #loop k in 0..2
    parts[$k] = t_div(rest, b);
    rest = t_fma(t_neg(parts[$k]), b, rest);
    #end
    return t_add(parts[0], parts[1]);
}
