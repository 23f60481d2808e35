// A workgroup's number in a grid that the host folded into three dimensions.

fn unfold_grid(id: vec3u) -> u32 {
    return (id.z * params.grid_height + id.y) * params.grid_width + id.x;
}
