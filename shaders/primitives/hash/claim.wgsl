// Finds each key's slot, or claims an empty one. A new key's slot ends up tagged with its first index.
// One invocation owns one key.

#use primitives/hash/table

#read keys: u32
#atomic slots: u32
#atomic state: u32
#write places: u32

fn claim(index: u32) -> u32 {
    let key = keys_at(index);
    let mine = CLAIMED + index;
    var slot = first_slot(key, slots_len());
    for (var probe = 0u; probe < HASH_PROBES; probe++) {
        // An overfull table would otherwise cost every key all its probes.
        if probe % 16u == 15u && atomicLoad(&state_data[state_index(FAULT)]) != 0u {
            return NO_SLOT;
        }
        var tag = atomicLoad(&slots_data[slots_index(slot)]);
        if tag == EMPTY {
            let attempt = atomicCompareExchangeWeak(&slots_data[slots_index(slot)], EMPTY, mine);
            if attempt.exchanged {
                return slot;
            }
            tag = attempt.old_value;
        }
        if tag >= CLAIMED {
            if keys_at(tag - CLAIMED) == key {
                if mine < tag {
                    atomicMin(&slots_data[slots_index(slot)], mine);
                }
                return slot;
            }
        } else if tag != EMPTY && atomicLoad(&slots_data[slots_index(slot + 1u)]) == key {
            return slot;
        }
        // A weak exchange can fail for no reason, and then the same slot is tried again.
        slot = select(next_slot(slot, slots_len()), slot, tag == EMPTY);
    }
    atomicMax(&state_data[state_index(FAULT)], CROWDED);
    return NO_SLOT;
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < keys_len() {
        places_set(index, claim(index));
    }
}
