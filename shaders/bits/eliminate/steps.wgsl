// The steps that eliminate one panel of 128 columns.
//
// Step t has a chosen row. Its `bits` are that row's part of the panel once the earlier steps have reduced it, and
// the lowest of them is its pivot column. Its `mix` says which of the chosen rows, unreduced, add up to that.

#use bits/masks

struct Step {
    bits: vec4u,
    mix: vec4u,
}

var<workgroup> known: array<Step, 128>;
var<workgroup> known_columns: array<u32, 128>;

fn needs(row: Step, step: u32) -> bool {
    return has_bit(row.bits, known_columns[step]);
}

// It has no branch, so that a loop can load its next step before this one is decided.
fn plus_if(row: Step, other: Step, wanted: bool) -> Step {
    let mask = vec4u(select(0u, ONES, wanted));
    return Step(row.bits ^ (other.bits & mask), row.mix ^ (other.mix & mask));
}
