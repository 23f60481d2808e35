// Factors a diagonal block F of each front, with complete pivoting inside the block. One workgroup owns a block.
//
// It finds E and K with E F Kᵀ = D, which is diagonal. Row exchanges are part of E and K, which replace F on the two sides,
// so no other kernel knows of them. For a symmetric matrix K is the mirror of E.
//
// If a symmetric block's largest entry is off the diagonal, its two rows make a 2 x 2 pivot. One is added to the other,
// and their columns likewise, which puts that entry on the diagonal. So D needs no blocks.

#use solve/direct/mirror
#use lib/size

// The block's first pivot in its front.
#param first: u32
// A pivot whose key is under `tiny` is replaced by `substitute`.
#param tiny: u32
#param substitute: T
#read tasks: vec2u
#write panels: T
// Each pivot, and then its inverse.
#write pivots: T
// What the factorisation met, at the indices below.
#atomic counts: u32

const PERTURBED = 0u;
const NEGATIVE = 1u;
const NOT_FINITE = 2u;
const EXCHANGES = 3u;
// 1 more than the last pivot that was negative or perturbed.
const LAST_NOT_POSITIVE = 4u;
const PERTURBED_NEGATIVE = 5u;

// An invocation holds this many entries of one row.
const HELD = BLOCK * BLOCK / WORKGROUP;

// For each step, the greatest candidate for its pivot:
// bits  0..10  1023 − (32 row + column), so that the first entry wins a tie
// bits 10..32  the top 22 bits of the key of the entry's size
var<workgroup> best: array<atomic<u32>, BLOCK>;
// The pivot's column of F, and its row of E. The second of each pair is, for LU, the pivot's row of F and of K. For a
// symmetric matrix it is the same line of the partner in a 2 x 2 pivot.
var<workgroup> lines: array<array<T, BLOCK>, 2>;
var<workgroup> inverse_lines: array<array<T, BLOCK>, 2>;
// The multiples of the pivot's row that each row of F and E loses, and the same for K.
var<workgroup> multiples: array<array<T, BLOCK>, 2>;
// The pivot's row of F and of E.
var<workgroup> pivot_rows: array<array<T, BLOCK>, 2>;

fn column_of(lane: u32, held: u32) -> u32 {
    return lane / BLOCK + held * (WORKGROUP / BLOCK);
}

fn is_in(set_bits: u32, index: u32) -> bool {
    return ((set_bits >> index) & 1u) != 0u;
}

// An entry's word for `best`. One on the diagonal counts as four times its size.
fn candidate(value: T, row: u32, column: u32) -> u32 {
    let bias = select(0u, select(1u << 24u, 1u << 21u, REAL_BYTES == 8u), row == column);
    return ((min(key_of(size_of(value)), 0x7e000000u) + bias) >> 9u) << 10u | (1023u - row * BLOCK - column);
}

// own + φ partner, where φ is 0, 1 or i as `turn` is 0, 1 or 2.
fn joined(own: T, partner: T, turn: u32) -> T {
    let turned = t_select(partner, t_from_parts(real_neg(t_im(partner)), t_re(partner)), turn == 2u);
    return t_select(t_add(own, turned), own, turn == 0u);
}

fn count(kind: u32, amount: u32) {
    if amount != 0u {
        atomicAdd(&counts_data[counts_index(kind)], amount);
    }
}

// Finds the pivot, and the entries at `index` of what the rows lose. `place` is the pivot's among all unknowns.
fn prepare(index: u32, chosen: vec2u, place: u32) {
    var turn = u32(params.sides == 1u && chosen.x != chosen.y);
    let coupling = lines[1][chosen.x];
    if params.conjugates != 0u && key_of(real_abs(t_im(coupling))) > key_of(real_abs(t_re(coupling))) {
        turn *= 2u;
    }
    // The pivot's column at this index and at the two chosen rows. Then the pivot, and its row of E.
    var sums: array<T, 5>;
    for (var k = 0u; k < 5u; k++) {
        let at = select(select(index, chosen.x, k == 1u), chosen.y, k == 2u);
        var terms = array<T, 2>(lines[0][at], lines[1][at]);
        if k == 3u {
            terms = array<T, 2>(mirror(sums[1]), mirror(sums[2]));
        } else if k == 4u {
            terms = array<T, 2>(mirror(inverse_lines[0][at]), mirror(inverse_lines[1][at]));
        }
        sums[k] = joined(terms[0], terms[1], turn);
    }
    var pivot = t_select(sums[3], t_from_parts(t_re(sums[3]), real_zero()), params.conjugates != 0u);
    let is_finite = t_is_finite(pivot);
    let is_tiny = key_of(size_of(pivot)) < params.tiny;
    pivot = t_select(pivot, params.substitute, is_tiny);
    let is_negative = real_less(t_re(pivot), real_zero());
    let inverse = t_div(t_one(), pivot);
    for (var side = 0u; side < params.sides; side++) {
        multiples[side][index] = t_neg(t_mul(t_select(sums[0], lines[1][index], side == 1u), inverse));
    }
    pivot_rows[0][index] = t_select(mirror(sums[0]), lines[1][index], params.sides == 2u);
    pivot_rows[1][index] = mirror(sums[4]);
    if index == 0u {
        pivots_set(2u * place, pivot);
        pivots_set(2u * place + 1u, inverse);
        count(PERTURBED, u32(is_tiny));
        count(NEGATIVE, u32(is_negative));
        count(PERTURBED_NEGATIVE, u32(is_negative && is_tiny));
        count(NOT_FINITE, u32(!is_finite));
        if is_tiny || is_negative {
            atomicMax(&counts_data[counts_index(LAST_NOT_POSITIVE)], place + 1u);
        }
    }
}

