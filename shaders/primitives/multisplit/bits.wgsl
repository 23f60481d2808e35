// A key's bucket is a range of its bits, as a sort sees them.

#use primitives/sort/order_$order

#param shift: u32
#param mask: u32

fn bucket_of(key: T) -> u32 { return t_to_bits(t_shift_right(ordered(key), params.shift)).x & params.mask; }
