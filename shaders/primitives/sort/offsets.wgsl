// The scan between a radix sort's upsweep and downsweep. It turns each stretch's count of a digit into the number of
// keys with that digit in earlier stretches, and puts the digits' totals in the last row.
//
// One workgroup owns a pack of four digits, or one invocation does when there are few stretches.

#use lib/workgroup_scan_$lanes V=vec4u op=four v=four BYTES=16u

#param stretch: u32
#param stretches: u32
#param are_few: u32
#write_packed counts: T

const ROW_PACKS = 64u;
const RUN = 4u;

fn four_identity() -> vec4u { return vec4u(); }
fn four_combine(a: vec4u, b: vec4u) -> vec4u { return a + b; }
fn four_select(a: vec4u, b: vec4u, second: bool) -> vec4u { return select(a, b, second); }
fn four_to_bits(sums: vec4u) -> vec4u { return sums; }
fn four_from_bits(bits: vec4u) -> vec4u { return bits; }

fn place_of(stretch: u32, pack: u32) -> u32 { return stretch * params.stretch * ROW_PACKS + pack; }

fn load(place: u32) -> vec4u {
    let items = counts_pack(place);
    return vec4u(items[0], items[1], items[2], items[3]);
}

fn store(place: u32, sums: vec4u) { counts_set_pack(place, array(sums.x, sums.y, sums.z, sums.w)); }

fn store_totals(pack: u32, totals: vec4u) { store(counts_len() / 4u - ROW_PACKS + pack, totals); }

// Every invocation takes the loop, since FXC would otherwise refuse the barriers that depend on the same count.
fn scan_alone(pack: u32) {
    var totals = vec4u();
    for (var stretch = 0u; stretch < params.stretches; stretch++) {
        if pack < ROW_PACKS {
            let own = load(place_of(stretch, pack));
            store(place_of(stretch, pack), totals);
            totals += own;
        }
    }
    if pack < ROW_PACKS {
        store_totals(pack, totals);
    }
}

fn run(group: u32, lane: u32) {
    if params.are_few != 0u {
        scan_alone(lane);
        return;
    }
    var totals = vec4u();
    for (var start = 0u; start < params.stretches; start += WORKGROUP * RUN) {
        let first = start + lane * RUN;
        var own: array<vec4u, RUN>;
        var sums = vec4u();
        #for k in 0..4
        own[$k] = sums;
        sums += load(place_of(min(first + $k, params.stretches - 1u), group)) * u32(first + $k < params.stretches);
        #end
        let scanned = workgroup_scan(lane, sums);
        #for k in 0..4
        if first + $k < params.stretches {
            store(place_of(first + $k, group), totals + scanned.before + own[$k]);
        }
        #end
        totals += scanned.total;
        workgroupBarrier();
    }
    if lane == 0u {
        store_totals(group, totals);
    }
}
