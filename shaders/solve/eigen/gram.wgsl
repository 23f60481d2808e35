// The shares of Lᴴ R, for two tall matrices that lie column by column. Each chunk of rows gives a whole small matrix.
//
// A workgroup owns a tile of 64 x 32 for one chunk, and an invocation 4 x 2. Those with the same rows run side by side, and so
// share R in the cache. Traffic: L once for each 32 columns of R.

#param rows: u32
#param chunk_rows: u32
#read left: T
#read right: T
#write shares: T

const LEFT_TILE = 64u;
const RIGHT_TILE = 32u;
// The rows that are in workgroup memory at a time. An odd stride spreads the columns over its banks.
const DEPTH = 8u * GRAM_FETCHES;
const STRIDE = DEPTH + 1u;
// The columns that the workgroup fetches with one load each.
const FETCHED = WORKGROUP / DEPTH;

var<workgroup> lefts: array<T, LEFT_TILE * STRIDE>;
var<workgroup> rights: array<T, RIGHT_TILE * STRIDE>;

fn run(group: u32, lane: u32) {
    let height = left_len() / params.rows;
    let width = right_len() / params.rows;
    let down = (height + LEFT_TILE - 1u) / LEFT_TILE;
    let tiles = down * ((width + RIGHT_TILE - 1u) / RIGHT_TILE);
    let first_left = group % tiles % down * LEFT_TILE;
    let first_right = group % tiles / down * RIGHT_TILE;
    let chunk = group / tiles;
    let end = min((chunk + 1u) * params.chunk_rows, params.rows);
    let own_left = lane % 16u;
    let own_right = lane / 16u * 2u;

    var sums = array<T, 8>();
    for (var first = chunk * params.chunk_rows; first < end; first += DEPTH) {
        let is_inside = first + lane % DEPTH < end;
        let row = min(first + lane % DEPTH, end - 1u);
        #for fetch in 0..GRAM_FETCHES
        {
            let column = lane / DEPTH + FETCHED * $fetch;
            let low = left_at(min(first_left + column, height - 1u) * params.rows + row);
            let high = left_at(min(first_left + column + RIGHT_TILE, height - 1u) * params.rows + row);
            let other = right_at(min(first_right + column, width - 1u) * params.rows + row);
            lefts[column * STRIDE + lane % DEPTH] = t_conj(low);
            lefts[(column + RIGHT_TILE) * STRIDE + lane % DEPTH] = t_conj(high);
            rights[column * STRIDE + lane % DEPTH] = t_select(t_zero(), other, is_inside);
        }
        #end
        workgroupBarrier();
        if first_right + own_right < width {
            // Summing each turn apart keeps the rounding of a long sum small.
            var turn = array<T, 8>();
            for (var inner = 0u; inner < DEPTH; inner++) {
                #loop entry in 0..8
                turn[$entry] = t_fma(lefts[(own_left + 16u * ($entry % 4u)) * STRIDE + inner], rights[(own_right + $entry / 4u) * STRIDE + inner], turn[$entry]);
                #end
            }
            #loop entry in 0..8
            sums[$entry] = t_add(sums[$entry], turn[$entry]);
            #end
        }
        workgroupBarrier();
    }

    #loop entry in 0..8
    {
        let i = first_left + own_left + 16u * ($entry % 4u);
        let j = first_right + own_right + $entry / 4u;
        if i < height && j < width {
            shares_set((chunk * width + j) * height + i, sums[$entry]);
        }
    }
    #end
}
