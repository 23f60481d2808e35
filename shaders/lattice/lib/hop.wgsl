// One particle's hops along x, y and z. Each is checked against the regions on both of its sides.

#use lattice/lib/deposit sites=sites
#use lattice/lib/draws
#use lattice/lib/regions
#use lattice/lib/tables

// A bit for each axis that particles move along.
#param axes: u32
// Which faces are periodic, and which absorb:
// bits 0..3  the faces at 0 across x, y and z
// bits 3..6  the far faces
#param periodic: u32
#param absorbing: u32

// `ordinal` counts the particles of one species in the site. They are alike, so it doesn't matter which is which.
fn hop(start: vec4u, species: u32, ordinal: u32) {
    let own = traits_of(species);
    let size = vec3u(params.size_x, params.size_y, params.size_z);
    let bits = draw(start, FOR_HOP, species | (ordinal << 16u));
    var place = start.xyz;
    var absorbed = false;
    #for axis in 0..3
    {
        // bits 0..31  decide whether the particle hops
        // bit  31     set if the hop is upwards
        let luck = bits[$axis] & 0x7fffffffu;
        if luck < own.hop_threshold && (params.axes & (1u << $axis)) != 0u {
            let up = bits[$axis] > 0x7fffffffu;
            let through_face = place[$axis] == select(0u, size[$axis] - 1u, up);
            let opposite = select(size[$axis] - 1u, 0u, up);
            let beyond = select(place[$axis], opposite, (params.periodic & (1u << $axis)) != 0u);
            var next = place;
            next[$axis] = select(select(place[$axis] - 1u, place[$axis] + 1u, up), beyond, through_face);
            var goes = true;
            if own.thresholds_by_region != 0u {
                let row = own.thresholds_by_region + region_at(place) * params.region_count;
                goes = luck < lists_at(row + region_at(next));
            }
            place = select(place, next, goes);
            let face = select(1u << $axis, 8u << $axis, up);
            absorbed = absorbed || (goes && through_face && (params.absorbing & face) != 0u);
        }
    }
    #end
    if !absorbed {
        deposit(site_at(vec4u(place, start.w)), species, params.step_low);
    }
}
