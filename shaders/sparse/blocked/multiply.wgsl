// The entries of A B that lie in the blocks of C. All three are matrices of dense blocks.
//
// One invocation owns a patch of a block of C, with `$patch` rows and columns. It walks A's blocks and looks each up in B. A patch
// that hangs over its block repeats the last row or column, and doesn't store that. A long row takes several launches.

#use sparse/blocked/places
#use sparse/pattern m=b

// The columns of a block of A.
#param inner: u32
// The part of each of A's rows of blocks to add.
#param first_position: u32
#param end_position: u32
// The offsets of A's pattern and then its columns, which makes eight bindings in all.
#read a_pattern: u32
#read a_values: T
#read b_values: T
#write values: T

const PATCH: u32 = $patch;

fn run(group: u32, lane: u32) {
    let across = (params.width + PATCH - 1u) / PATCH;
    let patches = across * ((params.height + PATCH - 1u) / PATCH);
    let index = group * WORKGROUP + lane;
    let own = index / patches;
    if own >= c_entries() {
        return;
    }
    let top = index % patches / across * PATCH;
    let left = index % across * PATCH;
    let node = c_row_of(own);
    let other_node = c_columns_at(own);
    let a_blocks = vec2u(a_pattern_at(node), a_pattern_at(node + 1u));
    let end = min(a_blocks.y - a_blocks.x, params.end_position);

    var sums: array<T, PATCH * PATCH>;
    for (var position = params.first_position; position < end; position++) {
        let middle = a_pattern_at(c_offsets_len() + a_blocks.x + position);
        let block = b_find(middle, other_node);
        if block == NOWHERE {
            continue;
        }
        let b_blocks = b_row(middle);
        for (var step = 0u; step < params.inner; step++) {
            let b_start = row_start(b_blocks, step, params.inner, params.width) + (block - b_blocks.x) * params.width;
            var right: array<T, PATCH>;
            #for j in 0..$patch
            right[$j] = b_values_at(b_start + min(left + $j, params.width - 1u));
            #end
            #loop i in 0..$patch
            {
                let a_start = row_start(a_blocks, min(top + $i, params.height - 1u), params.height, params.inner);
                let value = a_values_at(a_start + position * params.inner + step);
                #loop j in 0..$patch
                sums[PATCH * $i + $j] = t_fma(value, right[$j], sums[PATCH * $i + $j]);
                #end
            }
            #end
        }
    }

    let blocks = c_row(node);
    #loop i in 0..$patch
    #loop j in 0..$patch
    if top + $i < params.height && left + $j < params.width {
        let entry = row_start(blocks, top + $i, params.height, params.width) + (own - blocks.x) * params.width + left + $j;
        var sum = sums[PATCH * $i + $j];
        if params.first_position != 0u {
            sum = t_add(sum, values_at(entry));
        }
        values_set(entry, sum);
    }
    #end
    #end
}
