// Finds the reflections of one panel's columns, and applies them within the panel.
//
// One workgroup owns one matrix, and an invocation every SHARES-th row of one column. Traffic: the panel, through the cache.

#use banded/lib/state
#use banded/orthogonal/node
#use lib/size

#write scales: T
#write products: T

const SHARES = WORKGROUP / PANEL;

var<workgroup> shares: array<array<T, PANEL>, SHARES>;

// The power of two that brings the matrix's largest entry near 1, so that squares stay in range.
fn normaliser() -> Real {
    let exponent = real_biased_exponent(size_with_key(atomicLoad(&state_data[state_index(LARGEST)]))) - real_BIAS;
    return real_power_of_two(clamp(-exponent, 1 - real_BIAS, real_BIAS));
}

struct Reflection {
    scale: Real,
    // What the diagonal entry becomes.
    diagonal: T,
    // Turns the normalised column into v.
    factor: T,
}

// From a normalised column's diagonal entry, and the sum of the squares below that. A column of zeros is left alone.
fn reflection_of(diagonal: T, squares: Real) -> Reflection {
    let square = t_real_dot_add(diagonal, diagonal, real_zero());
    // The diagonal's size, the column's, and their sum. Each is then inverted.
    let total = real_add(square, squares);
    var sizes: array<Real, 3>;
    var inverses: array<Real, 3>;
    #loop k in 0..3
    {
        let given = real_select(total, square, $k == 0u);
        sizes[$k] = real_select(real_sqrt(given), real_add(sizes[0], sizes[1]), $k == 2u);
        inverses[$k] = real_select(real_div(real_one(), sizes[$k]), real_zero(), real_is_zero(given));
    }
    #end
    let phase = t_select(t_scale(inverses[0], diagonal), t_one(), real_is_zero(square));
    return Reflection(real_mul(sizes[2], inverses[1]), t_scale(real_neg(sizes[1]), phase), t_scale(inverses[2], t_conj(phase)));
}

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    let own = lane % PANEL;
    let share = lane / PANEL;
    let column = params.top + own;
    let unit = normaliser();
    for (var p = 0u; p < reflections_in(group, a); p++) {
        let j = params.top + p;
        let end = min(j + 1u + a.lower, a.rows);
        let first = j + 1u + (share - p - 1u) % SHARES;
        let diagonal = diagonal_of(a, j);
        let head = held_entry(a, j, column);
        var sum = t_zero();
        for (var row = first; row < end; row += SHARES) {
            sum = t_fma(t_scale(unit, t_conj(factors_at(place(a.block, row, j)))), held_entry(a, row, column), sum);
        }
        shares[share][own] = sum;
        storageBarrier();
        workgroupBarrier();

        var squares = real_zero();
        sum = t_zero();
        for (var other = 0u; other < SHARES; other++) {
            sum = t_add(sum, shares[other][own]);
            squares = real_add(squares, t_re(shares[other][p]));
        }
        let reflection = reflection_of(t_scale(unit, diagonal), real_mul(unit, squares));
        let to_v = t_scale(unit, reflection.factor);
        let product = t_fma(t_conj(reflection.factor), sum, head);
        let change = t_scale(real_neg(reflection.scale), product);
        if own > p && is_held(a, j, column) {
            for (var row = first; row < end; row += SHARES) {
                let at = place(a.block, row, column);
                factors_set(at, t_fma(t_mul(factors_at(place(a.block, row, j)), to_v), change, factors_at(at)));
            }
        }
        if share == p % SHARES {
            let scale = t_from_parts(reflection.scale, real_zero());
            products_set(product_at(group, p, own), t_select(product, scale, own == p));
            if own == p {
                scales_set(a.origin + j, scale);
                factors_set(place(a.block, j, j), t_scale(real_div(real_one(), unit), reflection.diagonal));
            } else if own > p && is_held(a, j, column) {
                factors_set(place(a.block, j, column), t_add(head, change));
            }
        }
        storageBarrier();
        workgroupBarrier();

        for (var row = first; row < end && own == p; row += SHARES) {
            let at = place(a.block, row, j);
            factors_set(at, t_mul(factors_at(at), to_v));
        }
    }
}
