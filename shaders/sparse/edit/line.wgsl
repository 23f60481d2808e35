// The value at each place along a row, a column or the diagonal, as words. One invocation searches one row.

#use sparse/pattern m=a

#param first_row: u32
#param first_column: u32
#param row_step: u32
#param column_step: u32
#param element_words: u32
// Whether a place with no entry is left as it is, for another section may have it.
#param skips_absent: u32
#read values: u32
#write output: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= output_len() / params.element_words {
        return;
    }
    let entry = a_find(params.first_row + index * params.row_step, params.first_column + index * params.column_step);
    if entry == NOWHERE && params.skips_absent != 0u {
        return;
    }
    for (var word = 0u; word < params.element_words; word++) {
        var bits = 0u;
        if entry != NOWHERE {
            bits = values_at(entry * params.element_words + word);
        }
        output_set(index * params.element_words + word, bits);
    }
}
