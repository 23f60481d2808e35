// Random bits, named by the seed, the replicate, the step, the site's coordinates and what they decide.
// Nothing about storage or the order of work enters, so any division of the lattice gives the same trajectory.

#use lattice/lib/seed

const FOR_HOP = 0u;
const FOR_REACTION = 1u;
const FOR_HOLDING = 2u;

// Threefry's counter is:
// x  bits 0..16 the site's x, bits 16..32 its y
// y  bits 0..16 the site's z, bits 16..32 bits 32..48 of the step
// z  bits 0..32 of the step
// w  `number`, which tells apart the draws of one site and purpose. For a hop it has the species in bits 0..16 and the
//    particle's ordinal in bits 16..32, for a reaction it counts the firings, and for holding it is the species.
fn draw(place: vec4u, purpose: u32, number: u32) -> vec4u {
    let counter = vec4u(place.x | (place.y << 16u), place.z | (params.step_high << 16u), params.step_low, number);
    return threefry(counter, key_of(place.w, purpose));
}
