// Counts each digit in each block of keys, into a row of counts for each block. Traffic: the keys once.
//
// A workgroup takes a stretch of blocks. The first one's row gets the whole stretch's counts, and each other row those
// of the blocks before it in the stretch. So only the first rows are left to scan.

#use primitives/sort/digit

#param block_keys: u32
#param stretch: u32
#read_packed keys: T
#write counts: u32

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

fn count_pack(pack: u32, items: array<T, T_PACK>, end: u32) {
    #for k in 0..T_PACK
    if pack * T_PACK + $k < end {
        atomicAdd(&histogram[digit_of(items[$k])], 1u);
    }
    #end
}

fn count_block(block: u32, lane: u32) {
    let end = min((block + 1u) * params.block_keys, item_count(keys_len()));
    for (var first = block * params.block_keys / T_PACK + lane; first * T_PACK < end; first += COUNT_PACKS * WORKGROUP) {
        var held: array<array<T, T_PACK>, COUNT_PACKS>;
        #for k in 0..COUNT_PACKS
        held[$k] = keys_pack(min(first + $k * WORKGROUP, (end - 1u) / T_PACK));
        #end
        #for k in 0..COUNT_PACKS
        count_pack(first + $k * WORKGROUP, held[$k], end);
        #end
    }
}

fn run(group: u32, lane: u32) {
    const_assert WORKGROUP == DIGITS;
    atomicStore(&histogram[lane], 0u);
    let first = group * params.stretch;
    let end = min(first + params.stretch, counts_len() / DIGITS - 1u);
    for (var block = first; block < end; block++) {
        workgroupBarrier();
        count_block(block, lane);
        workgroupBarrier();
        counts_set(select(block + 1u, first, block + 1u == end) * DIGITS + lane, atomicLoad(&histogram[lane]));
    }
}
