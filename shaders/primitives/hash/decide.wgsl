// Accepts or refuses a whole insert. One invocation does it.

#use primitives/hash/table

#param capacity: u32
// The pairs that a multi-value table is to store, or 0.
#param pairs: u32
// The running count of new keys.
#read added: u32
#write state: u32

fn run(group: u32, lane: u32) {
    if lane != 0u {
        return;
    }
    let key_count = state_at(KEY_COUNT) + added_at(added_len() - 1u);
    let pair_count = state_at(PAIR_COUNT) + params.pairs;
    if max(key_count, pair_count) > params.capacity {
        state_set(FAULT, FULL);
    } else if state_at(FAULT) == 0u {
        state_set(KEY_COUNT, key_count);
        state_set(PAIR_COUNT, pair_count);
    }
}