fn run(group: u32, lane: u32) {
    let front = front_at(tasks_at(group).x);
    let size = min(front.pivots - params.first, BLOCK);
    let is_lu = params.sides == 2u;
    let row = lane % BLOCK;
    var f: array<T, HELD>;
    var e: array<T, HELD>;
    var k: array<T, HELD>;
    #for held in 0..4
    {
        let column = column_of(lane, $held);
        let later = params.first + min(max(row, column), size - 1u);
        let earlier = params.first + min(min(row, column), size - 1u);
        let entry = panels_at(in_panel(front, u32(is_lu && row < column), later, earlier));
        f[$held] = t_select(entry, mirror(entry), row < column);
        e[$held] = t_select(t_zero(), t_one(), row == column);
        k[$held] = e[$held];
    }
    #end
    if lane < BLOCK {
        atomicStore(&best[lane], 0u);
    }
    storageBarrier();
    workgroupBarrier();

    // The rows and the columns that have no pivot yet, and the row whose pivot is in the column `row`.
    var open = vec2u(0xffffffffu >> (BLOCK - size));
    var row_of_k = row;
    var exchanges = 0u;
    for (var step = 0u; step < size; step++) {
        var key = 0u;
        #for held in 0..4
        if is_in(open.x, row) && is_in(open.y, column_of(lane, $held)) {
            key = max(key, candidate(f[$held], row, column_of(lane, $held)));
        }
        #end
        if key != 0u {
            atomicMax(&best[step], key);
        }
        workgroupBarrier();

        let index = 1023u - (atomicLoad(&best[step]) & 1023u);
        let chosen = vec2u(index / BLOCK, index % BLOCK);
        let pivot_column = select(chosen.x, chosen.y, is_lu);
        #for held in 0..4
        {
            let column = column_of(lane, $held);
            if column == pivot_column {
                lines[0][row] = f[$held];
            }
            if select(column == chosen.y, row == chosen.x, is_lu) {
                lines[1][select(row, column, is_lu)] = f[$held];
            }
            if row == chosen.x {
                inverse_lines[0][column] = e[$held];
            }
            if row == chosen.y {
                inverse_lines[1][column] = t_select(e[$held], k[$held], is_lu);
            }
        }
        #end
        workgroupBarrier();

        if lane < BLOCK {
            prepare(lane, chosen, front.first_pivot + params.first + chosen.x);
        }
        workgroupBarrier();

        let bits = vec2u(1u << chosen.x, 1u << pivot_column);
        open &= ~bits;
        exchanges += countOneBits(open.x & (bits.x - 1u)) + countOneBits(open.y & (bits.y - 1u));
        row_of_k = select(row_of_k, chosen.x, row == pivot_column);
        #loop held in 0..4
        {
            let column = column_of(lane, $held);
            if is_in(open.x, row) {
                f[$held] = t_fma(multiples[0][row], pivot_rows[0][column], f[$held]);
                e[$held] = t_fma(multiples[0][row], pivot_rows[1][column], e[$held]);
            } else if row == chosen.x {
                e[$held] = pivot_rows[1][column];
            }
            if is_lu && is_in(open.y, row) {
                k[$held] = t_fma(multiples[1][row], inverse_lines[1][column], k[$held]);
            }
        }
        #end
    }

    #for held in 0..4
    if row < size && column_of(lane, $held) < size {
        let column = params.first + column_of(lane, $held);
        panels_set(in_panel(front, 0u, params.first + row, column), e[$held]);
        if is_lu {
            panels_set(in_panel(front, 1u, params.first + row_of_k, column), k[$held]);
        }
    }
    #end
    if lane == 0u {
        count(EXCHANGES, exchanges & 1u);
    }
}
