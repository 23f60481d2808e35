// How a slab of `sites` sites is stored: five layers of one word a site, and then a pool that all its sites share.
//
// A site's particles are numbered from 0 as they arrive. The words of an empty site are 0.
//
// layer 0      bits  0..16  the number of particles. This word is the site's head.
//              bits 16..32  the sum of their species, modulo 2^16
// layers 1..4  bits  0..16  the species of arrival 1, 3 or 5
//              bits 16..32  the species of arrival 2, 4 or 6
// layer 4                   the pool's node for the latest arrival, if there are more than seven
//
// The species of arrival 0 is the sum less all the others, so a site with one particle or none touches only its head.
// The pool starts with its count of nodes. A node is two words: a species, and the node of the site's previous arrival.
//
// The order of arrival differs from run to run. Nothing may depend on it.

const IN_LAYERS = 7u;
const MOST_PARTICLES = 1000u;

fn head_count(head: u32) -> u32 { return head & 0xffffu; }
fn head_sum(head: u32) -> u32 { return head >> 16u; }

// The word that holds the species of an arrival from 1 to 6, and the shift to its half.
fn slot_word(sites: u32, site: u32, arrival: u32) -> u32 {
    return (arrival + 1u) / 2u * sites + site;
}

fn slot_shift(arrival: u32) -> u32 {
    return 16u * (~arrival & 1u);
}

fn link_word(sites: u32, site: u32) -> u32 {
    return 4u * sites + site;
}

// Nodes count from 1.
fn node_word(sites: u32, node: u32) -> u32 {
    return 5u * sites + 2u * node;
}
