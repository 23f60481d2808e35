// The sum of the semiring: XOR over GF(2), and OR for Booleans.

const gf2 = 0u;
const boolean = 1u;
const CANCELS = $semiring == gf2;

fn add(one: vec4u, other: vec4u) -> vec4u {
    return select(one | other, one ^ other, CANCELS);
}
