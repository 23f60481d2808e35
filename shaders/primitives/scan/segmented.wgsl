// A scan that restarts at the head of each segment. A value is a total since the last head, if any.

// Not 0 where a segment starts, or empty.
#read flags: u32
// Segments also start at each multiple of this, unless it is 0.
#param row_length: u32
// The place in its row of the first element.
#param row_phase: u32

struct Value {
    item: T,
    has_head: u32,
}

// `row_starts_in` and `flags_in` give a bit for each element of a pack. A backward scan restarts where a segment ends,
// so for that they look one element further.
fn row_starts_in(pack: u32) -> u32 {
    var starts = 0u;
    if params.row_length != 0u {
        let phase = (pack * T_PACK + params.backward + params.row_phase) % params.row_length;
        for (var k = select(params.row_length - phase, 0u, phase == 0u); k < T_PACK; k += min(params.row_length, T_PACK)) {
            starts |= 1u << k;
        }
    }
    return starts;
}

// It has no branch, so that all of a tile's loads are issued together.
fn flags_in(pack: u32) -> u32 {
    var flagged = 0u;
    #for k in 0..T_PACK
    flagged |= min(flags_at(min(pack * T_PACK + params.backward + $k, max(flags_len(), 1u) - 1u)), 1u) << $k;
    #end
    return flagged * min(flags_len(), 1u);
}

// A bit for each element that starts a segment, in the order of the scan.
fn heads_in(pack: u32, row_starts: u32) -> u32 {
    let inside = min(element_count - min(element_count, pack * T_PACK + params.backward), T_PACK);
    let heads = (row_starts | flags_in(pack)) & ((1u << inside) - 1u);
    return select(heads, reverseBits(heads) >> (32u - T_PACK), params.backward != 0u);
}

fn value_of(item: T, is_head: bool) -> Value { return Value(item, u32(is_head)); }
fn item_of(value: Value) -> T { return value.item; }
fn has_head(value: Value) -> bool { return value.has_head != 0u; }
fn value_identity() -> Value { return Value(op_identity(), 0u); }

fn value_combine(a: Value, b: Value) -> Value {
    return Value(t_select(combine_in_order(a.item, b.item), b.item, has_head(b)), a.has_head | b.has_head);
}
