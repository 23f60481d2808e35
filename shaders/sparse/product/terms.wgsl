// Adding up the terms of a row. The kernel has a `Row` with a `len`, and `term_of(row, position)`.

#use sparse/product/values_$stored

// The positions in each row that this launch covers. Very long rows take several launches.
#param first_position: u32
#param end_position: u32
// Where a position is a block, the first of its columns that this launch covers.
#param first_across: u32
// Always 0, which the compiler cannot know.
#param zero: u32

struct Term {
    factor: T,
    // Inside x, even for padding.
    column: u32,
    // Padding adds nothing, even if x holds an infinity.
    is_entry: bool,
}

// For a layout that marks padding by a column outside x.
fn term_unless_outside(slot: u32, column: u32) -> Term {
    return Term(value_at(slot), min(column, x_len() - 1u), column < x_len());
}

// For a layout that pads with zeros.
fn term_unless_zero(slot: u32, column: u32) -> Term {
    let value = value_at(slot);
    let bits = t_to_bits(value);
    return Term(value, min(column, x_len() - 1u), (bits.x | bits.y | bits.z | bits.w) != 0u);
}

// Adds a batch of terms. Unless it is `whole`, those at `end` and beyond are left out.
fn add_batch(row: Row, first: u32, step: u32, end: u32, whole: bool, sum_before: T) -> T {
    var terms: array<Term, ROW_BATCH>;
    var gathered: array<T, ROW_BATCH>;
    #for k in 0..ROW_BATCH
    terms[$k] = term_of(row, select(min(first + $k * step, end - 1u), first + $k * step, whole));
    #end
    // To save registers, NVIDIA's compiler would wait for each term before it loads the next. This makes the sum
    // depend on all the loads without changing it, so they are in flight together.
    var nothing = params.zero;
    #for k in 0..ROW_BATCH
    gathered[$k] = x_at(terms[$k].column);
    nothing &= t_to_bits(terms[$k].factor).x & t_to_bits(gathered[$k]).x;
    #end
    var sum = t_from_bits(t_to_bits(sum_before) ^ vec4u(nothing, 0u, 0u, 0u));
    #loop k in 0..ROW_BATCH
    {
        let counts = (whole || first + $k * step < end) && terms[$k].is_entry;
        sum = t_select(sum, t_fma(terms[$k].factor, gathered[$k], sum), counts);
    }
    #end
    return sum;
}

// The sum at every `step`th position from `start`.
fn sum_of_terms(row: Row, start: u32, step: u32) -> T {
    let end = min(row.len, params.end_position);
    var sum = t_zero();
    var first = params.first_position + start;
    #for once in 0..ROW_WHOLE_BATCHES
    for (; first + (ROW_BATCH - 1u) * step < end; first += step * ROW_BATCH) {
        sum = add_batch(row, first, step, end, true, sum);
    }
    #end
    for (; first < end; first += step * ROW_BATCH) {
        sum = add_batch(row, first, step, end, false, sum);
        if ROW_WHOLE_BATCHES != 0u {
            break;
        }
    }
    return sum;
}
