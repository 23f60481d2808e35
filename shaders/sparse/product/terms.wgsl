// Adding up the terms of a row. The kernel has a `Row` with a `len`, and `term_of(row, position)`.

#use sparse/product/values_$stored

// The positions in each row that this launch covers. Very long rows take several launches.
#param first_position: u32
#param end_position: u32
// Where a position is a block, the first of its columns that this launch covers.
#param first_across: u32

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

fn tied2(sum: T, terms: array<Term, ROW_STEP>, gathered: array<T, ROW_STEP>) -> T {
    var all = params.first_position;
    #for k in 0..ROW_STEP
    all &= t_to_bits(terms[$k].factor).x & t_to_bits(gathered[$k]).x;
    #end
    var bits = t_to_bits(sum);
    bits.x ^= all;
    return t_from_bits(bits);
}

// The sum at every `step`th position from `start`. Terms are taken several at a time so that their loads overlap.
fn sum_of_terms(row: Row, start: u32, step_: u32) -> T {
    let step = select(step_, 1u, ROW_LEAN == 2u);
    let end = min(row.len, params.end_position);
    var sum = t_zero();
    var first = params.first_position + start;
    if ROW_FORM == 5u {
        if first >= end {
            return sum;
        }
        var terms: array<Term, ROW_STEP>;
        #for k in 0..ROW_STEP
        terms[$k] = term_of(row, min(first + $k * step, end - 1u));
        #end
        loop {
            var gathered: array<T, ROW_STEP>;
            #for k in 0..ROW_STEP
            gathered[$k] = x_at(terms[$k].column);
            #end
            #for k in 0..ROW_STEP
            sum = t_select(sum, t_fma(terms[$k].factor, gathered[$k], sum), first + $k * step < end && terms[$k].is_entry);
            #end
            first += step * ROW_STEP;
            if first >= end {
                break;
            }
            #for k in 0..ROW_STEP
            terms[$k] = term_of(row, min(first + $k * step, end - 1u));
            #end
        }
        return sum;
    }
    if ROW_FORM == 2u || ROW_FORM == 3u {
        for (; first + (ROW_STEP - 1u) * step < end; first += step * ROW_STEP) {
            var terms: array<Term, ROW_STEP>;
            var gathered: array<T, ROW_STEP>;
            #for k in 0..ROW_STEP
            terms[$k] = term_of(row, first + $k * step);
            #end
            #for k in 0..ROW_STEP
            gathered[$k] = x_at(terms[$k].column);
            #end
            if ROW_FORM == 3u {
                sum = tied2(sum, terms, gathered);
            }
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
        #end
        #for k in 0..ROW_STEP
        gathered[$k] = x_at(terms[$k].column);
        #end
        if ROW_FORM == 3u || ROW_FORM == 4u {
            sum = tied2(sum, terms, gathered);
        }
        #for k in 0..ROW_STEP
        sum = t_select(sum, t_fma(terms[$k].factor, gathered[$k], sum), first + $k * step < end && terms[$k].is_entry);
        #end
        if ROW_FORM == 2u || ROW_FORM == 3u {
            break;
        }
    }
    return sum;
}
