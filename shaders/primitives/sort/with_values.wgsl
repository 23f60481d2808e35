// The values that follow their keys, a word or less at a time.

// The elements of U in one value.
#param value_parts: u32
// Empty when each value is the index of its key.
#read values: U
#write sorted_values: U

var<private> held_values: array<u32, SORT_KEYS>;

fn load_values(lane: u32, start: u32, count: u32, part: u32) {
    #for k in 0..SORT_KEYS
    held_values[$k] = start + min(unsorted_place(lane, $k), count - 1u);
    #end
    if values_len() != 0u {
        #for k in 0..SORT_KEYS
        held_values[$k] = u_to_bits(values_at(held_values[$k] * params.value_parts + part)).x;
        #end
    }
}

// The first part has been loaded, so that it arrives while the keys go out.
fn move_values(lane: u32, start: u32, count: u32, destinations: array<u32, SORT_KEYS>) {
    for (var part = 0u; part < params.value_parts; part++) {
        if part > 0u {
            load_values(lane, start, count, part);
        }
        workgroupBarrier();
        #for k in 0..SORT_KEYS
        stage[slots[$k]] = held_values[$k];
        #end
        workgroupBarrier();
        #for k in 0..SORT_KEYS
        if $k * WORKGROUP + lane < count {
            sorted_values_set(destinations[$k] * params.value_parts + part, u_from_bits(vec4u(stage[$k * WORKGROUP + lane])));
        }
        #end
    }
}
