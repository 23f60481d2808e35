// y = alpha A x + beta y for the rows of A that have entries, however uneven their lengths are.
//
// A workgroup owns a tile of consecutive entries, and an invocation a few quads of four. It stores the rows that lie
// within its entries. The row that it is first to end also takes what earlier invocations left open, and the row that
// runs on past the tile leaves a carry, which `carries` adds in afterwards.
//
// The kernel that uses this has `rows_of(quad)` and `ends_of(quad)`, a bit for each entry that ends its row.

#use sparse/product/vectors
#use sparse/product/quads_$stored
#use sparse/product/open_sum_$lanes

#read columns: vec4u
#write carries: T

fn run(group: u32, lane: u32) {
    let first_quad = (group * WORKGROUP + lane) * TILE_QUADS;
    var factors: array<array<T, 4>, TILE_QUADS>;
    var gathered: array<array<T, 4>, TILE_QUADS>;
    var rows_by_quad: array<vec4u, TILE_QUADS>;
    var row_ends = 0u;
    #for q in 0..TILE_QUADS
    {
        // Rubbish past the last entry ends no row, so it reaches only a carry that nobody reads.
        let quad = min(first_quad + $q, columns_len() - 1u);
        let places = min(columns_at(quad), vec4u(x_len() - 1u));
        factors[$q] = values_of(quad);
        rows_by_quad[$q] = rows_of(quad);
        row_ends |= select(0u, ends_of(quad), quad == first_quad + $q) << (4u * $q);
        gathered[$q] = array<T, 4>(x_at(places.x), x_at(places.y), x_at(places.z), x_at(places.w));
    }
    #end

    var sum = t_zero();
    var first_sum = t_zero();
    var first_row = 0u;
    #for q in 0..TILE_QUADS
    #for k in 0..4
    sum = t_fma(factors[$q][$k], gathered[$q][$k], sum);
    if (row_ends & (1u << (4u * $q + $k))) != 0u {
        if (row_ends & ((1u << (4u * $q + $k)) - 1u)) == 0u {
            first_sum = sum;
            first_row = rows_by_quad[$q][$k];
        } else {
            store_row(rows_by_quad[$q][$k], sum);
        }
        sum = t_zero();
    }
    #end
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
