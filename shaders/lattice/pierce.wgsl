// Marks where rays along x pierce triangles. One invocation owns one triangle and one row of sites through its box.
// All arithmetic is exact, so a ray through an edge or a corner pierces the surface just once.

#use scalar/wide
#use lib/partition_point name=triangle_of Needle=u32 precedes=ends_by
#use lib/partition_point name=sites_before Needle=Height precedes=is_before

#param size_x: u32
#param size_y: u32
#param first_row: u32
#param rows: u32
// Three corners for each triangle. Their fourth words give the rows of sites that pass through the triangle's box:
// corner 0  the first y
// corner 1  the first z
// corner 2  the number of rows along y
#read corners: vec4u
// For each triangle, the number of invocations that it and all earlier triangles have.
#read ends: u32
// The coordinates of the sites' centres along x, then along y, then along z.
#read centres: u32
// For each row, `size_x + 1` changes in the number of surfaces that are around a site.
#atomic steps: u32

fn widen(value: i32) -> vec2u {
    return vec2u(bitcast<u32>(value), select(0u, 0xffffffffu, value < 0));
}

fn is_negative(value: vec2u) -> bool {
    return value.y > 0x7fffffffu;
}

fn turn(a: vec2i, b: vec2i) -> vec2u {
    return wide_sub(wide_mul(widen(a.x), widen(b.y)), wide_mul(widen(a.y), widen(b.x)));
}

// Whether a ray passes to the left of the edge from a to b. One that touches it is moved by (ε, ε²).
fn passes_left(ray: vec2i, a: vec2i, b: vec2i) -> bool {
    let edge = b - a;
    let side = turn(edge, ray - a);
    return select(!is_negative(side), (edge.y < 0) || (edge.y == 0 && edge.x > 0), wide_is_zero(side));
}

fn ends_by(triangle: u32, index: u32) -> bool {
    return ends_at(triangle) <= index;
}

// How far past a triangle's plane a ray is at x, in some unit: `slope * (x - start) + rest`.
struct Height {
    slope: vec2u,
    rest: vec2u,
    start: i32,
}

fn is_before(site: u32, height: Height) -> bool {
    return is_negative(wide_add(wide_mul(height.slope, widen(i32(centres_at(site)) - height.start)), height.rest));
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    let owner = triangle_of(ends_len(), index);
    if owner >= ends_len() {
        return;
    }
    let first = corners_at(3u * owner);
    let second = corners_at(3u * owner + 1u);
    let third = corners_at(3u * owner + 2u);
    let within = index - select(ends_at(max(owner, 1u) - 1u), 0u, owner == 0u);
    let y = first.w + within % third.w;
    let z = second.w + within / third.w;
    let row = y + params.size_y * z - params.first_row;
    let ray = vec2i(vec2u(centres_at(params.size_x + y), centres_at(params.size_x + params.size_y + z)));

    let a = vec3i(first.xyz);
    let b = vec3i(second.xyz);
    let c = vec3i(third.xyz);
    let faces_up = passes_left(ray, a.yz, b.yz);
    let misses = faces_up != passes_left(ray, b.yz, c.yz) || faces_up != passes_left(ray, c.yz, a.yz);
    if misses || row >= params.rows {
        return;
    }

    // The height is the normal's product with a point of the ray, taken from a.
    let u = b - a;
    let v = c - a;
    let slope = turn(u.yz, v.yz);
    let rest = wide_add(wide_mul(turn(u.zx, v.zx), widen(ray.x - a.y)), wide_mul(turn(u.xy, v.xy), widen(ray.y - a.z)));
    let before = sites_before(params.size_x, Height(wide_negate_if(slope, !faces_up), wide_negate_if(rest, !faces_up), a.x));
    atomicAdd(&steps_data[steps_index(row * (params.size_x + 1u) + before)], select(1u, 0xffffffffu, faces_up));
}
