// Adds a particle to a site of the slab `after`. The argument `sites` names the parameter with that slab's number of sites.

#use lattice/lib/sites
#use lattice/lib/faults
#atomic after: u32

fn deposit(site: u32, species: u32, step: u32) {
    let sites = params.$sites;
    let arrival = head_count(atomicAdd(&after_data[after_index(site)], 1u | (species << 16u)));
    if arrival >= IN_LAYERS {
        let node = atomicAdd(&after_data[after_index(node_word(sites, 0u))], 1u) + 1u;
        if node < (after_len() - node_word(sites, 0u)) / 2u {
            let next = atomicExchange(&after_data[after_index(link_word(sites, site))], node);
            atomicStore(&after_data[after_index(node_word(sites, node))], species);
            atomicStore(&after_data[after_index(node_word(sites, node) + 1u)], next);
        } else {
            report(POOL_FULL, step, 0u);
        }
    } else if arrival > 0u {
        atomicOr(&after_data[after_index(slot_word(sites, site, arrival))], species << slot_shift(arrival));
    }
}
