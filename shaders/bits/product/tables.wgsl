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

// The first 8 k invocations each fetch one pack of one of a round's rows of B. Rows past the end are never selected,
// so the last stands in for them.
fn fetch_row(item: u32, pack: u32, round: u32, lane: u32) -> vec4u {
    let row = (2u * round + lane / 4u % 2u) * params.k + lane / 8u;
    return b_at(b_first_pack(item, min(row, params.inner - 1u)) + min(pack, params.packs - 1u));
}

// Fills in the entries that are sums of several rows, given those of one. An invocation takes a run of them.
fn complete_tables(lane: u32) {
    let first = lane / 8u * BITS_RUN;
    if first >= (1u << params.k) {
        return;
    }
    var entries: array<vec4u, BITS_RUN>;
    #for j in 0..BITS_K
    if (1u << $j) >= BITS_RUN && (first & (1u << $j)) != 0u {
        entries[0] = add(entries[0], tables[(8u << $j) + lane % 8u]);
    }
    #end
    var rows: array<vec4u, BITS_RUN>;
    #for e in 1..BITS_RUN
    if countOneBits($e) == 1u {
        rows[$e] = tables[$e * 8u + lane % 8u];
    }
    #end
    if countOneBits(first) != 1u {
        tables[first * 8u + lane % 8u] = entries[0];
    }
    #for e in 1..BITS_RUN
    entries[$e] = add(entries[$e & ($e - 1u)], rows[$e & ~($e - 1u)]);
    if first != 0u || countOneBits($e) != 1u {
        tables[(first + $e) * 8u + lane % 8u] = entries[$e];
    }
    #end
}

fn fetch_indices(item: u32, round: u32, strip: u32) -> vec4u {
    let strips = (params.rows + 7u) / 8u;
    return selectors_at((item * params.rounds + round) * strips + min(strip, strips - 1u));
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

    // One workgroup fills a multiprocessor, so nothing else hides a load. Each is issued a round before its use.
    var row = fetch_row(item, pack, first_round, lane);
    var indices: array<vec4u, BITS_STRIPS>;
    #for s in 0..BITS_STRIPS
    indices[$s] = fetch_indices(item, first_round, first_strip + $s * TEAMS);
    #end
    for (var round = first_round; round < end_round; round++) {
        workgroupBarrier();
        if lane < 8u * params.k {
            tables[(8u << (lane / 8u)) + lane % 8u] = row;
            row = fetch_row(item, pack, round + 1u, lane);
        }
        workgroupBarrier();
        complete_tables(lane);
        workgroupBarrier();
        #for s in 0..BITS_STRIPS
        if BITS_SKIP == 0u || !is_zero(indices[$s]) {
            #for r in 0..8
            sums[$s][$r] = add(
                add(sums[$s][$r], look_up(indices[$s][$r / 2u], $r % 2u * 2u, lane)),
                look_up(indices[$s][$r / 2u], $r % 2u * 2u + 1u, lane),
            );
            #end
        }
        indices[$s] = fetch_indices(item, min(round + 1u, end_round - 1u), first_strip + $s * TEAMS);
        #end
    }

    #for s in 0..BITS_STRIPS
    #for r in 0..8
    if (first_strip + $s * TEAMS) * 8u + $r < params.rows && pack < params.packs {
        finish_sum(c_first_pack(item, (first_strip + $s * TEAMS) * 8u + $r) + pack, sums[$s][$r]);
    }
    #end
    #end
}
