//! A detector error model of Stim, as two matrices with a column for each error: of detectors, and of logical observables.
//!
//! Probabilities and coordinates are left out. The size is worked out while the blocks are still folded, so a
//! model that is too large is refused before any is unrolled.

use super::{BitFile, declared_matrix};
use crate::Result;
use crate::bits::{HostBitMatrix, Semiring};
use crate::io::reserve;
use crate::io::table::Table;
use crate::io::text::{is_number, parse_whole, quote};

/// The most instructions and targets of a model, with its blocks unrolled.
const MOST_STEPS: u64 = 1 << 26;

const DEEPEST_BLOCK: usize = 100;

#[derive(Default)]
struct Targets {
    /// They count from the current offset.
    detectors: Vec<u64>,
    observables: Vec<u64>,
}

enum Instruction {
    /// What it flips.
    Error(Targets),
    /// What exists, even if no error flips it.
    Declare(Targets),
    Shift(u64),
    Repeat(u64, Block),
}

/// Its sums stop at the largest `u64`.
#[derive(Default)]
struct Block {
    instructions: Vec<Instruction>,
    detectors: u64,
    observables: u64,
    errors: u64,
    shift: u64,
    steps: u64,
}

impl Block {
    fn push(&mut self, instruction: Instruction) -> Result<()> {
        let after_last = |targets: &[u64]| targets.iter().max().map_or(0, |last| last + 1);
        let (detectors, errors, shift, steps) = match &instruction {
            Instruction::Error(targets) => {
                (after_last(&targets.detectors), 1, 0, (targets.detectors.len() + targets.observables.len()) as u64)
            }
            Instruction::Declare(targets) => (after_last(&targets.detectors), 0, 0, 0),
            Instruction::Shift(shift) => (0, 0, *shift, 0),
            Instruction::Repeat(0, _) => return Ok(()),
            Instruction::Repeat(count, body) => {
                let last_start = if body.detectors > 0 { body.shift.saturating_mul(count - 1) } else { 0 };
                let [errors, shift, steps] =
                    [body.errors, body.shift, body.steps.max(1)].map(|it| it.saturating_mul(*count));
                (last_start.saturating_add(body.detectors), errors, shift, steps)
            }
        };
        if detectors > 0 {
            self.detectors = self.detectors.max(self.shift.saturating_add(detectors));
        }
        self.observables = self.observables.max(match &instruction {
            Instruction::Error(targets) | Instruction::Declare(targets) => after_last(&targets.observables),
            Instruction::Shift(_) => 0,
            Instruction::Repeat(_, body) => body.observables,
        });
        self.errors = self.errors.saturating_add(errors);
        self.shift = self.shift.saturating_add(shift);
        self.steps = self.steps.saturating_add(steps).saturating_add(1);
        reserve(&mut self.instructions, 1)?;
        self.instructions.push(instruction);
        Ok(())
    }

    /// Fills the columns from `column` on. A target that an error names twice, as on both sides of `^`, is not flipped.
    fn unroll(
        &self,
        detectors: &mut HostBitMatrix,
        observables: &mut HostBitMatrix,
        offset: &mut u64,
        column: &mut usize,
    ) -> Result<()> {
        for instruction in &self.instructions {
            match instruction {
                Instruction::Error(targets) => {
                    let flip = |matrix: &mut _, row: u64| Semiring::Gf2.add_one(matrix, row as usize, *column);
                    targets.detectors.iter().try_for_each(|index| flip(detectors, *offset + index))?;
                    targets.observables.iter().try_for_each(|&index| flip(observables, index))?;
                    *column += 1;
                }
                Instruction::Declare(_) => {}
                Instruction::Shift(shift) => *offset = offset.saturating_add(*shift),
                Instruction::Repeat(count, body) => {
                    (0..*count).try_for_each(|_| body.unroll(detectors, observables, offset, column))?
                }
            }
        }
        Ok(())
    }
}

/// What follows `open`, up to `close`, and the rest. Both are optional.
fn enclosed(text: &str, open: char, close: char) -> Result<(&str, &str), String> {
    match text.strip_prefix(open) {
        Some(inner) => inner.split_once(close).ok_or_else(|| format!("a `{open}` is not closed")),
        None => Ok(("", text)),
    }
}

