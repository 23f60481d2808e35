// Looks keys up. One invocation owns one key. Traffic: a few neighbouring slots, and one word of `by_id`.

#use primitives/hash/table

// Whether `by_id` holds offsets. Then `found` gets the length of the key's run instead of 1.
#param has_runs: u32
#read keys: u32
#read slots: u32
// What each id stands for. If it is empty, the result is the id.
#read by_id: u32
#write results: u32
#write found: u32

fn tag_of(key: u32) -> u32 {
    var slot = first_slot(key, slots_len());
    for (var probe = 0u; probe < HASH_PROBES; probe++) {
        let tag = slots_at(slot);
        // A claim outlives its insert only if the recording of that failed halfway.
        if tag == EMPTY || tag >= CLAIMED {
            break;
        }
        if slots_at(slot + 1u) == key {
            return tag;
        }
        slot = next_slot(slot, slots_len());
    }
    return EMPTY;
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= keys_len() {
        return;
    }
    let tag = tag_of(keys_at(index));
    var matches = 0u;
    if tag != EMPTY {
        var result = tag - 1u;
        if by_id_len() != 0u {
            result = by_id_at(result);
        }
        matches = 1u;
        if params.has_runs != 0u {
            matches = by_id_at(tag) - result;
        }
        results_set(index, result);
    }
    found_set(index, matches);
}
