// y = alpha A x + beta y for the rows of A that have entries, however uneven their lengths are.
//
// A workgroup owns a tile of consecutive entries, and an invocation a quad of four. An invocation stores the rows that
// lie within its quad. The first row that ends in the quad may have begun earlier, so it also gets the sum that earlier
// lanes left open. A row that runs on past the tile leaves a carry, which `carries` adds in afterwards.
// Whatever follows the last entry ends no row, so it reaches only a carry that nobody reads.

#use sparse/product/vectors
#use sparse/product/open_sum_$lanes

#write carries: T

// `row_ends` has a bit for each entry that ends its row.
fn add_up_tile(group: u32, lane: u32, terms: array<T, 4>, own_rows: vec4u, row_ends: u32) {
    var sum = t_zero();
    var first_sum = t_zero();
    var first_row = 0u;
    #loop k in 0..4
    sum = t_add(sum, terms[$k]);
    if (row_ends & (1u << $k)) != 0u {
        if (row_ends & ((1u << $k) - 1u)) == 0u {
            first_sum = sum;
            first_row = own_rows[$k];
        } else {
            store_row(own_rows[$k], sum);
        }
        sum = t_zero();
    }
    #end

    let closes = row_ends != 0u;
    let left_open = open_sum(lane, sum, closes);
    if closes {
        store_row(first_row, t_add(left_open, first_sum));
    }
    if lane == WORKGROUP - 1u {
        carries_set(group, t_select(t_add(left_open, sum), sum, closes));
    }
}
