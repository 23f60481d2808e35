// output[i] = values[source_of(i)] for each i below `output_count()`. An element is `parts` values of T.
//
// One invocation writes one pack. Traffic: the output and the indices once, and the values at random.

#use lib/length
#use primitives/gather/$source

#param parts: u32
#read values: T
#read indices: u32
// The element that stands for one out of range. Empty for zeros.
#read fallback: T
#write_packed output: T

fn value_count() -> u32 { return values_len() / params.parts; }

fn fetch(place: u32) -> T {
    let source = source_of(place / params.parts);
    let part = place % params.parts;
    if source < value_count() {
        return values_at(source * params.parts + part);
    }
    if fallback_len() != 0u {
        return fallback_at(part);
    }
    return t_zero();
}

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    let len = min(output_count(), output_len() / params.parts) * params.parts;
    if pack * T_PACK < len {
        var items: array<T, T_PACK>;
        #for k in 0..T_PACK
        items[$k] = fetch(min(pack * T_PACK + $k, len - 1u));
        #end
        output_set_pack_within(pack, items, len);
    }
}
