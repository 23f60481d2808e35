// The entry point: calls the kernel's `run(group, lane)` for each of the launch's workgroups.

#use gpu/unfold_grid

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if has_no_grid() {
        return;
    }
    let group = unfold_grid(id);
    if group < params.groups {
        run(group, lane);
        $afterwards
    }
}