fn parse_targets(words: &[&str]) -> Result<Targets, String> {
    let mut targets = Targets::default();
    for word in words {
        match word.split_at_checked(1) {
            Some(("D" | "d", index)) => targets.detectors.push(parse_whole(index, "detector")?),
            Some(("L" | "l", index)) => targets.observables.push(parse_whole(index, "observable")?),
            Some(("^", "")) => {}
            _ => return Err(format!("{} is not a target, such as `D0`, `L0` or `^`", quote(word))),
        }
    }
    Ok(targets)
}

/// Parses `name[tag](arguments) targets`. A block's body is still empty.
fn parse(line: &str) -> Result<Instruction, String> {
    let line = line.trim();
    let (name, rest) = line.split_at(line.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(line.len()));
    let (arguments, rest) = enclosed(enclosed(rest, '[', ']')?.1, '(', ')')?;
    let rest = rest.split('#').next().unwrap_or(rest).trim_end();
    let targets = Vec::from_iter(rest.trim_end_matches('{').split_whitespace());
    Ok(match (name.to_lowercase().as_str(), &targets[..], rest.ends_with('{')) {
        ("error", _, false) if is_number(arguments.trim()) => Instruction::Error(parse_targets(&targets)?),
        ("detector" | "logical_observable", [_, ..], false) => Instruction::Declare(parse_targets(&targets)?),
        ("shift_detectors", [shift], false) => Instruction::Shift(parse_whole(shift, "shift")?),
        ("repeat", [count], true) => Instruction::Repeat(parse_whole(count, "count of repeats")?, Block::default()),
        _ => {
            let forms =
                "`error(0.1) D0 D1`, `detector D0`, `logical_observable L0`, `shift_detectors 1` or `repeat 9 {`";
            return Err(format!("{} is not an instruction, such as {forms}", quote(line)));
        }
    })
}

pub(super) fn starts(line: &str) -> bool {
    parse(line).is_ok()
}

/// A `repeat` whose `}` has not come yet.
struct OpenRepeat {
    /// The block that holds it.
    around: Block,
    count: u64,
    line: u64,
}

pub(super) fn read(mut table: Table) -> Result<BitFile> {
    let (mut block, mut outer) = (Block::default(), Vec::<OpenRepeat>::new());
    while let Some(line) = table.take_line()? {
        let fault = |message: String| table.fault(line.number, message);
        match line.text.split('#').next().unwrap_or_default().trim() {
            "" => {}
            "}" => {
                let OpenRepeat { around, count, .. } =
                    outer.pop().ok_or_else(|| fault("this `}` closes no block".into()))?;
                let body = std::mem::replace(&mut block, around);
                block.push(Instruction::Repeat(count, body))?;
            }
            _ => match parse(&line.text).map_err(fault)? {
                Instruction::Repeat(..) if outer.len() == DEEPEST_BLOCK => {
                    return Err(fault(format!("blocks are nested past the limit of {DEEPEST_BLOCK}")));
                }
                Instruction::Repeat(count, body) => {
                    outer.push(OpenRepeat { around: std::mem::replace(&mut block, body), count, line: line.number })
                }
                instruction => block.push(instruction)?,
            },
        }
        if block.steps > MOST_STEPS {
            return Err(fault(format!(
                "unrolled, the model is past the limit of {MOST_STEPS} instructions and targets"
            )));
        }
    }
    if let Some(&OpenRepeat { line, .. }) = outer.last() {
        return Err(table.fault(line, "the file is cut short: this block is not closed"));
    } else if block.instructions.is_empty() {
        return Err(table.origin().fault(None, "no line holds an instruction of a detector error model"));
    }
    let mut matrix = declared_matrix(table.origin(), block.detectors, block.errors)?;
    let mut observables = declared_matrix(table.origin(), block.observables, block.errors)?;
    block.unroll(&mut matrix, &mut observables, &mut 0, &mut 0)?;
    Ok(BitFile { observables: Some(observables), ..matrix.into() })
}
