// The upsweep of one pass of a radix sort: counts each digit in each block of keys. Traffic: the keys once.
//
// Each block has a row of counts, and a workgroup takes a stretch of consecutive blocks. The row of the stretch's first
// block gets the counts of the whole stretch. Each other row gets those of the blocks before it in the stretch. So
// sort/offsets has only the first rows to scan.

#use primitives/sort/digit

#param block_keys: u32
#param stretch: u32
#param pass_number: u32
// The bits that this pass and the later ones sort by.
#param bits_left: u32
#read_packed keys: T
#write counts: u32
// A word with a bit for each pass whose digit is not the same in all keys. The first pass writes it as `found`, and the
// later ones read it as `known`. Either may be empty.
#atomic found: u32
#read known: u32

var<workgroup> histogram: array<atomic<u32>, DIGITS>;
var<workgroup> found_here: atomic<u32>;

var<private> first_key: T;
// The bits in which an invocation's keys differ from the first.
var<private> differences: T;

fn count_pack(pack: u32, items: array<T, T_PACK>, end: u32) {
    #for k in 0..T_PACK
    if pack * T_PACK + $k < end {
        atomicAdd(&histogram[digit_of(items[$k])], 1u);
        differences = t_or(differences, t_xor(ordered(items[$k]), first_key));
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

// The host swaps the two arrays after every pass, whatever the pass did. So two passes in a row with nothing to sort
// can both rest. If their number is odd, the first of them copies.
fn action() -> u32 {
    var chosen = SORTS;
    if known_len() != 0u {
        let passes = params.pass_number + (params.bits_left + 7u) / 8u;
        let sorting = known_at(0u) | 1u | (1u << passes);
        let idle = firstTrailingBit(sorting >> params.pass_number);
        let is_first_idle = ((sorting >> (params.pass_number - 1u)) & 1u) != 0u;
        chosen = select(select(RESTS, COPIES, is_first_idle && idle % 2u == 1u), SORTS, idle == 0u);
    }
    return chosen;
}

fn report_differences(lane: u32) {
    var passes = 0u;
    for (var bit = 0u; bit < min(params.bits_left, 64u); bit += 8u) {
        let digit = t_to_bits(t_shift_right(differences, params.shift + bit)).x;
        passes |= u32(digit << (32u - min(params.bits_left - bit, 8u)) != 0u) << (bit / 8u);
    }
    if passes != 0u {
        atomicOr(&found_here, passes);
    }
    workgroupBarrier();
    if lane == 0u {
        atomicOr(&found_data[found_index(0u)], atomicLoad(&found_here));
    }
}

fn run(group: u32, lane: u32) {
    const_assert WORKGROUP == DIGITS;
    let chosen = action();
    atomicStore(&histogram[lane], 0u);
    if lane == 0u {
        atomicStore(&found_here, 0u);
        if group == 0u {
            counts_set(counts_len() - 1u, chosen);
        }
    }
    first_key = ordered(keys_pack(0u)[0]);
    differences = t_zero();
    let first = group * params.stretch;
    let end = select(first, min(first + params.stretch, counts_len() / DIGITS - 1u), chosen == SORTS);
    for (var block = first; block < end; block++) {
        workgroupBarrier();
        count_block(block, lane);
        workgroupBarrier();
        let row = select(block + 1u, first, block + 1u == end);
        counts_set(row * DIGITS + lane, atomicLoad(&histogram[lane ^ params.inversion]));
    }
    if found_len() != 0u {
        report_differences(lane);
    }
}
