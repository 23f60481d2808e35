// Keeps the elements that pass a test, in order, in one pass. Traffic: the input once and the kept elements once.
//
// A workgroup counts what its tile keeps and looks back for the count before it. The kept elements
// close up in workgroup memory, a few packs of each invocation at a time, so that stores coalesce.
// The two halves of a tile are scanned at once, in words that hold a count from each:
//
// bits  0..16  the kept elements in a pack of the first half
// bits 16..32  those in the same pack of the second half

#use lib/length
#use lib/counting
#use lib/pack_scan V=Count op=op PACKS=COMPACT_HALF
#use lib/look_back V=Count op=op v=count BYTES=4u
#use primitives/compact/$test
#use primitives/compact/$also

#read_packed input: T
#write output: T
#write kept: u32

alias Pack = array<T, T_PACK>;

const WHOLE_TILE = WORKGROUP * COMPACT_PACKS;
const ROUND_PACKS = min(COMPACT_ROUND_PACKS, COMPACT_PACKS);

var<workgroup> stage: array<T, ROUND_PACKS * WORKGROUP * T_PACK>;

// A bit for each element of the pack that is inside the input.
fn inside(pack: u32) -> u32 {
    let count = item_count(input_len());
    return (1u << min(count - min(count, pack * T_PACK), T_PACK)) - 1u;
}

fn restarts(total: u32) -> bool { return false; }

fn share_of_tile(tile: u32, lane: u32) -> u32 {
    var total = 0u;
    for (var k = 0u; k < COMPACT_PACKS; k++) {
        let pack = tile * WHOLE_TILE + lane * COMPACT_PACKS + k;
        total += countOneBits(passing(pack, input_pack(pack)) & inside(pack));
    }
    return total;
}

// The elements that the tile keeps before an invocation's k-th pack.
fn kept_before(lane: u32, k: u32, in_first_half: u32) -> u32 {
    let halves = pack_prefix(k % COMPACT_HALF * WORKGROUP + lane);
    return select(in_first_half + (halves >> 16u), halves & 0xffffu, k < COMPACT_HALF);
}

// Puts a pack's kept elements on the stage from `first_place` on. The stage follows `before` kept elements.
fn stage_pack(pack: u32, items: Pack, mask: u32, first_place: u32, before: u32) {
    var place = first_place;
    #for k in 0..T_PACK
    if (mask & (1u << $k)) != 0u {
        stage[place] = items[$k];
        on_kept(pack * T_PACK + $k, before + place);
        place++;
    } else if ((inside(pack) >> $k) & 1u) != 0u {
        on_dropped(pack * T_PACK + $k, before + place, items[$k]);
    }
    #end
}

fn store_stage(lane: u32, before: u32, count: u32) {
    workgroupBarrier();
    for (var place = lane; place < min(count, ROUND_PACKS * WORKGROUP * T_PACK); place += WORKGROUP) {
        output_set(before + place, stage[place]);
    }
    workgroupBarrier();
}

fn run(group: u32, lane: u32) {
    let tile = take_tile(lane);
    let first = tile * WHOLE_TILE + lane;
    var held: array<Pack, COMPACT_PACKS>;
    var masks = array<u32, 2u * COMPACT_HALF>();
    #for k in 0..COMPACT_PACKS
    held[$k] = input_pack(first + $k * WORKGROUP);
    #end
    #for k in 0..COMPACT_PACKS
    masks[$k] = passing(first + $k * WORKGROUP, held[$k]);
    #end
    let is_last = inside((tile + 1u) * WHOLE_TILE) == 0u;
    if is_last {
        #for k in 0..COMPACT_PACKS
        masks[$k] &= inside(first + $k * WORKGROUP);
        #end
    }
    #for k in 0..COMPACT_HALF
    set_pack_total($k * WORKGROUP + lane, countOneBits(masks[$k]) + countOneBits(masks[$k + COMPACT_HALF]) * 0x10000u);
    #end
    let totals = scan_pack_totals(lane);
    let in_first_half = totals & 0xffffu;
    let total = in_first_half + (totals >> 16u);
    let before = look_back(tile, lane, total);

    var start = 0u;
    #for k in 0..COMPACT_PACKS
    stage_pack(first + $k * WORKGROUP, held[$k], masks[$k], kept_before(lane, $k, in_first_half) - start, before + start);
    if $k + 1u == COMPACT_PACKS {
        store_stage(lane, before + start, total - start);
    } else if ($k + 1u) % ROUND_PACKS == 0u {
        let end = kept_before(0u, $k + 1u, in_first_half);
        store_stage(lane, before + start, end - start);
        start = end;
    }
    #end
    if lane == 0u && is_last && inside(tile * WHOLE_TILE) != 0u {
        kept_set(0u, before + total);
    }
}
