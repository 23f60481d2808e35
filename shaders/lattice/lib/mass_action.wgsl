// The rate of a well-mixed reaction of mass action.

#use lattice/lib/firing

const NO_REACTANT = 0xffffu;
// As the second reactant: none, but the first must have at least two particles.
const AT_LEAST_TWO = 0xfffeu;

// bits  0..16  the second reactant
// bits 16..32  the first reactant
fn reactants_in(word: u32) -> vec2u {
    return vec2u(word >> 16u, word & 0xffffu);
}

// The count of a missing reactant is 1.
fn mass_action_rate(constant: Rate, reactants: vec2u, first: u32, second: u32) -> Rate {
    let same = reactants.x == reactants.y && reactants.x != NO_REACTANT;
    let lacks_second = reactants.y == AT_LEAST_TWO && first < 2u;
    return pair_rate(constant, first, second, same || lacks_second);
}
