// Counts the particles of a range of sites by species and by bin. A site's bin is a weighted sum of its coordinates,
// replicate and region, so one kernel gives both the counts by region and a profile along an axis.
//
// An invocation owns a few sites. The counts that a workgroup is likeliest to touch gather in its own memory first.
// Traffic: one word for each site, and the further words of those with several particles.

#param first_site: u32
#param end_site: u32
#param species_count: u32
#param weights: vec4u
#param region_weight: u32
// The count that `counts` starts with. Those outside it are left to other launches.
#param first_count: u32
#read before: u32
#atomic counts: u32
#use lattice/lib/regions
#use lattice/lib/walk

const MAY_BE_PART = true;
const SITES_EACH = 8u;
const NEAR = 4u * WORKGROUP;

var<workgroup> near_counts: array<atomic<u32>, NEAR>;

fn add_to_count(index: u32, particles: u32) {
    if index - params.first_count < counts_len() {
        atomicAdd(&counts_data[counts_index(index - params.first_count)], particles);
    }
}

fn run(group: u32, lane: u32) {
    let start = params.first_site + group * WORKGROUP * SITES_EACH;
    let nearest = dot(place_of(start).zw, params.weights.zw) * params.species_count;
    for (var at = lane; at < NEAR; at += WORKGROUP) {
        atomicStore(&near_counts[at], 0u);
    }
    workgroupBarrier();
    for (var site = start + lane; site < min(start + WORKGROUP * SITES_EACH, params.end_site); site += WORKGROUP) {
        var walk = start_walk(site, before_at(site));
        if walk.left > 0u {
            let place = place_of(site);
            let bin = dot(place, params.weights) + region_at(place.xyz) * params.region_weight;
            while walk.left > 0u {
                let index = bin * params.species_count + walk_on(&walk);
                if index - nearest < NEAR {
                    atomicAdd(&near_counts[index - nearest], 1u);
                } else {
                    add_to_count(index, 1u);
                }
            }
        }
    }
    workgroupBarrier();
    for (var at = lane; at < NEAR; at += WORKGROUP) {
        let count = atomicLoad(&near_counts[at]);
        if count > 0u {
            add_to_count(nearest + at, count);
        }
    }
}
