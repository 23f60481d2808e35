// The region of each site of a slab: a byte each, from the low end of a word up. All replicates have the same regions.
// If the model has only one region, the array is empty.

#use lattice/lib/coordinates
#read regions: u32

fn region_at(place: vec3u) -> u32 {
    if regions_len() == 0u {
        return 0u;
    }
    let index = site_at(vec4u(place, 0u));
    return (regions_at(index / 4u) >> (8u * (index % 4u))) & 0xffu;
}
