// The update that follows one panel of a wide band. One invocation owns one patch of one matrix's window.
// Traffic: the window, in and out.

#use banded/factor/update

#param top: u32
#param groups_per_task: u32
#write factors: T

fn run(group: u32, lane: u32) {
    let a = square_of(group / params.groups_per_task);
    let item = group % params.groups_per_task * WORKGROUP + lane;
    let patches = patches_of(window_of(a, params.top));
    if item < patches.x * patches.y {
        update_patch(a, params.top, item);
    }
}
