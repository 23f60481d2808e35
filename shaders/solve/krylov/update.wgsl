// y = a x + b y + c z with factors from the solver's state, and the shares of y . y and of conj(w) . y afterwards.
// An empty x, z or w is left out. Traffic: each array that takes part once, and y written once.

#use solve/krylov/state access=read
#use lib/fold Total=Dots
#use lib/workgroup_reduce name=workgroup_total T=T combine=t_add

// Each factor is GIVEN, ONE or ABSENT, or else a cell of the state:
// bit  0      1 if the cell's value is negated
// bits 1..32  the cell
#param a: u32
#param b: u32
#param c: u32
#param given_a: Real
#param given_b: Real
#param given_c: Real
// The rows of `shares` that get the two sums, or ABSENT.
#param square_slot: u32
#param dot_slot: u32
// Whether it runs even when the solve has stopped.
#param always: u32
#read_packed x: T
#read_packed z: T
#read_packed w: T
#write_packed y: T
#write shares: T

const ABSENT = 0xffffffffu;
const ONE = 0xfffffffeu;
const GIVEN = 0xfffffffdu;

struct Dots {
    square: Real,
    dot: T,
}

var<private> factors: array<T, 3>;

fn factor(code: u32, given: Real) -> T {
    if code >= GIVEN {
        return t_from_parts(given, real_zero());
    }
    let value = scalar_cell(code / 2u);
    return t_select(value, t_neg(value), code % 2u == 1u);
}

fn accumulate(before: Dots, pack: u32) -> Dots {
    var dots = before;
    if pack * T_PACK >= y_len() {
        return dots;
    }
    // Loading first lets the loads overlap. An empty view reads one cached word.
    let xs = x_pack(pack);
    let zs = z_pack(pack);
    let ws = w_pack(pack);
    var ys = array<T, T_PACK>();
    if params.b != ABSENT {
        ys = y_pack(pack);
    }
    #loop k in 0..T_PACK
    if params.b < ONE {
        ys[$k] = t_mul(factors[1], ys[$k]);
    }
    if x_len() != 0u {
        ys[$k] = t_fma(factors[0], xs[$k], ys[$k]);
    }
    if z_len() != 0u {
        ys[$k] = t_fma(factors[2], zs[$k], ys[$k]);
    }
    if params.square_slot != ABSENT && pack * T_PACK + $k < y_len() {
        dots.square = t_real_dot_add(ys[$k], ys[$k], dots.square);
    }
    if pack * T_PACK + $k < w_len() {
        dots.dot = t_fma(t_conj(ws[$k]), ys[$k], dots.dot);
    }
    #end
    y_set_pack(pack, ys);
    return dots;
}

fn write_share(group: u32, lane: u32, slot: u32, own: T) {
    if slot != ABSENT {
        let share = workgroup_total(lane, own);
        if lane == 0u {
            shares_set(slot * params.groups + group, share);
        }
    }
}

fn run(group: u32, lane: u32) {
    if params.always == 0u && !is_running() {
        return;
    }
    factors = array<T, 3>(
        factor(params.a, params.given_a),
        factor(params.b, params.given_b),
        factor(params.c, params.given_c),
    );
    // FXC takes these for varying if they are read after the loop that compares them.
    let square_slot = params.square_slot;
    let dot_slot = params.dot_slot;
    let dots = fold(group, lane, (y_len() + T_PACK - 1u) / T_PACK, Dots());
    write_share(group, lane, square_slot, t_from_parts(dots.square, real_zero()));
    write_share(group, lane, dot_slot, dots.dot);
}
