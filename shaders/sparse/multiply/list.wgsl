// The marked places of a batch of rows: the count in each word in a first launch, and their columns in a second.
//
// One invocation owns one word. Traffic: the marks and the columns once.

#param row_words: u32
#read marks: u32
// Written by the first launch, and scanned before the second.
#write counts: u32
// Where each row starts in the columns.
#read starts: u32
#write columns: u32

fn run(group: u32, lane: u32) {
    let word = group * WORKGROUP + lane;
    if word >= marks_len() {
        return;
    }
    var bits = marks_at(word);
    let count = countOneBits(bits);
    if columns_len() == 0u {
        counts_set(word, count);
        return;
    }
    let row = word / params.row_words;
    let first_entry = starts_at(row) + counts_at(word) - counts_at(row * params.row_words);
    let first_column = (word - row * params.row_words) * 32u;
    for (var k = 0u; k < count; k++) {
        columns_set(first_entry + k, first_column + firstTrailingBit(bits));
        bits &= bits - 1u;
    }
}
