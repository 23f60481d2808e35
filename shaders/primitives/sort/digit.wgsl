// One pass of a radix sort, and its digit.

#use lib/length
#use primitives/sort/action
#use primitives/sort/order_$order

#param shift: u32
// Under 256.
#param digit_mask: u32
// The mask in a descending sort, and otherwise 0. A digit's place in the order is the digit XOR this.
#param inversion: u32

const DIGITS = 256u;

fn digit_of(key: T) -> u32 {
    return t_to_bits(t_shift_right(ordered(key), params.shift)).x & params.digit_mask;
}
