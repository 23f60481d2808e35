// Where the sites of a slab are. A place is x, y and z in the whole lattice, and the replicate within the slab.
//
// A slab stores `depth` planes of each of its replicates, from `first_z` upwards and round the lattice's end. If those
// are a part of a replicate, the first and the last are ghosts, which catch the particles that hop out of the slab.
// A kernel that never runs on such a part saves a little by setting `MAY_BE_PART` to false.

#param size_x: u32
#param size_y: u32
#param size_z: u32
#param first_z: u32
#param depth: u32

fn place_of(site: u32) -> vec4u {
    let row = site / params.size_x;
    let plane = row / params.size_y;
    let replicate = plane / params.depth;
    var z = plane - replicate * params.depth;
    if MAY_BE_PART {
        z = min(z + params.first_z, z + params.first_z - params.size_z);
    }
    return vec4u(site - row * params.size_x, row - plane * params.size_y, z, replicate);
}

fn site_at(place: vec4u) -> u32 {
    var plane = place.z;
    if MAY_BE_PART {
        plane = min(plane - params.first_z, plane - params.first_z + params.size_z);
    }
    return place.x + params.size_x * (place.y + params.size_y * (plane + params.depth * place.w));
}
