// Goes through the particles of a site of the slab `before`, last arrival first.

#use lattice/lib/sites
#param sites: u32

struct Walk {
    site: u32,
    // The particles that have not been visited, and the sum of their species.
    left: u32,
    sum: u32,
    // The pool's node for the next particle, while that is one of the pool's.
    node: u32,
}

// A walk visits up to one particle more than a site may hold. So a site that is too full is still too full after it has
// been moved, and the next step reports it.
fn start_walk(site: u32, head: u32) -> Walk {
    var walk = Walk(site, min(head_count(head), MOST_PARTICLES + 1u), head_sum(head), 0u);
    if walk.left > IN_LAYERS {
        walk.node = before_at(link_word(params.sites, site));
    }
    return walk;
}

// The species of the next particle, while any are left.
fn walk_on(walk: ptr<function, Walk>) -> u32 {
    (*walk).left -= 1u;
    let arrival = (*walk).left;
    var species = (*walk).sum;
    if arrival >= IN_LAYERS {
        species = before_at(node_word(params.sites, (*walk).node));
        (*walk).node = before_at(node_word(params.sites, (*walk).node) + 1u);
    } else if arrival > 0u {
        species = before_at(slot_word(params.sites, (*walk).site, arrival)) >> slot_shift(arrival);
    }
    (*walk).sum -= species;
    return species & 0x3fffu;
}
