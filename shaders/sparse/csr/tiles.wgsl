// y = alpha A x + beta y for a CSR matrix with rows of any lengths.
//
// A workgroup owns a tile of equal work (see partition). It streams the tile's products into workgroup
// memory, then one invocation sums each row, crossing a long one by the sums of whole chunks. The
// row that runs on past the tile leaves a carry, which `carries` adds in afterwards.
// Traffic: each entry once, x through the cache, y once.

#use sparse/csr/matrix
#use sparse/product

#read tile_rows: u32
#write carries: T

const TILE = WORKGROUP * CSR_TILE_STEPS;
const CHUNK = CSR_CHUNK;

var<workgroup> products: array<T, TILE>;
var<workgroup> chunk_sums: array<T, TILE / CHUNK>;

fn sum_of_products(start: u32, end: u32) -> T {
    let head_end = min(end, (start + CHUNK - 1u) / CHUNK * CHUNK);
    let tail_start = max(head_end, end / CHUNK * CHUNK);
    var sum = t_zero();
    for (var index = start; index < head_end; index++) {
        sum = t_add(sum, products[index]);
    }
    for (var chunk = head_end / CHUNK; chunk < tail_start / CHUNK; chunk++) {
        sum = t_add(sum, chunk_sums[chunk]);
    }
    for (var index = tail_start; index < end; index++) {
        sum = t_add(sum, products[index]);
    }
    return sum;
}

fn run(group: u32, lane: u32) {
    let first_row = tile_rows_at(group);
    let open_row = min(tile_rows_at(group + 1u), row_count());
    let first_entry = group * TILE - first_row;
    let count = min(min((group + 1u) * TILE - open_row, values_len()) - first_entry, TILE);
    // Asked for early, so that it arrives with the entries.
    var entries = row_entries(min(first_row + lane, row_count() - 1u));

    var factors: array<T, CSR_TILE_STEPS>;
    var gathered: array<T, CSR_TILE_STEPS>;
    #for k in 0..CSR_TILE_STEPS
    {
        let entry = min(first_entry + min($k * WORKGROUP + lane, count), values_len() - 1u);
        factors[$k] = values_at(entry);
        gathered[$k] = x_at(columns_at(entry));
    }
    #end
    #for k in 0..CSR_TILE_STEPS
    products[$k * WORKGROUP + lane] = t_mul(factors[$k], gathered[$k]);
    #end
    workgroupBarrier();

    if lane < count / CHUNK {
        var sum = t_zero();
        // Each chunk starts at another place, so that neighbours use different memory banks.
        for (var step = 0u; step < CHUNK; step++) {
            sum = t_add(sum, products[lane * CHUNK + (lane + step) % CHUNK]);
        }
        chunk_sums[lane] = sum;
    }
    workgroupBarrier();

    for (var row = first_row + lane; row < min(open_row + 1u, row_count()); row += WORKGROUP) {
        let inside = min(max(entries, vec2u(first_entry)) - first_entry, vec2u(count));
        entries = row_entries(min(row + WORKGROUP, min(open_row, row_count() - 1u)));
        let sum = sum_of_products(inside.x, inside.y);
        if row < open_row {
            store_row(row, sum);
        } else {
            carries_set(group, sum);
        }
    }
}
