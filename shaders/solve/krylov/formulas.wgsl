// Works out a method's scalars from its dot products and its state, by the list of operations that
// src/solve/krylov/formulas.rs makes. One shader thus serves every method.
//
// Operation i gives value i. Invocations fetch the inputs side by side, and then one does the arithmetic.

#use solve/krylov/control
#use solve/krylov/read_dots most=16

// An operation:
// x, bits  0..8   its kind
// x, bits  8..16  the index of the value that is its first operand
// x, bits 16..24  that of its second operand
// y               a cell, a slot or a status
// zw              a real constant
#read operations: vec4u
#read norm: Real

const CONSTANT = 0u;
const CELL = 1u;
const DOT = 2u;
const NORM = 3u;
const ADD = 4u;
const MULTIPLY = 5u;
const NEGATE = 6u;
const CONJUGATE = 7u;
const REAL_PART = 8u;
const OR = 9u;
const MAX = 10u;
const POWER = 11u;
const INVERSE_POWER = 12u;
const SET = 13u;
// These can stop the solve.
const DIVIDE = 14u;
const ROOT = 15u;
const STOP_UNLESS_BELOW = 16u;
const FINISH_ITERATION = 17u;

var<workgroup> codes: array<vec2u, WORKGROUP>;
var<workgroup> values: array<T, WORKGROUP>;

fn from_real(value: Real) -> T {
    return t_from_parts(value, real_zero());
}

fn fetch(operation: vec4u) -> T {
    switch operation.x {
        case CELL: { return scalar_cell(operation.y); }
        case DOT: { return dots[operation.y]; }
        case NORM: { return from_real(norm_at(0u)); }
        default: { return from_real(real_from_bits(operation.zwzw)); }
    }
}

// The power and its inverse are both normal numbers.
fn exponent_of(value: T) -> i32 {
    return clamp(real_biased_exponent(t_re(value)) - real_BIAS, 1 - real_BIAS, real_BIAS - 1);
}

fn evaluate(kind: u32, a: T, b: T, place: u32) -> T {
    switch kind {
        case ADD: { return t_add(a, b); }
        case MULTIPLY: { return t_mul(a, b); }
        case NEGATE: { return t_neg(a); }
        case CONJUGATE: { return t_conj(a); }
        case REAL_PART: { return from_real(t_re(a)); }
        case OR: { return t_select(a, b, t_is_zero(a)); }
        case MAX: { return t_select(a, b, real_less(t_re(a), t_re(b))); }
        case POWER: { return from_real(real_power_of_two(exponent_of(a))); }
        case INVERSE_POWER: { return from_real(real_power_of_two(-exponent_of(a))); }
        case SET: { set_cell(place, a); }
        case DIVIDE: { return checked_quotient(a, b); }
        case ROOT: {
            if t_is_finite(a) && !real_less(t_re(a), real_zero()) {
                return from_real(real_sqrt(t_re(a)));
            }
            stop(select(NOT_FINITE, BROKE_DOWN, t_is_finite(a)));
        }
        case STOP_UNLESS_BELOW: {
            if !t_is_finite(a) || !t_is_finite(b) {
                stop(NOT_FINITE);
            } else if !real_less(t_re(a), t_re(b)) {
                stop(place);
            }
        }
        default: { finish_iteration(t_re(a)); }
    }
    return a;
}

fn run(group: u32, lane: u32) {
    read_dots(lane);
    workgroupBarrier();
    if lane < operations_len() {
        codes[lane] = operations_at(lane).xy;
        values[lane] = fetch(operations_at(lane));
    }
    workgroupBarrier();
    var is_going = lane == 0u && is_running();
    for (var index = 0u; index < operations_len() && is_going; index++) {
        let code = codes[index];
        let kind = code.x & 0xffu;
        if kind > NORM {
            values[index] = evaluate(kind, values[(code.x >> 8u) & 0xffu], values[code.x >> 16u], code.y);
        }
        if kind >= DIVIDE {
            is_going = is_running();
        }
    }
}
