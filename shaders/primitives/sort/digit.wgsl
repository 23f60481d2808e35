// One pass of a radix sort: its digit, and the blocks of keys that workgroups own.

#use lib/length
#use primitives/sort/order_$order

#param shift: u32
#param digit_mask: u32
// The mask in a descending sort, and otherwise 0.
#param inversion: u32
#param block_keys: u32

const DIGITS = 256u;

fn digit_of(key: T) -> u32 {
    return (t_to_bits(t_shift_right(ordered(key), params.shift)).x & params.digit_mask) ^ params.inversion;
}

// The first key of a block, and one past its last.
fn block_range(block: u32) -> vec2u {
    return min(vec2u(block, block + 1u) * params.block_keys, vec2u(item_count(keys_len())));
}
