// Storing a scanned tile. A barrier must come between `scan_tile` and `store_tile`.

#param exclusive: u32

fn scan_pack(before: T, items: Pack, heads: u32) -> Pack {
    var running = before;
    var result: Pack;
    #loop k in 0..T_PACK
    {
        let earlier = t_select(running, op_identity(), ((heads >> $k) & 1u) != 0u);
        running = combine_in_order(earlier, items[$k]);
        result[$k] = t_select(running, earlier, params.exclusive != 0u);
    }
    #end
    return reorder(result);
}

// `before` is everything before the tile, combined.
fn store_tile(tile: u32, lane: u32, before: T) {
    #loop k in 0..$PACKS
    {
        let own = $k * WORKGROUP + lane;
        let prefix = item_of(value_combine(value_of(before, false), pack_prefix(own)));
        output_set_pack_within(pack_of(tile * TILE_PACKS + own), scan_pack(prefix, held[$k], held_heads[$k]), element_count);
    }
    #end
}
