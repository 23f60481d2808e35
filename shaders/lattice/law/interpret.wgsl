// A formula's operands, and the loop that runs the formulas which have no code of their own.
//
// The generated text has `evaluate`, `operate` and `REGISTERS`. See `src/lattice/law/wgsl.rs`.

#use lattice/law/series
#use lattice/kinetics/replicate
#generated

var<private> registers: array<vec2u, REGISTERS>;

fn number_in(at: u32) -> vec2u { return vec2u(tables_at(at), tables_at(at + 1u)); }
fn count_in(at: u32) -> vec2u { return double_of_count(count_of(tables_at(at))); }
fn variable_in(at: u32) -> vec2u { return recall_double(variable_word(tables_at(at))); }

// An operand's `source` is:
// bits 0..3   where it is: a register, a number, a count, a variable, the time or the window's end
// bits 3..32  the register, or the word of the formula's table
fn operand(source: u32, table: u32) -> vec2u {
    let index = source >> 3u;
    var value = clock.now;
    switch source & 7u {
        case 0u: { value = registers[index % REGISTERS]; }
        case 1u: { value = number_in(table + index); }
        case 2u: { value = count_in(table + index); }
        case 3u: { value = variable_in(table + index); }
        case 5u: { value = window_end(); }
        default: {}
    }
    return value;
}

// A program is its length, and then four words for each instruction. The last three are operands, and the first is:
// bits 0..8   the operation
// bits 8..32  the register for its result
fn interpret(program: u32, table: u32) -> vec2u {
    var value = vec2u();
    let end = min(program + 1u + 4u * tables_at(program), tables_len());
    for (var at = program + 1u; at < end; at += 4u) {
        let head = tables_at(at);
        let a = operand(tables_at(at + 1u), table);
        let b = operand(tables_at(at + 2u), table);
        value = operate(head & 0xffu, a, b, operand(tables_at(at + 3u), table));
        registers[(head >> 8u) % REGISTERS] = value;
    }
    return value;
}
