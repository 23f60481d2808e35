// Lists the particles of a range of sites, in no fixed order. One invocation owns one site.
//
// The list starts with the number of particles, which may be more than it has room for. Then each particle is a word:
// bits 0..species_bits   its species
// bits species_bits..32  its site, counted from `first_site`

#param first_site: u32
#param end_site: u32
#param species_bits: u32
#read before: u32
#atomic particles: u32
#use lattice/lib/walk

fn run(group: u32, lane: u32) {
    let offset = group * WORKGROUP + lane;
    let site = params.first_site + offset;
    if site >= params.end_site || before_at(site) == 0u {
        return;
    }
    var walk = start_walk(site, before_at(site));
    let first = atomicAdd(&particles_data[particles_index(0u)], walk.left);
    while walk.left > 0u && first + walk.left < particles_len() {
        let at = particles_index(first + walk.left);
        let species = walk_on(&walk) & ((1u << params.species_bits) - 1u);
        atomicStore(&particles_data[at], species | (offset << params.species_bits));
    }
}
