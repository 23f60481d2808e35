// Counts the ones in each row of A, and finds the part of the inner dimension in which each tile's heavy rows have any.
//
// A row is heavy if it has more than `light_limit` ones. A team of neighbours reads one row. Traffic: A once.

#use bits/cell
#use bits/masks
#use bits/block x=a

#param packs: u32
#param light_limit: u32
#param tile_rows: u32
#read a: vec4u
#write weights: u32
// Two words for each tile, which start as zeros: where that part starts, with its bits inverted so that `atomicMax`
// finds the least, and where it ends.
#atomic spans: u32

struct Survey {
    weight: atomic<u32>,
    span: array<atomic<u32>, 2>,
}

var<workgroup> teams: array<Survey, WORKGROUP>;

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    let team = lane / params.width;
    atomicStore(&teams[lane].weight, 0u);
    atomicStore(&teams[lane].span[0], 0u);
    atomicStore(&teams[lane].span[1], 0u);
    workgroupBarrier();

    var ones = vec4u();
    var span = vec2u();
    for (var index = cell.position; index < params.packs && cell.item < params.items; index += params.width) {
        let pack = a_at(a_first_pack(cell.item, cell.row) + index);
        if !is_zero(pack) {
            ones += countOneBits(pack);
            span = max(span, vec2u(~(index * 128u), index * 128u + 128u - lowest_bit(reverseBits(pack.wzyx))));
        }
    }
    atomicAdd(&teams[team].weight, ones.x + ones.y + ones.z + ones.w);
    atomicMax(&teams[team].span[0], span.x);
    atomicMax(&teams[team].span[1], span.y);
    workgroupBarrier();

    if cell.position != 0u || cell.item >= params.items {
        return;
    }
    let weight = atomicLoad(&teams[team].weight);
    weights_set(cell.item * params.rows + cell.row, weight);
    let tile = cell.item * ((params.rows + params.tile_rows - 1u) / params.tile_rows) + cell.row / params.tile_rows;
    #for end in 0..2
    {
        let reach = atomicLoad(&teams[team].span[$end]);
        if weight > params.light_limit && reach > atomicLoad(&spans_data[spans_index(2u * tile + $end)]) {
            atomicMax(&spans_data[spans_index(2u * tile + $end)], reach);
        }
    }
    #end
}
