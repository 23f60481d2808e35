// Counts each digit in each block of keys. A digit's counts lie side by side. Traffic: the keys once.

#use primitives/sort/digit

#param block_keys: u32
#read_packed keys: T
#write counts: u32

const STEP_PACKS = 4u;

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

fn count_pack(pack: u32, items: array<T, T_PACK>, end: u32) {
    #for k in 0..T_PACK
    if pack * T_PACK + $k < end {
        atomicAdd(&histogram[digit_of(items[$k])], 1u);
    }
    #end
}

fn run(group: u32, lane: u32) {
    const_assert WORKGROUP == DIGITS;
    atomicStore(&histogram[lane], 0u);
    workgroupBarrier();
    let end = min((group + 1u) * params.block_keys, item_count(keys_len()));
    for (var first = group * params.block_keys / T_PACK + lane; first * T_PACK < end; first += STEP_PACKS * WORKGROUP) {
        var held: array<array<T, T_PACK>, STEP_PACKS>;
        #for k in 0..4
        held[$k] = keys_pack(min(first + $k * WORKGROUP, (end - 1u) / T_PACK));
        #end
        #for k in 0..4
        count_pack(first + $k * WORKGROUP, held[$k], end);
        #end
    }
    workgroupBarrier();
    counts_set(lane * params.groups + group, atomicLoad(&histogram[lane]));
}
