// A workgroup finds BLOCK x BLOCK entries of a product. The kernel gives the operands by
// `left_entry(row, k)` and `right_entry(k, column)`, which may be rubbish outside the result.
//
// The block is BLOCK_PATCH x BLOCK_PATCH sub-blocks of SIDE x SIDE, and an invocation holds the same entry of each.

const BLOCK = BLOCK_PATCH * SIDE;

// By columns.
alias Patch = array<array<T, BLOCK_PATCH>, BLOCK_PATCH>;

// SIDE terms of each row and of each column.
var<workgroup> lefts: array<array<T, BLOCK>, SIDE>;
var<workgroup> rights: array<array<T, BLOCK>, SIDE>;

// The row and the column of an invocation's first entry, in the block of this number.
fn patch_corner(block: u32, rows: u32, lane: u32) -> vec2u {
    let down = max((rows + BLOCK - 1u) / BLOCK, 1u);
    return vec2u(block % down, block / down) * BLOCK + vec2u(lane % SIDE, lane / SIDE);
}

fn patch_of_product(corner: vec2u, depth: u32) -> Patch {
    var sums = Patch();
    let i = corner.x % SIDE;
    let j = corner.y % SIDE;
    var fetched_left: array<T, BLOCK_PATCH>;
    var fetched_right: array<T, BLOCK_PATCH>;
    // Each turn fetches for the next, so that the loads are in flight during the arithmetic.
    for (var next = 0u; next < depth + SIDE; next += SIDE) {
        #for k in 0..BLOCK_PATCH
        fetched_left[$k] = t_zero();
        fetched_right[$k] = t_zero();
        #end
        if next + j < depth {
            #for k in 0..BLOCK_PATCH
            fetched_left[$k] = left_entry(corner.x + $k * SIDE, next + j);
            fetched_right[$k] = right_entry(next + j, corner.y - j + i + $k * SIDE);
            #end
        }
        for (var k = 0u; k < SIDE && next != 0u; k++) {
            var left: array<T, BLOCK_PATCH>;
            #for r in 0..BLOCK_PATCH
            left[$r] = lefts[k][i + $r * SIDE];
            #end
            #loop c in 0..BLOCK_PATCH
            {
                let right = rights[k][j + $c * SIDE];
                #loop r in 0..BLOCK_PATCH
                sums[$c][$r] = t_fma(left[$r], right, sums[$c][$r]);
                #end
            }
            #end
        }
        if next < depth {
            workgroupBarrier();
            #for k in 0..BLOCK_PATCH
            lefts[j][i + $k * SIDE] = fetched_left[$k];
            rights[j][i + $k * SIDE] = fetched_right[$k];
            #end
            workgroupBarrier();
        }
    }
    return sums;
}
