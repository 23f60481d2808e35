// `magnitude(x)` is |x| as the f64 in U, for an integer T.

#use scalar/convert_integer T=T t=t
#use scalar/convert_float T=U t=u

fn magnitude(x: T) -> U {
    return u_abs(u_from_double(t_to_double(x)));
}
