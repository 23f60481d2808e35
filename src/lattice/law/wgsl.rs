//! The WGSL that evaluates a model's formulas. It is made of fixed words and of numbers, so no text of a user's is in it.
//!
//! Shader compilers inline all arithmetic. So only the programs that most rate laws have are written out, up to a budget. One
//! loop runs the others from their instructions in a table, and has a case for each operation that they use. Both ways give the
//! same bits. FXC's time grows with the square of a shader's length, so for it nothing is written out.

use std::collections::BTreeSet;

use super::Operation::{self, *};
use super::code::{Instruction, Program, Source};

/// The most machine instructions, roughly, in the programs that are written out.
const BUDGET: usize = 2000;

/// The WGSL function of an operation.
struct Function {
    name: &'static str,
    operands: usize,
    /// Roughly its machine instructions.
    size: usize,
}

fn function(operation: Operation) -> Function {
    let (name, operands, size) = match operation {
        Add => ("double_add", 2, 120),
        Sub => ("law_sub", 2, 120),
        Mul => ("double_mul", 2, 150),
        Div => ("double_div", 2, 250),
        Min => ("law_min", 2, 40),
        Max => ("law_max", 2, 40),
        Less => ("law_less", 2, 30),
        AtMost => ("law_at_most", 2, 40),
        Equal => ("law_equal", 2, 20),
        Select => ("law_select", 3, 10),
        Abs => ("double_abs", 1, 10),
        Floor => ("law_floor", 1, 40),
        Sqrt => ("double_sqrt", 1, 250),
        Exp2 => ("law_exp2", 1, 400),
        Octave => ("law_octave", 1, 50),
        WithinOctave => ("law_within_octave", 1, 30),
        AtanhRatio => ("law_atanh_ratio", 1, 300),
        SineOfTurns => ("law_sine_of_turns", 1, 400),
        Same => ("", 1, 10),
        Pow | Exp | Ln | Log10 | Sin | Atan | Factorial => unreachable!("`lower` has replaced {operation:?}"),
    };
    Function { name, operands, size }
}

/// Takes each program with the number of rate laws that have it. Returns the text, and for each program that is written out, the
/// number by which `evaluate` knows it.
pub(crate) fn generate(programs: &[(Program, usize)], short_code: bool) -> (String, Vec<Option<u32>>) {
    let mut by_use = Vec::from_iter(0..programs.len());
    by_use.sort_by_key(|&index| std::cmp::Reverse(programs[index].1));
    let (mut numbers, mut cases, mut left) =
        (vec![None; programs.len()], Vec::new(), if short_code { 0 } else { BUDGET });
    let (mut operations, mut registers) = (BTreeSet::new(), 1);
    for index in by_use {
        let (program, laws) = &programs[index];
        let size: usize = program.0.iter().map(|instruction| function(instruction.operation).size).sum();
        if *laws > 0 && size <= left {
            (numbers[index], left) = (Some(cases.len() as u32), left - size);
            cases.push(format!("case {}u: {{\n{}}}\n", cases.len(), written_out(program)));
        } else {
            operations.extend(program.0.iter().map(|instruction| instruction.operation));
            registers = registers.max(program.registers().next_power_of_two());
        }
    }
    let otherwise = if operations.is_empty() { "" } else { "value = interpret(program, table);" };
    let evaluation = by_switch("program", &cases.concat(), otherwise);
    let operations = String::from_iter(operations.into_iter().map(|operation| {
        let Function { name, operands, .. } = function(operation);
        format!("case {}u: {{ value = {name}({}); }}\n", operation as u32, ["a", "b", "c"][..operands].join(", "))
    }));
    let operation = by_switch("operation", &operations, "");
    let text = format!(
        "const REGISTERS = {registers}u;
fn evaluate(program: u32, table: u32) -> vec2u {{
var value = vec2u();
{evaluation}
return value;
}}
fn operate(operation: u32, a: vec2u, b: vec2u, c: vec2u) -> vec2u {{
var value = vec2u();
{operation}
return value;
}}"
    );
    (text, numbers)
}

fn by_switch(selector: &str, cases: &str, otherwise: &str) -> String {
    if cases.is_empty() {
        otherwise.into()
    } else {
        format!("switch {selector} {{\n{cases}default: {{ {otherwise} }}\n}}")
    }
}

fn written_out(program: &Program) -> String {
    let (mut text, mut set_by) = (String::new(), vec![0; program.registers() as usize]);
    for (line, Instruction { operation, sources, result }) in program.0.iter().enumerate() {
        let operands = Vec::from_iter(sources.iter().map(|&source| match source {
            Source::Register(register) => format!("v{}", set_by[register as usize]),
            Source::Number(at) => format!("number_in(table + {at}u)"),
            Source::Count(at) => format!("count_in(table + {at}u)"),
            Source::Variable(at) => format!("variable_in(table + {at}u)"),
            Source::Time => "clock.now".into(),
            Source::WindowEnd => "window_end()".into(),
        }));
        text += &format!("let v{line} = {}({});\n", function(*operation).name, operands.join(", "));
        set_by[*result as usize] = line;
    }
    text + &format!("value = v{};\n", program.0.len() - 1)
}

/// The longest text that a model can give, for the portability checks: a budget's worth of programs, and every operation.
pub(crate) fn longest_sample(short_code: bool) -> String {
    let program = |operations: &[Operation]| {
        let instruction = |(&operation, index): (&Operation, u32)| {
            let first = if index == 0 { Source::Count(0) } else { Source::Register(index - 1) };
            let second = [Source::Number(1), Source::Variable(3), Source::Time, Source::WindowEnd][index as usize % 4];
            let sources = [first, second, Source::Count(4)][..function(operation).operands].to_vec();
            Instruction { operation, sources, result: index }
        };
        Program(operations.iter().zip(0..).map(instruction).collect())
    };
    let rest = [Add, Sub, Mul, Div, Min, Max, Less, AtMost, Equal, Select, Abs, Floor, Sqrt, Exp2, Octave];
    let rest = [&rest[..], &[WithinOctave, AtanhRatio, SineOfTurns, Same]].concat();
    let laws =
        [&[Add, Mul, Div][..], &[Mul, Sqrt, Add, Div], &[Mul, Sub, Less, Select, Exp2]].map(|law| (program(law), 1));
    generate(&[&laws[..], &[(program(&rest), 0)]].concat(), short_code).0
}
