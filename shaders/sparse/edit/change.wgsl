// Scales or shifts the entries in a region of the matrix, in place. One invocation owns an entry.

#use sparse/pattern m=a
#use sparse/edit/region

#param adds: u32
#param amount: T
// If one of these is not empty, it has the amount for each row or column.
#read row_amounts: T
#read column_amounts: T
#write values: T

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= a_entries() {
        return;
    }
    let row = a_row_of(entry);
    let column = a_columns_at(entry);
    if !is_in_region(row, column) {
        return;
    }
    var amount = params.amount;
    if row_amounts_len() != 0u {
        amount = row_amounts_at(row);
    } else if column_amounts_len() != 0u {
        amount = column_amounts_at(column);
    }
    if params.adds != 0u {
        values_set(entry, t_add(amount, values_at(entry)));
    } else {
        values_set(entry, t_mul(amount, values_at(entry)));
    }
}
