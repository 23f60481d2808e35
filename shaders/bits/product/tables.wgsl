// C += A B by the Method of Four Russians.
//
// A workgroup keeps a tile of C in registers. In each round it tabulates all the sums of several groups of k rows of B,
// and each row of the tile adds the entry of each table that its bits of A select. A narrower tile is taller and has room
// for more tables, so it spends less of its time building them.
//
// A team has an invocation for each pack across the tile, and owns rows in octets of eight. The tables are interleaved,
// and neighbouring teams visit them in different orders, so any eight invocations cover all the banks of workgroup
// memory once. That memory's bandwidth is the limit: 128 bytes add k rows of B to 1,024 bits of C.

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

const TABLES = 8u / BITS_PACKS;
const PAIRS = TABLES / 2u;
const TEAMS = WORKGROUP / BITS_PACKS;
const TILE_OCTETS = TEAMS * BITS_OCTETS;
const TILE_COLUMNS = 128u * BITS_PACKS;

// Eight packs for each index, which are its entries in all the tables.
var<workgroup> tables: array<vec4u, (8u << BITS_K)>;

// What lies past the end of B is never selected.
fn fetch(pack: u32) -> vec4u { return b_at(min(pack, b_len() - 1u)); }

// The entries whose index has one bit are rows of B, and are in place. An invocation builds its part of a run of the
// others, each the sum of an earlier one and a row.
fn build_tables(lane: u32) {
    var rows: array<vec4u, BITS_K>;
    #for j in 0..BITS_K
    rows[$j] = tables[(8u << $j) + lane % 8u];
    #end
    let first = lane / 8u * BITS_RUN;
    var entries: array<vec4u, BITS_RUN>;
    #for j in 0..BITS_K
    if (1u << $j) >= BITS_RUN && (first & (1u << $j)) != 0u {
        entries[0] = add(entries[0], rows[$j]);
    }
    #end
    let place = first * 8u + lane % 8u;
    if countOneBits(first) != 1u {
        tables[place] = entries[0];
    }
    #for e in 1..BITS_RUN
    entries[$e] = add(entries[$e & ($e - 1u)], rows[firstTrailingBit($e)]);
    if countOneBits($e) > 1u || first != 0u {
        tables[place + $e * 8u] = entries[$e];
    }
    #end
}

// `own` is the invocation's place among the eight packs for the first table of a pair.
fn look_up(indices: u32, byte: u32, own: u32) -> vec4u {
    return tables[extractBits(indices, byte * 8u, 8u) * 8u + (own ^ (byte % 2u * BITS_PACKS))];
}

// The rounds, from x up to y, that can add anything to a tile.
fn useful_rounds(tile_row: u32, first_column: u32) -> vec2u {
    var range = vec2u(0u, params.inner);
    if params.b_is_upper != 0u {
        const WIDTH = i32(TILE_COLUMNS);
        range.y = u32(clamp(i32(first_column) + params.b_diagonal, -WIDTH, i32(params.inner) - WIDTH) + WIDTH);
    }
    if spans_len() != 0u {
        range = vec2u(~spans_at(2u * tile_row), min(range.y, spans_at(2u * tile_row + 1u)));
    }
    return (range + vec2u(0u, TABLES * params.k - 1u)) / (TABLES * params.k);
}

fn run(group: u32, lane: u32) {
    let octets = (params.rows + 7u) / 8u;
    let across = (params.packs + BITS_PACKS - 1u) / BITS_PACKS;
    let down = (octets + TILE_OCTETS - 1u) / TILE_OCTETS;
    let tile = vec2u(group % across, group / across % down);
    let slice = group / (across * down) % params.slices;
    let item = group / (across * down * params.slices);

    let useful = useful_rounds(item * down + tile.y, tile.x * TILE_COLUMNS);
    let slice_rounds = (params.rounds + params.slices - 1u) / params.slices;
    let first_round = max(useful.x, slice * slice_rounds);
    let end_round = min(useful.y, (slice + 1u) * slice_rounds);
    if first_round >= end_round {
        return;
    }

    // One workgroup fills a multiprocessor, so nothing else hides a load, and each is issued a step before its use.
    let pack = tile.x * BITS_PACKS + lane % BITS_PACKS;
    let fetches = lane < 8u * BITS_K;
    var next_pack = b_first_pack(item, (TABLES * first_round + lane % 8u / BITS_PACKS) * params.k + lane / 8u) + pack;
    let first_octet = tile.y * TILE_OCTETS + lane / BITS_PACKS;
    var next_octet = (item * params.rounds + first_round) * PAIRS * octets + first_octet;
    var indices: array<vec4u, BITS_OCTETS>;
    #for s in 0..BITS_OCTETS
    if first_octet + $s * TEAMS < octets {
        indices[$s] = selectors_at(next_octet + $s * TEAMS);
    }
    #end

    var sums: array<array<vec4u, 8>, BITS_OCTETS>;
    var touched = vec2u();
    for (var step = first_round * PAIRS; step < end_round * PAIRS; step++) {
        if step % PAIRS == 0u {
            workgroupBarrier();
            if fetches {
                tables[(8u << (lane / 8u)) + lane % 8u] = fetch(next_pack);
                next_pack += TABLES * params.k * (params.b_block.x / 4u);
                // There are no registers to hold the next rows of B, so this only brings them into the cache.
                touched = vec2u(touched.x ^ touched.y, fetch(next_pack).x);
            }
            workgroupBarrier();
            if lane / 8u * BITS_RUN < (1u << params.k) {
                build_tables(lane);
            }
            workgroupBarrier();
        }
        let own = (lane % 8u) ^ (step % PAIRS * 2u * BITS_PACKS);
        next_octet += octets;
        // Besides skipping zeros, the branch keeps a compiler from interleaving the octets, which spills registers.
        #for s in 0..BITS_OCTETS
        if !is_zero(indices[$s]) {
            #for r in 0..8
            sums[$s][$r] = add(
                add(sums[$s][$r], look_up(indices[$s][$r / 2u], $r % 2u * 2u, own)),
                look_up(indices[$s][$r / 2u], $r % 2u * 2u + 1u, own),
            );
            #end
        }
        if step + 1u < end_round * PAIRS && first_octet + $s * TEAMS < octets {
            indices[$s] = selectors_at(next_octet + $s * TEAMS);
        }
        #end
    }

    // k is never 0, but a compiler cannot know that, and so it keeps the reads that warm the cache.
    let is_inside = pack + select(0u, touched.x, params.k == 0u) < params.packs;
    #for s in 0..BITS_OCTETS
    if first_octet + $s * TEAMS < octets && is_inside {
        let first_row = (first_octet + $s * TEAMS) * 8u;
        #for r in 0..8
        sums[$s][$r] = add(sums[$s][$r], start_sum(c_first_pack(item, min(first_row + $r, params.rows - 1u)) + pack));
        #end
        #for r in 0..8
        if first_row + $r < params.rows {
            finish_sum(c_first_pack(item, first_row + $r) + pack, sums[$s][$r]);
        }
        #end
    }
    #end
}
