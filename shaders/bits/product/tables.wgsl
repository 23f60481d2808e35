// C += A B by the Method of Four Russians.
//
// A workgroup keeps a tile of C, 512 columns wide, in registers. In each round it tabulates all the sums of two groups
// of k rows of B, and each row of the tile adds the entry of each table that its bits of A select.
//
// Four invocations form a team that reads an entry of 64 bytes and owns strips of eight rows. The two tables are
// interleaved, and neighbouring teams visit them in opposite orders, so any eight invocations cover all the banks of
// workgroup memory once. That memory's bandwidth is the limit: 128 bytes add k rows of B to 1,024 bits of C.

#use bits/masks
#use bits/product/semiring
#use bits/product/store_$store
#use bits/block x=b

#param rows: u32
#param packs: u32
#param inner: u32
#param k: u32
#param rounds: u32
#param slices: u32
// Column j of an upper triangular B is zero after the inner index j + `b_diagonal`.
#param b_is_upper: u32
#param b_diagonal: i32
// The survey's span for each row of tiles. It may be empty.
#read spans: u32
#read selectors: vec4u
#read b: vec4u

const TEAMS = WORKGROUP / 4u;
const TILE_STRIPS = TEAMS * BITS_STRIPS;

var<workgroup> tables: array<vec4u, (8u << BITS_K)>;

// The rows of B behind the entries that one invocation builds: the sum of those that all its entries hold, then
// the few in which they differ.
alias Seeds = array<vec4u, BITS_DOUBLINGS + 1u>;

fn builds(lane: u32) -> bool {
    return ((lane / 8u) << BITS_DOUBLINGS) < (1u << params.k);
}

// Rows past the end are never selected, so the last stands in for them.
fn load_seeds(item: u32, pack: u32, round: u32, lane: u32) -> Seeds {
    var seeds = Seeds();
    if builds(lane) {
        let first = (2u * round + lane / 4u % 2u) * params.k;
        let start = b_first_pack(item, 0u) + min(pack, params.packs - 1u);
        let pitch = params.b_block.y / 4u;
        #for j in 0..BITS_DOUBLINGS
        seeds[$j + 1u] = b_at(start + min(first + $j, params.inner - 1u) * pitch);
        #end
        #for j in BITS_DOUBLINGS..BITS_K
        if ((lane >> (3u + $j - BITS_DOUBLINGS)) & 1u) != 0u {
            seeds[0] = add(seeds[0], b_at(start + min(first + $j, params.inner - 1u) * pitch));
        }
        #end
    }
    return seeds;
}

fn build_tables(seeds: Seeds, lane: u32) {
    if builds(lane) {
        let first = ((lane / 8u) << (BITS_DOUBLINGS + 3u)) + lane % 8u;
        #for e in 0..16
        if $e < (1u << BITS_DOUBLINGS) {
            var entry = seeds[0];
            #for j in 0..BITS_DOUBLINGS
            entry = select(entry, add(entry, seeds[$j + 1u]), (($e >> (BITS_DOUBLINGS - 1u - $j)) & 1u) != 0u);
            #end
            tables[first + (reverseBits($e) >> (32u - BITS_DOUBLINGS)) * 8u] = entry;
        }
        #end
    }
}

fn look_up(indices: u32, byte: u32, lane: u32) -> vec4u {
    return tables[extractBits(indices, byte * 8u, BITS_K) * 8u + ((lane % 8u) ^ (byte % 2u * 4u))];
}

// The rounds, from x up to y, that can add anything to a tile.
fn useful_rounds(tile_row: u32, first_column: u32) -> vec2u {
    var range = vec2u(0u, params.inner);
    if params.b_is_upper != 0u {
        range.y = u32(clamp(i32(first_column) + params.b_diagonal, -512, i32(params.inner) - 512) + 512);
    }
    if spans_len() != 0u {
        range = vec2u(~spans_at(2u * tile_row), min(range.y, spans_at(2u * tile_row + 1u)));
    }
    return (range + vec2u(0u, 2u * params.k - 1u)) / (2u * params.k);
}

fn run(group: u32, lane: u32) {
    let strips = (params.rows + 7u) / 8u;
    let across = (params.packs + 3u) / 4u;
    let down = (strips + TILE_STRIPS - 1u) / TILE_STRIPS;
    let tile = vec2u(group % across, group / across % down);
    let slice = group / (across * down) % params.slices;
    let item = group / (across * down * params.slices);

    let useful = useful_rounds(item * down + tile.y, tile.x * 512u);
    let slice_rounds = (params.rounds + params.slices - 1u) / params.slices;
    let first_round = max(useful.x, slice * slice_rounds);
    let end_round = min(useful.y, (slice + 1u) * slice_rounds);
    if first_round >= end_round {
        return;
    }

    let pack = tile.x * 4u + lane % 4u;
    let first_strip = tile.y * TILE_STRIPS + lane / 4u;
    var sums: array<array<vec4u, 8>, BITS_STRIPS>;
    #for s in 0..BITS_STRIPS
    #for r in 0..8
    sums[$s][$r] = start_sum(
        c_first_pack(item, min((first_strip + $s * TEAMS) * 8u + $r, params.rows - 1u)) + min(pack, params.packs - 1u),
    );
    #end
    #end

    var seeds = load_seeds(item, pack, first_round, lane);
    for (var round = first_round; round < end_round; round++) {
        var indices: array<vec4u, BITS_STRIPS>;
        #for s in 0..BITS_STRIPS
        indices[$s] = selectors_at((item * params.rounds + round) * strips + min(first_strip + $s * TEAMS, strips - 1u));
        #end
        workgroupBarrier();
        build_tables(seeds, lane);
        workgroupBarrier();
        #for s in 0..BITS_STRIPS
        if BITS_PREFETCH == $s {
            seeds = load_seeds(item, pack, round + 1u, lane);
        }
        if BITS_SKIP == 0u || !is_zero(indices[$s]) {
            #for r in 0..8
            sums[$s][$r] = add(
                add(sums[$s][$r], look_up(indices[$s][$r / 2u], $r % 2u * 2u, lane)),
                look_up(indices[$s][$r / 2u], $r % 2u * 2u + 1u, lane),
            );
            #end
        }
        #end
        if BITS_PREFETCH >= BITS_STRIPS {
            seeds = load_seeds(item, pack, round + 1u, lane);
        }
    }

    #for s in 0..BITS_STRIPS
    #for r in 0..8
    if (first_strip + $s * TEAMS) * 8u + $r < params.rows && pack < params.packs {
        finish_sum(c_first_pack(item, (first_strip + $s * TEAMS) * 8u + $r) + pack, sums[$s][$r]);
    }
    #end
    #end
}
