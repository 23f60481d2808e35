// Adding up the terms of a row. The kernel has a `Row` with a `len`, and `term_of(row, position)`.

#use sparse/product/values_$stored

// The positions in each row that this launch covers. Very long rows take several launches.
#param first_position: u32
#param end_position: u32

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

// The sum at every `step`th position from `start`. Terms are taken several at a time so that their loads overlap.
fn sum_of_terms(row: Row, start: u32, step: u32) -> T {
    let end = min(row.len, params.end_position);
    var sum = t_zero();
    var first = params.first_position + start;
    if ROW_FORM == 2u {
        for (; first + (ROW_STEP - 1u) * step < end; first += step * ROW_STEP) {
            var terms: array<Term, ROW_STEP>;
            var gathered: array<T, ROW_STEP>;
            #for k in 0..ROW_STEP
            terms[$k] = term_of(row, first + $k * step);
            gathered[$k] = x_at(terms[$k].column);
            #end
            #for k in 0..ROW_STEP
            sum = t_select(sum, t_fma(terms[$k].factor, gathered[$k], sum), terms[$k].is_entry);
            #end
        }
    }
    for (; first < end; first += step * ROW_STEP) {
        var terms: array<Term, ROW_STEP>;
        var gathered: array<T, ROW_STEP>;
        #for k in 0..ROW_STEP
        terms[$k] = term_of(row, min(first + $k * step, end - 1u));
        gathered[$k] = x_at(terms[$k].column);
        #end
        #for k in 0..ROW_STEP
        if ROW_FORM == 1u {
            if first + $k * step < end && terms[$k].is_entry {
                sum = t_fma(terms[$k].factor, gathered[$k], sum);
            }
        } else {
            sum = t_select(sum, t_fma(terms[$k].factor, gathered[$k], sum), first + $k * step < end && terms[$k].is_entry);
        }
        #end
    }
    return sum;
}
