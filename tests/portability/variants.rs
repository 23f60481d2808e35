//! Every distinct shader that a variant becomes on some device.

use std::collections::BTreeSet;

use lanework::internals::{FILES, Program, Target, Variant};

use crate::backends::Language;

/// The things that change a variant's text, as bits.
#[derive(Clone, Copy)]
struct Situation(u8);

const F64: u8 = 1;
const INT64: u8 = 2;
const SUBGROUPS: u8 = 4;
const ROOMY: u8 = 8;
const UNALIGNED: u8 = 16;
const COHERENT: u8 = 32;
const SHORT_CODE: u8 = 64;

/// A bit matters to a shader only if one of its files holds such a text, or through a tunable.
const SIGNS: [(u8, &str); 8] = [
    (F64, "$f64"),
    (INT64, "$int64"),
    (SUBGROUPS, "$lanes"),
    (UNALIGNED, "_packed"),
    (COHERENT, "storageBarrier("),
    (SHORT_CODE, "Name=SoftwareF64"),
    (SHORT_CODE, "Name=$Software"),
    (SHORT_CODE, "fn threefry("),
];

impl Situation {
    /// Those of some back end. Each comes after those that have only some of its bits.
    fn all() -> impl Iterator<Item = Self> {
        (0..2 * SHORT_CODE).map(Self).filter(|situation| situation.languages().next().is_some())
    }

    fn target(self) -> Target {
        let [f64, int64, subgroups, roomy, coherent, short_code] =
            [F64, INT64, SUBGROUPS, ROOMY, COHERENT, SHORT_CODE].map(|bit| self.0 & bit != 0);
        // The check of a user's loops only adds to a shader, so every back end is given it.
        Target { f64, int64, subgroups, roomy, coherent, short_code, may_cut_loops: true, ..Target::default() }
    }

    fn languages(self) -> impl Iterator<Item = Language> {
        Language::ALL.into_iter().filter(move |language| language.serves(&self.target()))
    }

    fn assemble(self, variant: Variant) -> Result<Program, String> {
        let variant = if self.0 & UNALIGNED != 0 { variant.unaligned() } else { variant };
        Program::new(&variant, &self.target()).map_err(|error| format!("{}: {error}", describe(&self.target())))
    }
}

fn bits_that_matter(program: &Program) -> u8 {
    let texts = FILES.iter().filter(|(path, _)| program.files.contains(path)).map(|&(_, text)| text);
    let signs = texts.flat_map(|text| SIGNS.iter().filter(move |(_, sign)| text.contains(sign)));
    signs.fold(0, |bits, (bit, _)| bits | bit)
}

/// One text of a variant.
pub struct Distinct {
    pub program: Program,
    /// The least target that gives it.
    pub target: Target,
    /// Those whose back ends get it.
    pub languages: BTreeSet<Language>,
}

pub fn distinct_programs(variant: Variant) -> Result<Vec<Distinct>, String> {
    // With the bits that matter to each, and the index of its text.
    let mut assembled: Vec<(Situation, u8, usize)> = Vec::new();
    let mut distinct: Vec<Distinct> = Vec::new();
    for situation in Situation::all() {
        let target = situation.target();
        let is_alike = |&&(earlier, matter, _): &&(Situation, u8, usize)| {
            (earlier.0 ^ situation.0) & matter == 0 && variant.tuned(&earlier.target()).eq(variant.tuned(&target))
        };
        let index = match assembled.iter().find(is_alike) {
            Some(&(.., index)) => index,
            None => {
                let program = situation.assemble(variant)?;
                let known = distinct.iter().position(|earlier| earlier.program.text == program.text);
                let index = known.unwrap_or(distinct.len());
                assembled.push((situation, bits_that_matter(&program), index));
                distinct.extend(known.is_none().then(|| Distinct { program, target, languages: BTreeSet::new() }));
                index
            }
        };
        distinct[index].languages.extend(situation.languages());
    }
    Ok(distinct)
}

/// The target's features, as a word for a message or a file's name.
pub fn describe(target: &Target) -> String {
    let features = [
        (target.f64, "f64"),
        (target.int64, "int64"),
        (target.subgroups, "subgroups"),
        (target.coherent, "coherent"),
        (target.short_code, "short_code"),
    ];
    let size = if target.roomy { "roomy" } else { "compact" };
    features.iter().filter(|(has, _)| *has).fold(size.to_owned(), |word, (_, name)| format!("{word}+{name}"))
}

#[test]
fn the_targets_that_are_skipped_give_no_other_shader() {
    let all: Vec<_> = lanework::internals::kernels().flat_map(|kernel| kernel.variants()).collect();
    for &variant in all.iter().step_by(all.len().div_ceil(12)) {
        let every: BTreeSet<_> = Situation::all().map(|situation| situation.assemble(variant).unwrap().text).collect();
        let found = distinct_programs(variant).unwrap().into_iter().map(|distinct| distinct.program.text);
        assert!(every == found.collect(), "{variant} depends on its target in a way that SIGNS doesn't list");
    }
}
