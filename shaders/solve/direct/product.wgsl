// The products of a front's columns `first` to `end`. One workgroup owns a tile of 64 x 64 on one side, and an invocation 4 x 4.
// Traffic: the tile in and out, and its rows and columns of the operands through the cache.
//
// With P for those columns of its side and Q for the other side's, a tile loses P D Qᵀ. Or, below a diagonal block that has just
// been factored, it becomes P Qᵀ D⁻¹, where Q is that block.

#use solve/direct/mirror

#param goal: u32
#param first: u32
#param end: u32
// For PANEL, the end of the columns that change. They start at `left`.
#param left: u32
#param right: u32
// x               a front
// y, bits  0..16  the tile's column, counted in tiles
// y, bits 16..32  its row
#read tasks: vec2u
#read pivots: T
#write panels: T
#write remainders: T

// The goals.
const BELOW_BLOCK = 0u;
const PANEL = 1u;
const REMAINDER = 2u;

const TILE = 64u;
// The columns of the operands that are in workgroup memory at a time.
const DEPTH = 4u * DIRECT_FETCHES;

var<workgroup> own: array<T, TILE * DEPTH>;
var<workgroup> other: array<T, TILE * DEPTH>;

fn run(group: u32, lane: u32) {
    let side = group % params.sides;
    let task = tasks_at(group / params.sides);
    let front = front_at(task.x);
    let end = min(params.end, front.pivots);
    let is_below = params.goal == BELOW_BLOCK;
    let start = select(params.left, front.pivots, params.goal == REMAINDER);
    let right = select(min(params.right, front.pivots), front.height, params.goal == REMAINDER);
    let top = select(start, end, is_below) + (task.y >> 16u) * TILE;
    let left = start + (task.y & 0xffffu) * TILE;

    // What this invocation fetches: one row of each operand, in every fourth column.
    let own_row = in_panel(front, side, min(top + lane % TILE, front.height - 1u), 0u);
    let column = min(left + lane % TILE, right - 1u);
    let other_row = in_panel(front, other_side(side), column, 0u);
    var fetched: array<T, DIRECT_FETCHES>;
    var fetched_other: array<T, DIRECT_FETCHES>;
    var factors: array<T, DIRECT_FETCHES>;

    var sums: array<T, 16>;
    let is_busy = left + lane / 16u * 4u < right;
    // Each turn fetches for the next, so that the loads are in flight during the arithmetic.
    for (var first = params.first; first < end + DEPTH; first += DEPTH) {
        if first < end {
            #for fetch in 0..DIRECT_FETCHES
            {
                let inner = min(first + lane / TILE + 4u * $fetch, end - 1u);
                fetched[$fetch] = panels_at(own_row + inner * front.height);
                fetched_other[$fetch] = panels_at(other_row + inner * front.height);
                factors[$fetch] = pivots_at(2u * front.first_pivot + select(2u * inner, 2u * column + 1u, is_below));
            }
            #end
        }
        if is_busy && first != params.first {
            for (var inner = 0u; inner < DEPTH; inner++) {
                var rows: array<T, 4>;
                #for i in 0..4
                rows[$i] = own[inner * TILE + lane % 16u + 16u * $i];
                #end
                #loop j in 0..4
                {
                    let value = other[inner * TILE + lane / 16u * 4u + $j];
                    #loop i in 0..4
                    sums[4u * $j + $i] = t_fma(rows[$i], value, sums[4u * $j + $i]);
                    #end
                }
                #end
            }
        }
        workgroupBarrier();
        if first < end {
            #loop fetch in 0..DIRECT_FETCHES
            {
                let is_inside = first + lane / TILE + 4u * $fetch < end;
                own[lane + WORKGROUP * $fetch] = t_select(t_zero(), fetched[$fetch], is_inside);
                other[lane + WORKGROUP * $fetch] = t_mul(factors[$fetch], mirror(fetched_other[$fetch]));
            }
            #end
        }
        workgroupBarrier();
    }

    #loop entry in 0..16
    {
        let i = top + lane % 16u + 16u * ($entry % 4u);
        let j = left + lane / 16u * 4u + $entry / 4u;
        if i < front.height && j < right && i >= j {
            var index = in_panel(front, side, i, j);
            var value: T;
            if params.goal == REMAINDER {
                index = in_remainder(front, side, i - front.pivots, j - front.pivots);
                value = remainders_at(index);
            } else if !is_below {
                value = panels_at(index);
            }
            value = t_select(t_sub(value, sums[$entry]), sums[$entry], is_below);
            if params.goal == REMAINDER {
                remainders_set(index, value);
            } else {
                panels_set(index, value);
            }
        }
    }
    #end
}
