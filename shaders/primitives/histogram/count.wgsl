// Adds the samples to their bins. `bin_of(sample)` is past the last bin for a sample that has none.
//
// A workgroup counts one block of samples in workgroup memory, and then adds its counts to the result.
// Few bins get several copies, side by side, so that neighbouring invocations meet in neither a counter
// nor a bank. Bins that don't fit are counted in the result itself. Traffic: the samples once.

#use primitives/histogram/$bins

// A power of two, or 0 if the bins don't fit.
#param copies: u32
#param block_packs: u32
#read_packed samples: T
#atomic counts: u32

var<workgroup> counters: array<atomic<u32>, HISTOGRAM_COUNTERS>;

fn count_pack(lane: u32, pack: u32, items: array<T, T_PACK>, end: u32) {
    var bins: array<u32, T_PACK>;
    #loop k in 0..T_PACK
    bins[$k] = select(counts_len(), bin_of(items[$k]), pack * T_PACK + $k < end);
    #end
    if params.copies != 0u {
        let own_copy = lane & (params.copies - 1u);
        #for k in 0..T_PACK
        if bins[$k] < counts_len() {
            atomicAdd(&counters[bins[$k] * params.copies + own_copy], 1u);
        }
        #end
    } else {
        #for k in 0..T_PACK
        if bins[$k] < counts_len() {
            atomicAdd(&counts_data[counts_index(bins[$k])], 1u);
        }
        #end
    }
}

fn run(group: u32, lane: u32) {
    let used = counts_len() * params.copies;
    for (var counter = lane; counter < used; counter += WORKGROUP) {
        atomicStore(&counters[counter], 0u);
    }
    workgroupBarrier();

    let end = min((group + 1u) * params.block_packs * T_PACK, samples_len());
    for (var first = group * params.block_packs + lane; first * T_PACK < end; first += STEP_PACKS * WORKGROUP) {
        count_step(lane, first, end);
    }
    workgroupBarrier();

    for (var bin = lane; bin < min(counts_len(), used); bin += WORKGROUP) {
        var total = 0u;
        for (var copy = 0u; copy < params.copies; copy++) {
            total += atomicLoad(&counters[bin * params.copies + ((copy + lane) & (params.copies - 1u))]);
        }
        if total != 0u {
            atomicAdd(&counts_data[counts_index(bin)], total);
        }
    }
}
