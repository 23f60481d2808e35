// The operator that scans the maps of run_states. In a map, bits 4s..4s + 4 hold the state that state s leads to.

fn identity() -> u32 {
    return 0x43210u;
}

fn combine(earlier: u32, later: u32) -> u32 {
    let first = (vec4u(earlier) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(7u);
    let second = (vec4u(later) >> (4u * first)) & vec4u(7u);
    return dot(second, vec4u(1u, 16u, 256u, 4096u)) | (((later >> (4u * (earlier >> 16u))) & 7u) << 16u);
}
