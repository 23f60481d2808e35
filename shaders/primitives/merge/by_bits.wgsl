// `before(a, b)` in the radix sort's order, for keys held as their bits.

#use primitives/sort/order_$order

#param descending: u32

fn before(a: T, b: T) -> bool {
    let descending = params.descending != 0u;
    return t_less(ordered(t_select(a, b, descending)), ordered(t_select(b, a, descending)));
}
