// The entry point of a kernel that uses lib/subgroup.
//
// Nothing ties `local_invocation_index` to subgroups, so lanes are numbered subgroup by subgroup.

#use gpu/unfold_grid

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(subgroup_id) index: u32,
    @builtin(subgroup_size) width: u32,
    @builtin(subgroup_invocation_id) position: u32,
) {
    subgroup = Subgroup(index, width, position);
    if has_no_grid() {
        return;
    }
    let group = unfold_grid(id);
    if group < params.groups {
        run(group, index * width + position);
        $afterwards
    }
}
