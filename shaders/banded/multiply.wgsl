// y = A x for a band, or one of the two jobs that judge a solver: a residual, or a right-hand side to try it on.
//
// One invocation owns one row of one vector. It takes the row's entries in the order of their columns
// modulo the band's height, so that neighbouring rows read neighbouring words. Traffic: each array once.

#use banded/lib/orientation
#use lib/size
#use lib/scramble
#use lib/workgroup_reduce name=largest_keys T=vec4u combine=max

const PRODUCT = 0u;
// y = b - A x, unless y is unused.
const RESIDUAL = 1u;
// Each entry of y is its row's size times a random number in [-1, 1).
const PROBE = 2u;

#param job: u32
#param rows: u32
#param columns: u32
#param lower: u32
#param upper: u32
// The rows of this launch. b and y are bound from the first of them, and x and the band from their origins.
#param first_row: u32
#param end_row: u32
#param x_origin: u32
#param band_origin: u32
#read band: T
#read x: T
#read b: T
#write y: T
// For each vector, the keys of the largest |r| / (its row's size), |x|, |r| and |b|.
#atomic measures: u32

struct Row {
    product: T,
    size: Real,
}

fn row_of(row: u32, start: u32) -> Row {
    let height = params.lower + params.upper + 1u;
    let before = select(params.lower, params.upper, is_transposed());
    let steps = select(vec2u(1u, height - 1u), vec2u(height - 1u, 1u), is_transposed());
    let turn = height - (row + height - before) % height;
    var sums = Row(t_zero(), real_zero());
    for (var first = 0u; first < height; first += TERMS) {
        var product = t_zero();
        #loop k in 0..TERMS
        {
            let offset = first + $k + turn;
            let column = row - before + offset - select(0u, height, offset >= height);
            let is_inside = (first + $k < height) & (column < params.rows);
            let entry = t_select(t_zero(), oriented(band_at(params.upper - params.band_origin + row * steps.x + column * steps.y)), is_inside);
            product = t_fma(entry, t_select(t_zero(), x_at(start + column - params.x_origin), is_inside), product);
            sums.size = real_add(sums.size, size_of(entry));
        }
        #end
        sums.product = t_add(sums.product, product);
    }
    return sums;
}

fn random_unit(row: u32) -> Real {
    // A number in [2, 4) has 1 above the bias for its exponent.
    let fraction = scramble(row + 0x9e3779b9u) >> select(9u, 12u, REAL_BYTES == 8u);
    let two = real_power_of_two(1);
    return real_sub(real_sub(size_with_key(key_of(two) | fraction), two), real_one());
}

fn run(group: u32, lane: u32) {
    let start = group % params.columns * params.rows;
    let row = params.first_row + group / params.columns * WORKGROUP + lane;
    let own = start + row - params.first_row;
    var keys = vec4u();
    if row < params.end_row {
        let sums = row_of(row, start);
        var value = sums.product;
        if params.job == PROBE {
            value = t_from_parts(real_mul(sums.size, random_unit(row)), real_zero());
        } else if params.job == RESIDUAL {
            let given = b_at(own);
            value = t_sub(given, value);
            let relative = select(key_of(real_div(size_of(value), sums.size)), 0x7fffffffu, real_is_zero(sums.size));
            keys = vec4u(relative, key_of(size_of(x_at(start + row - params.x_origin))), key_of(size_of(value)), key_of(size_of(given)));
        }
        if y_len() != 0u {
            y_set(own, value);
        }
    }
    if measures_len() != 0u {
        keys = largest_keys(lane, keys);
        if lane == 0u {
            #for k in 0..4
            atomicMax(&measures_data[measures_index(group % params.columns * 4u + $k)], keys[$k]);
            #end
        }
    }
}
