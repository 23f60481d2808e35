// Copies the keys and the values of a pass that only copies. Traffic: those once, or nothing.

#use lib/length
#use primitives/sort/action

// The elements in each value.
#param parts: u32
#read counts: u32
#read_packed keys: T
#read_packed values: U
// Either may be empty.
#write_packed sorted_keys: T
#write_packed sorted_values: U

fn run(group: u32, lane: u32) {
    let count = select(0u, item_count(keys_len()), counts_at(counts_len() - 1u) == COPIES);
    let first = group * WORKGROUP + lane;
    let stride = params.groups * WORKGROUP;
    for (var pack = first; pack * T_PACK < min(count, sorted_keys_len()); pack += stride) {
        sorted_keys_set_pack_within(pack, keys_pack(pack), count);
    }
    for (var pack = first; pack * U_PACK < min(count * params.parts, sorted_values_len()); pack += stride) {
        sorted_values_set_pack_within(pack, values_pack(pack), count * params.parts);
    }
}
