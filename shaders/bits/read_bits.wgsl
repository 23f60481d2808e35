// A block that is read at any bit.

#use bits/block x=$x

#read $x: u32

// The 32 bits from a column on, which may straddle two words. Those past the end of the block are rubbish.
fn $x_bits(item: u32, row: u32, column: u32) -> u32 {
    let bit = $x_first_column() + column;
    let index = $x_row(item, row) + bit / 32u;
    let last = $x_len() - 1u;
    let high = ($x_at(min(index + 1u, last)) << 1u) << (31u - bit % 32u);
    return ($x_at(min(index, last)) >> (bit % 32u)) | high;
}

fn $x_bit(item: u32, row: u32, column: u32) -> u32 {
    let bit = $x_first_column() + column;
    return ($x_at($x_row(item, row) + bit / 32u) >> (bit % 32u)) & 1u;
}
