// Gaussian elimination on rows held in registers. The kernel defines PIVOTING.
//
// Only a run of rows s..e holds the unknowns from s + 1 to e - 2, so they can be eliminated among those rows with
// true partial pivoting, even if the run's own square block is singular. Two rows are left. They link the pair
// (x[s - 1], x[s]) on the left to the pair (x[e - 1], x[e]) on the right.

// entries 0..4  the next four columns, in the order of their elimination
// entries 4..6  the columns of the left pair
// entry   6     the right-hand side
alias Row = array<T, 7>;
const LEFT = 4u;
const RHS = 6u;

alias Pair = array<T, 2>;

// What is left of a run of rows. The right pair's columns are the first two.
struct Link {
    first: Row,
    last: Row,
    // The magnitude of the run's largest entry.
    scale: u32,
}

// What an invocation's pivots have shown.
var<private> met_zero_pivot: bool;
var<private> met_tiny_pivot: bool;

const TOP_WORD_FRACTION = real_FRACTION % 32u;

// The leading bits of the larger part, which order numbers by size closely enough to choose a pivot.
fn magnitude(value: T) -> u32 {
    const TOP = REAL_BYTES / 8u;
    return max(real_to_bits(t_re(value))[TOP] & 0x7fffffffu, real_to_bits(t_im(value))[TOP] & 0x7fffffffu);
}

fn from_magnitude(bits: u32) -> T {
    return t_from_parts(real_from_bits(vec4u(bits)), real_zero());
}

// With pivoting, leaves the row whose first entry is larger in `pivot`.
fn contest(pivot: ptr<function, Row>, other: ptr<function, Row>) {
    if PIVOTING {
        exchange_if(magnitude((*other)[0]) > magnitude((*pivot)[0]), pivot, other);
    }
}

fn exchange_if(condition: bool, a: ptr<function, Row>, b: ptr<function, Row>) {
    let old = *a;
    #for k in 0..7
    (*a)[$k] = t_select(old[$k], (*b)[$k], condition);
    (*b)[$k] = t_select((*b)[$k], old[$k], condition);
    #end
}

// A pivot below this magnitude may be a rounded zero, in a run of 2^`row_bits` rows. Rounding errors add up along
// the run, but move a pivot by no more than about the square root of the precision.
fn noise_level(scale: u32, row_bits: u32) -> u32 {
    let bits = max(real_FRACTION * 3u / 4u, row_bits + real_FRACTION / 2u - 4u) - row_bits;
    return scale - min(scale, bits << TOP_WORD_FRACTION);
}

// The pivot row over minus its first entry. `columns` has a bit for each other entry that may not be zero.
fn normalised(row: Row, columns: u32, noise: u32) -> Row {
    let size = magnitude(row[0]);
    // The reciprocal of a subnormal number overflows.
    let is_zero = size >> TOP_WORD_FRACTION == 0u;
    met_zero_pivot |= is_zero;
    met_tiny_pivot |= size <= noise;
    let factor = t_div(t_neg(t_one()), t_select(row[0], t_one(), is_zero));
    var result = Row();
    #loop k in 1..7
    if (columns >> $k & 1u) != 0u {
        result[$k] = t_mul(row[$k], factor);
    }
    #end
    return result;
}

// A row without its first unknown, whose column the next three move up into.
fn eliminated(row: Row, pivot: Row, columns: u32) -> Row {
    var sum = row;
    #loop k in 1..7
    if (columns >> $k & 1u) != 0u {
        sum[$k] = t_fma(row[0], pivot[$k], row[$k]);
    }
    #end
    return Row(sum[1], sum[2], sum[3], t_zero(), sum[4], sum[5], sum[6]);
}

// The unknown of a normalised pivot row, from those of its next three columns and the left pair.
fn substituted(pivot: Row, columns: u32, next: array<T, 3>, left: Pair) -> T {
    let known = array<T, 6>(t_zero(), next[0], next[1], next[2], left[0], left[1]);
    var value = t_neg(pivot[RHS]);
    // The unknown that was found last comes last, so that the other terms needn't wait for it.
    #loop k in 1..6
    if (columns >> (6u - $k) & 1u) != 0u {
        value = t_fma(pivot[6u - $k], known[6u - $k], value);
    }
    #end
    return value;
}
