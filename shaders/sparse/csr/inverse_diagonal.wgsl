// The reciprocal of each diagonal entry of a square CSR matrix. One invocation searches one row.

#use sparse/csr/matrix

#write inverse: T
// The first row whose diagonal entry is zero or missing.
#atomic first_zero: u32

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row >= row_count() {
        return;
    }
    let entries = row_entries(row);
    var low = entries.x;
    var high = entries.y;
    while low < high {
        let middle = (low + high) / 2u;
        if columns_at(middle) < row {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if low < entries.y && columns_at(low) == row && !t_is_zero(values_at(low)) {
        inverse_set(row, t_div(t_one(), values_at(low)));
    } else {
        atomicMin(&first_zero_data[first_zero_index(0u)], row);
    }
}
