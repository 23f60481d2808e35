// One block's step of a sweep. Traffic: the block's columns of the panels going forward, and its rows going back.
//
// Each workgroup solves for the block's unknowns, and takes them out of one equation for each invocation: the later
// ones of the front going forward, and the earlier ones going back.

#use solve/direct/mirror

#param is_back: u32
#param side: u32
#param first: u32
#param vectors: u32
// x is a front, and y says which run of WORKGROUP equations this workgroup takes.
#read tasks: vec2u
#read panels: T
#read pivots: T
// The right-hand sides of the unknowns that are still to be solved for.
#write open: T
#write solved: T
// Going forward, what is left for each place in the borders.
#write carried: T

var<workgroup> operand: array<T, BLOCK>;

// The sum of `operand` times the `size` entries of the panels that start at `start`, `stride` apart.
// `operand` is zero from `size` on.
fn product(start: u32, stride: u32, size: u32) -> T {
    var sum = t_zero();
    for (var first = 0u; first < size; first += DIRECT_TERMS) {
        var entries: array<T, DIRECT_TERMS>;
        #for k in 0..DIRECT_TERMS
        entries[$k] = panels_at(start + min(first + $k, size - 1u) * stride);
        #end
        #for k in 0..DIRECT_TERMS
        sum = t_fma(t_select(entries[$k], mirror(entries[$k]), params.is_back != 0u), operand[first + $k], sum);
        #end
    }
    return sum;
}

fn run(group: u32, lane: u32) {
    let vector = group % params.vectors;
    let task = tasks_at(group / params.vectors);
    let front = front_at(task.x);
    let is_back = params.is_back != 0u;
    let size = min(front.pivots - params.first, BLOCK);
    let start = vector * (open_len() / params.vectors) + front.first_pivot;
    let stride = select(front.height, 1u, is_back);
    // Going forward an equation is a row of the panel, and going back a column.
    let line_stride = select(1u, front.height, is_back);
    let corner = in_panel(front, params.side, select(0u, params.first, is_back), select(params.first, 0u, is_back));

    let own = params.first + lane;
    if lane < BLOCK {
        operand[lane] = t_select(t_zero(), open_at(start + min(own, front.pivots - 1u)), lane < size);
    }
    workgroupBarrier();
    var value = t_zero();
    if lane < size {
        value = product(corner + own * line_stride, stride, size);
    }
    workgroupBarrier();
    if lane < size {
        operand[lane] = value;
        if task.y == 0u {
            solved_set(start + own, t_select(t_mul(value, pivots_at(2u * (front.first_pivot + own) + 1u)), value, is_back));
        }
    }
    workgroupBarrier();

    let equation = select(params.first + size, 0u, is_back) + task.y * WORKGROUP + lane;
    if equation >= select(front.height, params.first, is_back) {
        return;
    }
    let place = vector * (carried_len() / params.vectors) + front.border_start + equation - front.pivots;
    var rest = t_zero();
    if equation < front.pivots {
        rest = open_at(start + equation);
    } else if params.first != 0u {
        rest = carried_at(place);
    }
    rest = t_sub(rest, product(corner + equation * line_stride, stride, size));
    if equation < front.pivots {
        open_set(start + equation, rest);
    } else {
        carried_set(place, rest);
    }
}
