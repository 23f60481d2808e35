//! A formula as a list of instructions, apart from its constants and species.

use std::collections::HashMap;

use super::lower::lower;
use super::{Formula, Kind, Leaf, MOST_PARTS, Operation};
use crate::Result;
use crate::error::check_limit;

const MOST_REGISTERS: u64 = 1024;

/// Where an instruction finds an operand. The three that come from a formula's table say at which of its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Register(u32),
    Number(u32),
    Count(u32),
    Variable(u32),
    Time,
    WindowEnd,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub(super) operation: Operation,
    pub(super) sources: Vec<Source>,
    /// The register that it sets.
    pub(super) result: u32,
}

/// The instructions of a formula. Formulas that differ only in their constants and species have the same program.
/// The result of the last instruction is the value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Program(pub(super) Vec<Instruction>);

impl Program {
    /// The loop turns that running it takes: one for each instruction, and more for one that sums a series.
    pub(crate) fn loop_turns(&self) -> usize {
        let has_series =
            |operation| matches!(operation, Operation::Exp2 | Operation::AtanhRatio | Operation::SineOfTurns);
        self.0.iter().map(|instruction| if has_series(instruction.operation) { 18 } else { 1 }).sum()
    }

    pub(super) fn registers(&self) -> u32 {
        self.0.iter().map(|instruction| instruction.result + 1).max().unwrap_or(0)
    }

    /// The words that `shaders/lattice/law/interpret.wgsl` reads. That file has the tables of their bits.
    pub(crate) fn words(&self) -> Vec<u32> {
        let word = |source: &Source| match *source {
            Source::Register(index) => index << 3,
            Source::Number(at) => at << 3 | 1,
            Source::Count(at) => at << 3 | 2,
            Source::Variable(at) => at << 3 | 3,
            Source::Time => 4,
            Source::WindowEnd => 5,
        };
        let instructions = self.0.iter().flat_map(|Instruction { operation, sources, result }| {
            let [a, b, c] = [0, 1, 2].map(|index| sources.get(index).map_or(0, word));
            [*operation as u32 | result << 8, a, b, c]
        });
        [self.0.len() as u32].into_iter().chain(instructions).collect()
    }
}

/// The program of a formula, and its table of constants, species and variables.
pub(crate) fn compile(formula: &Formula) -> Result<(Program, Vec<u32>)> {
    // Each value is worked out once, however often the formula spells it.
    let (mut values, mut known) = (Vec::new(), HashMap::new());
    let whole = Formula::verbatim(Operation::Same, vec![lower(formula)]);
    let whole = if whole.operands()[0].operands().is_empty() { &whole } else { &whole.operands()[0] };
    whole.fold(|part, operands: &[usize]| {
        let key = match *part.kind() {
            Kind::Leaf(Leaf::Number(number)) => (None, vec![0, number.to_bits()]),
            Kind::Leaf(Leaf::Count(species)) => (None, vec![1, species.into()]),
            Kind::Leaf(Leaf::Variable(variable)) => (None, vec![2, variable.into()]),
            Kind::Leaf(leaf) => (None, vec![3, u64::from(leaf == Leaf::Time)]),
            Kind::Apply(operation, _) => (Some(operation), operands.iter().map(|&value| value as u64).collect()),
        };
        *known.entry(key).or_insert_with(|| {
            values.push((part.clone(), operands.to_vec()));
            values.len() - 1
        })
    });

    let mut last_use = vec![0; values.len()];
    for (user, (_, operands)) in values.iter().enumerate() {
        for &operand in operands {
            last_use[operand] = user;
        }
    }
    let (mut instructions, mut table) = (Vec::new(), Vec::new());
    let (mut register_of, mut free, mut registers) = (vec![0; values.len()], Vec::new(), 0);
    for (value, (part, operands)) in values.iter().enumerate() {
        let Kind::Apply(operation, _) = *part.kind() else { continue };
        let mut sources = Vec::new();
        for &operand in operands {
            sources.push(match *values[operand].0.kind() {
                Kind::Leaf(leaf) => source_of(leaf, &mut table),
                Kind::Apply(..) => {
                    if last_use[operand] == value && !free.contains(&register_of[operand]) {
                        free.push(register_of[operand]);
                    }
                    Source::Register(register_of[operand])
                }
            });
        }
        register_of[value] = free.pop().unwrap_or(registers);
        registers = registers.max(register_of[value] + 1);
        check_limit("values that a formula holds at once", registers.into(), MOST_REGISTERS)?;
        instructions.push(Instruction { operation, sources, result: register_of[value] });
    }
    check_limit("operations that a formula compiles to", instructions.len() as u64, MOST_PARTS as u64)?;
    Ok((Program(instructions), table))
}

/// Every use of a leaf has its own words, so that constants which happen to be equal don't change a program.
fn source_of(leaf: Leaf, table: &mut Vec<u32>) -> Source {
    let at = table.len() as u32;
    match leaf {
        Leaf::Number(number) => {
            // Hosts differ in the bits of a NaN that they compute.
            let bits = if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() };
            table.extend([bits as u32, (bits >> 32) as u32]);
            Source::Number(at)
        }
        Leaf::Count(species) => {
            table.push(species);
            Source::Count(at)
        }
        Leaf::Variable(variable) => {
            table.push(variable);
            Source::Variable(at)
        }
        Leaf::Time => Source::Time,
        Leaf::WindowEnd => Source::WindowEnd,
        Leaf::Symbol(_) => unreachable!("a reader replaces its symbols"),
    }
}
