// A triangular system with right-hand sides in `x`, seen so that it is solved from the top down.

#use banded/lib/orientation
#use banded/lib/square
#use banded/lib/steps

#param backward: u32
// The most right-hand sides that a task has.
#param columns: u32
#read factors: T
#write x: T

struct System {
    a: Square,
    sides: Block,
    columns: u32,
}

fn system_of(task: u32, is_backward: bool) -> System {
    var a = square_of(task);
    if is_transposed() {
        a = transposed(a);
    }
    let sides = task_part(task, 2u);
    let columns = min(sides.w, params.columns);
    var system = System(a, block_of(sides), columns);
    if is_backward {
        system = System(reversed(a), upside_down(block_of(sides), a.rows), columns);
    }
    return system;
}

// A forward sweep of L D U also divides by D, so that the back sweep has no division.
fn finishing_factor(pivot: T, is_unit: bool) -> T {
    if is_unit {
        return t_one();
    }
    return t_div(t_one(), oriented(pivot));
}
