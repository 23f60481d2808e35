// For each product in a batch of rows of A B: its row in the batch, and the entries of A and B that it multiplies.
//
// One invocation finds one product by two binary searches.

#use sparse/pattern m=a
#use lib/partition_point name=entries_done Needle=u32 precedes=is_done_by

#param first_row: u32
#param end_row: u32
// The products before each entry of A, modulo 2^32. Differences within a batch are exact.
#read starts: u32
#read b_offsets: u32
#write rows: u32
#write a_entries_of: u32
#write b_entries_of: u32

var<private> first_entry: u32;

fn products_before(entry: u32) -> u32 { return starts_at(entry) - starts_at(first_entry); }

fn is_done_by(index: u32, product: u32) -> bool { return products_before(first_entry + index + 1u) <= product; }

fn run(group: u32, lane: u32) {
    let product = group * WORKGROUP + lane;
    if product >= rows_len() {
        return;
    }
    first_entry = a_offsets_at(params.first_row);
    let entry = first_entry + entries_done(a_offsets_at(params.end_row) - first_entry, product);
    rows_set(product, a_row_of(entry) - params.first_row);
    a_entries_of_set(product, entry);
    b_entries_of_set(product, b_offsets_at(a_columns_at(entry)) + product - products_before(entry));
}
