// A workgroup's number in its launch, which the host cut into slices and folded into three dimensions.

fn unfold_grid(id: vec3u) -> u32 {
    return params.first_group + (id.z * params.grid_height + id.y) * params.grid_width + id.x;
}

// It is never true. Mesa 22.3's lavapipe specialises a shader for the first four uniforms that it branches on. If that
// halves the shader, it compiles it again at every launch and never frees the copies. So these four come first.
fn has_no_grid() -> bool {
    return (params.groups | params.grid_width | params.grid_height | params.first_group) == 0u;
}
