// y = alpha A x + beta y for the rows of A that have entries, however uneven their lengths are.
//
// A workgroup owns a tile of consecutive entries. Neighbouring lanes multiply neighbouring entries, so that their loads
// share cache lines, and leave the products in workgroup memory. Then each adds up a quad of four products, and stores
// the rows that lie within it. The row that it is first to end also takes what earlier lanes left open, and the row
// that runs on past the tile leaves a carry, which `carries` adds in afterwards.
//
// The kernel that uses this has `rows_of(quad)` and `ends_of(quad)`, a bit for each entry that ends its row.

#use sparse/product/vectors
#use sparse/product/values_$stored
#use sparse/product/open_sum_$lanes

#read columns: u32
#write carries: T

var<workgroup> products: array<T, 4u * WORKGROUP>;

// This spreads the quads of neighbouring lanes over the memory banks.
fn swizzled(index: u32) -> u32 { return index ^ ((index >> 4u) & 3u); }

fn run(group: u32, lane: u32) {
    // Copies of the last entry follow it. They end no row, so they reach only a carry that nobody reads.
    let last = columns_len() - 1u;
    let entries = min(4u * WORKGROUP * group + lane + WORKGROUP * vec4u(0u, 1u, 2u, 3u), vec4u(last));
    let places = vec4u(columns_at(entries.x), columns_at(entries.y), columns_at(entries.z), columns_at(entries.w));
    let factors = array<T, 4>(value_at(entries.x), value_at(entries.y), value_at(entries.z), value_at(entries.w));
    let quad = min(group * WORKGROUP + lane, last / 4u);
    let row_ends = select(0u, ends_of(quad), quad == group * WORKGROUP + lane);
    let gathered = array<T, 4>(x_at(places.x), x_at(places.y), x_at(places.z), x_at(places.w));
    let own_rows = rows_of(quad);
    #for k in 0..4
    products[swizzled(lane) + $k * WORKGROUP] = t_mul(factors[$k], gathered[$k]);
    #end
    workgroupBarrier();

    var sum = t_zero();
    var first_sum = t_zero();
    var first_row = 0u;
    #for k in 0..4
    sum = t_add(sum, products[swizzled(4u * lane + $k)]);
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
