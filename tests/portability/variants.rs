//! Every distinct shader that a variant becomes on some device.

use lanework::internals::{FILES, Program, Target, Variant};

/// The things that change a variant's text, as bits.
#[derive(Clone, Copy)]
struct Situation(u8);

const F64: u8 = 1;
const INT64: u8 = 2;
const SUBGROUPS: u8 = 4;
const ROOMY: u8 = 8;
const UNALIGNED: u8 = 16;

/// A bit matters to a shader only if one of its files holds this text. Tunables may always matter.
const SIGNS: [(u8, &str); 5] =
    [(F64, "$f64"), (INT64, "$int64"), (SUBGROUPS, "$lanes"), (ROOMY, ""), (UNALIGNED, "_packed")];

impl Situation {
    /// Each comes after those that have only some of its bits.
    fn all() -> impl Iterator<Item = Self> {
        (0..1 << SIGNS.len()).map(Self)
    }

    fn assemble(self, variant: Variant) -> Result<(Program, Target), String> {
        let [f64, int64, subgroups, roomy, unaligned] = SIGNS.map(|(bit, _)| self.0 & bit != 0);
        let target = Target { f64, int64, subgroups, roomy, ..Target::default() };
        match Program::new(&if unaligned { variant.unaligned() } else { variant }, &target) {
            Ok(program) => Ok((program, target)),
            Err(error) => Err(format!("{}: {error}", describe(&target))),
        }
    }
}

fn bits_that_matter(program: &Program) -> u8 {
    let texts = FILES.iter().filter(|(path, _)| program.files.contains(path)).map(|&(_, text)| text);
    let signs = texts.flat_map(|text| SIGNS.iter().filter(move |(_, sign)| text.contains(sign)));
    signs.fold(0, |bits, (bit, _)| bits | bit)
}

/// The variant's shaders, each with the least target that gives it.
pub fn distinct_programs(variant: Variant) -> Result<Vec<(Program, Target)>, String> {
    let mut assembled: Vec<(Situation, u8)> = Vec::new();
    let mut distinct: Vec<(Program, Target)> = Vec::new();
    for situation in Situation::all() {
        if assembled.iter().any(|(earlier, matter)| (earlier.0 ^ situation.0) & matter == 0) {
            continue;
        }
        let (program, target) = situation.assemble(variant)?;
        assembled.push((situation, bits_that_matter(&program)));
        if distinct.iter().all(|(earlier, _)| earlier.text != program.text) {
            distinct.push((program, target));
        }
    }
    Ok(distinct)
}

/// The target's features, as a word for a message or a file's name.
pub fn describe(target: &Target) -> String {
    let features = [(target.f64, "f64"), (target.int64, "int64"), (target.subgroups, "subgroups")];
    let size = if target.roomy { "roomy" } else { "compact" };
    features.iter().filter(|(has, _)| *has).fold(size.to_owned(), |word, (_, name)| format!("{word}+{name}"))
}

#[test]
fn the_targets_that_are_skipped_give_no_other_shader() {
    use std::collections::BTreeSet;

    let all: Vec<_> = lanework::internals::kernels().flat_map(|kernel| kernel.variants()).collect();
    for &variant in all.iter().step_by(all.len().div_ceil(16)) {
        let every: BTreeSet<_> =
            Situation::all().map(|situation| situation.assemble(variant).unwrap().0.text).collect();
        let found = distinct_programs(variant).unwrap().into_iter().map(|(program, _)| program.text);
        assert!(every == found.collect(), "{variant} depends on its target in a way that SIGNS doesn't list");
    }
}
