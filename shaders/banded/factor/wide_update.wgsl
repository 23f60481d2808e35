// The update that follows a packed panel. One invocation owns one patch of one matrix's window.
// Traffic: the window, in and out.

#use banded/factor/packed access=read
#use banded/factor/patch

#param groups_per_task: u32
#write factors: T

fn row_in_slot(window: Window, slot: u32) -> u32 { return lines_at(line_at(window.task, LEFT, slot)); }
fn column_in_slot(window: Window, slot: u32) -> u32 { return lines_at(line_at(window.task, RIGHT, slot)); }
fn left_entry(window: Window, slot: u32, k: u32) -> T { return panels_at(panel_at(window.task, LEFT, slot, k)); }
fn right_entry(window: Window, slot: u32, k: u32) -> T { return panels_at(panel_at(window.task, RIGHT, slot, k)); }

fn run(group: u32, lane: u32) {
    let task = group / params.groups_per_task;
    let size = vec2u(lines_at(line_count_at(task, LEFT)), lines_at(line_count_at(task, RIGHT)));
    let window = Window(task, square_of(task), 0u, size);
    let item = group % params.groups_per_task * WORKGROUP + lane;
    if item < patches_of(window).x * patches_of(window).y {
        update_patch(window, item);
    }
}
