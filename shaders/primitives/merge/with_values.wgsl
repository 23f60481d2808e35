// The values that follow their keys through a merge, a word or less at a time.

// The elements of U in one value.
#param value_parts: u32
#read a_values: U
#read b_values: U
#write merged_values: U

fn value_part(source: u32, part: u32, origin: vec3u) -> U {
    if source < origin.y {
        return a_values_at((origin.x + source) * params.value_parts + part);
    }
    return b_values_at((origin.z + source - origin.y) * params.value_parts + part);
}

// Neighbouring invocations write neighbouring parts.
fn move_values(lane: u32, start: u32, count: u32, origin: vec3u) {
    let parts = params.value_parts;
    for (var round = 0u; round < parts; round++) {
        #for k in 0..MERGE_ITEMS
        {
            let index = round * TILE + $k * WORKGROUP + lane;
            if index < count * parts {
                merged_values_set(start * parts + index, value_part(sources[index / parts], index % parts, origin));
            }
        }
        #end
    }
}
