// For a group of up to 128 vertices, finds which of them each vertex reaches by a path through them alone.
//
// This is Warshall's method on one panel of columns. One invocation owns one row. Every workgroup also closes the
// group's own rows for itself, which costs less than a launch to share them. Traffic: the panel once, the paths once.

#use bits/masks
#use bits/block x=panel

#param first_vertex: u32
#param vertices: u32
#read panel: vec4u
#write paths: vec4u

// Each of the group's rows, as it stands when its vertex has its turn.
var<workgroup> through: array<vec4u, 128>;

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    var reached = panel_at(panel_first_pack(0u, min(row, paths_len() - 1u)));
    var own = panel_at(panel_first_pack(0u, params.first_vertex + min(lane, params.vertices - 1u)));
    for (var turn = 0u; turn < params.vertices; turn++) {
        if lane == turn {
            through[turn] = own;
        }
        workgroupBarrier();
        let onward = through[turn];
        own |= select(vec4u(), onward, has_bit(own, turn));
        reached |= select(vec4u(), onward, has_bit(reached, turn));
    }
    if row < paths_len() {
        paths_set(row, reached);
    }
}
