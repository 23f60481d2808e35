// Loading and scanning one tile, which then stays in registers.
//
// A step is a pack's place in the order of the scan. A backward scan takes the packs, and the
// elements in each, from the last to the first.

#use lib/length
#use lib/op/$op T=T t=t
#use primitives/scan/$segments
#use lib/workgroup_scan_$scan V=Value op=value v=value BYTES=VALUE_BYTES
#use lib/pack_scan V=Value op=value PACKS=$PACKS

#param backward: u32
// Whether what the scan meets later is the operator's left operand.
#param swapped: u32

alias Pack = array<T, T_PACK>;

var<private> held: array<Pack, $PACKS>;
var<private> held_heads: array<u32, $PACKS>;
// `scan_tile` sets it.
var<private> element_count: u32;

// The pack of a step, or one past the end.
fn pack_of(step: u32) -> u32 {
    let packs = (element_count + T_PACK - 1u) / T_PACK;
    return min(select(step, packs - 1u - step, params.backward != 0u), packs);
}

fn combine_in_order(met_first: T, met_next: T) -> T {
    if !OP_COMMUTES && params.swapped != 0u {
        return op_combine(met_next, met_first);
    }
    return op_combine(met_first, met_next);
}

// Between the order in memory and the order of the scan.
fn reorder(items: Pack) -> Pack {
    var result = items;
    if params.backward != 0u {
        #for k in 0..T_PACK
        result[$k] = items[T_PACK - 1u - $k];
        #end
    }
    return result;
}

// A loaded pack in the order of the scan, with the identity in place of what is past the end.
fn prepare(pack: u32, loaded: Pack) -> Pack {
    var items = loaded;
    if (pack + 1u) * T_PACK > element_count {
        #for k in 0..T_PACK
        items[$k] = t_select(op_identity(), items[$k], pack * T_PACK + $k < element_count);
        #end
    }
    return reorder(items);
}

fn pack_total(items: Pack, heads: u32) -> Value {
    var total = value_of(items[0], (heads & 1u) != 0u);
    #loop k in 1..T_PACK
    total = value_combine(total, value_of(items[$k], ((heads >> $k) & 1u) != 0u));
    #end
    return total;
}

// Returns the tile's total.
fn scan_tile(tile: u32, lane: u32) -> Value {
    element_count = item_count(source_len());
    let first = tile * TILE_PACKS + lane;
    #loop k in 0..$PACKS
    held_heads[$k] = row_starts_in(pack_of(first + $k * WORKGROUP));
    #end
    #for k in 0..$PACKS
    held[$k] = source_pack(pack_of(first + $k * WORKGROUP));
    held_heads[$k] = heads_in(pack_of(first + $k * WORKGROUP), held_heads[$k]);
    #end
    #loop k in 0..$PACKS
    held[$k] = prepare(pack_of(first + $k * WORKGROUP), held[$k]);
    set_pack_total($k * WORKGROUP + lane, pack_total(held[$k], held_heads[$k]));
    #end
    return scan_pack_totals(lane);
}
