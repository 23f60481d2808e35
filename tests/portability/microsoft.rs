//! FXC and DXC, the two compilers of DX12. `scripts/portability` starts Wine and builds `compile_hlsl.c` for them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;

use crate::assert_none;
use crate::backends::{Language, has_no_feature};
use crate::survey::{REGISTRY, Shader, Survey, folder};
use crate::variants::describe;

/// Starting Wine and a compiler takes about a tenth of a second.
const FILES_PER_PROCESS: usize = 12;

#[derive(Clone, Copy)]
struct Compiler {
    name: &'static str,
    library: &'static str,
    takes: fn(&Shader) -> bool,
}

const FXC: Compiler =
    Compiler { name: "fxc", library: "d3dcompiler_47.dll", takes: |shader| has_no_feature(&shader.target) };
const DXC: Compiler = Compiler { name: "dxc", library: "dxcompiler.dll", takes: |_| true };

fn from_script(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set; run scripts/portability")).into()
}

fn hash_of(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Compiler {
    /// Each file's seconds of CPU time, or why it is refused.
    ///
    /// A text that this very compiler has accepted is not compiled again. Its report is kept under the text's hash.
    fn compile(self, files: &[&Path]) -> Vec<Result<f64, String>> {
        let library = fs::read(from_script("COMPILE_HLSL").with_file_name(self.library)).unwrap();
        let kept = folder(&format!("{}-{}", self.name, hash_of((library, include_str!("compile_hlsl.c")))));
        fs::create_dir_all(&kept).unwrap();
        let report_of = |file: &Path| kept.join(hash_of(fs::read(file).unwrap()));
        let new: Vec<_> = files.iter().copied().filter(|file| !report_of(file).exists()).collect();
        let mut refusals = BTreeMap::new();
        let batches = new.par_chunks(FILES_PER_PROCESS).with_max_len(1).map(|batch| {
            self.run(batch);
            let refusal = |&file: &&Path| match fs::read_to_string(file.with_extension(format!("hlsl.{}", self.name))) {
                Ok(report) if report.starts_with("accepted") => {
                    fs::write(report_of(file), report).unwrap();
                    None
                }
                report => {
                    Some((file.to_owned(), report.unwrap_or("the compiler stopped before it had an answer".into())))
                }
            };
            batch.iter().filter_map(refusal).collect::<Vec<_>>()
        });
        refusals.extend(batches.flatten().collect::<Vec<_>>());
        let judge = |&file: &&Path| {
            let report = refusals.get(file).cloned().unwrap_or_else(|| fs::read_to_string(report_of(file)).unwrap());
            seconds_in(&report).map_err(|reason| format!("{}: {reason}", file.display()))
        };
        files.iter().map(judge).collect()
    }

    fn run(self, files: &[&Path]) {
        let mut command = Command::new(from_script("WINELOADER"));
        let status = command.arg(from_script("COMPILE_HLSL")).arg(self.name).args(files).status().unwrap();
        if !status.success() {
            println!("{} ended with {status}", self.name);
        }
    }

    fn verdict(self, name: &'static str, text: &'static str) -> Result<f64, String> {
        let survey = Survey::planted(format!("{name}_{}", self.name).leak(), text);
        self.compile(&survey.files(Language::Hlsl, |_| true)).remove(0)
    }

    fn check_registry(self) {
        let all: Vec<_> = REGISTRY.translations(Language::Hlsl).filter(|(shader, _)| (self.takes)(shader)).collect();
        let all: Vec<_> = all.iter().filter_map(|(shader, file)| Some((*shader, file.as_deref().ok()?))).collect();
        let skipped = env::var("LANEWORK_SKIP_VARIANTS").ok();
        let all = Vec::from_iter(
            all.into_iter().filter(|(shader, _)| skipped.as_ref().is_none_or(|part| !shader.variant.contains(part))),
        );
        let files = if env::var_os("LANEWORK_EVERY_SHADER").is_some() {
            all.iter().map(|&(_, file)| file).collect()
        } else {
            sample(&all)
        };
        assert!(!files.is_empty(), "there is nothing for {} to compile", self.name);
        let verdicts = self.compile(&files);
        let mut times: Vec<_> =
            verdicts.iter().zip(&files).filter_map(|(verdict, file)| Some((*verdict.as_ref().ok()?, file))).collect();
        times.sort_by(|a, b| b.0.total_cmp(&a.0));
        let total: f64 = times.iter().map(|(seconds, _)| seconds).sum();
        let lines =
            times.iter().map(|(seconds, file)| format!("{seconds:6.2} s {}\n", file.file_name().unwrap().display()));
        let table =
            format!("{} accepts {} of {} shaders in {total:.0} s of CPU time\n", self.name, times.len(), all.len());
        fs::write(folder(&format!("{}-times.txt", self.name)), table + &lines.collect::<String>()).unwrap();
        assert_none(&verdicts.into_iter().filter_map(Result::err).collect::<Vec<_>>());
    }
}

/// A report starts with `accepted SECONDS` or `refused SECONDS`. The errors, or FXC's code, follow.
fn seconds_in(report: &str) -> Result<f64, String> {
    let (verdict, details) = report.split_once('\n').unwrap_or((report, ""));
    let Some(seconds) = verdict.strip_prefix("accepted ") else {
        let errors = report.lines().filter(|line| !line.contains("warning X"));
        return Err(errors.collect::<Vec<_>>().join("\n"));
    };
    match details.lines().find(|line| may_be_too_wide(line)) {
        Some(line) => Err(format!("FXC may have miscompiled a mask, in `{}`; see docs/kernels.md", line.trim())),
        None => Ok(seconds.parse().unwrap()),
    }
}

/// FXC compiles `(x & ((1 << n) - 1)) >> s` as if it were `(x >> s) & ((1 << n) - 1)`. Both become an extract whose
/// width is in a register and whose offset is not 0, so kernels use neither.
fn may_be_too_wide(instruction: &str) -> bool {
    // The operands are the result, the width, the offset and the source. A literal is `l(...)`.
    let Some(operands) = instruction.trim().strip_prefix("ubfe ") else { return false };
    let Some((width, rest)) = operands.split_once(", ").and_then(|(_, rest)| rest.split_once(", ")) else {
        return false;
    };
    let offset = rest.strip_prefix("l(").and_then(|literal| literal.split(')').next());
    !width.starts_with("l(") && !offset.is_some_and(|lanes| lanes.split(", ").all(|lane| lane == "0"))
}

/// What a shader shows of its kernel: each type and choice in its place, and each feature of its target.
fn traits(shader: &Shader) -> BTreeSet<String> {
    let parts = shader.variant.split(['<', ',', '>']).enumerate().map(|(place, part)| format!("{place}{part}"));
    parts.chain(describe(&shader.target).split('+').map(String::from)).collect()
}

/// Few shaders of each kernel, which between them have all its traits. Among equals, a desktop GPU's comes first.
fn sample<'a>(all: &[(&Shader, &'a Path)]) -> Vec<&'a Path> {
    let mut chosen = Vec::new();
    for of_kernel in all.chunk_by(|a, b| a.0.kernel == b.0.kernel) {
        let mut candidates: Vec<_> = of_kernel.iter().map(|&(shader, file)| (traits(shader), shader, file)).collect();
        let worth = |(new, shader, _): &&(BTreeSet<_>, &Shader, _)| {
            let target = &shader.target;
            (new.len(), !shader.variant.contains("unaligned"), target.roomy, target.subgroups, target.int64)
        };
        while let Some((shown, _, file)) = candidates.iter().max_by_key(worth).cloned() {
            chosen.push(file);
            candidates.iter_mut().for_each(|(new, ..)| new.retain(|name| !shown.contains(name)));
            candidates.retain(|(new, ..)| !new.is_empty());
        }
    }
    chosen
}

#[test]
fn fxc_accepts_every_kernel_in_every_type() {
    FXC.check_registry();
}

#[test]
fn dxc_accepts_every_kernel_in_every_type() {
    DXC.check_registry();
}

#[test]
fn only_fxc_refuses_a_planted_write_to_a_chosen_vector_lane() {
    let text =
        "#write x: vec4u\nfn run(group: u32, lane: u32) { var v = x_at(0u); v[lane % 4u] = 1u; x_set(lane, v); }";
    let refusal = FXC.verdict("chosen_lane", text).unwrap_err();
    assert!(refusal.contains("error X3500"), "{refusal}");
    DXC.verdict("chosen_lane", text).unwrap();
}

#[test]
fn fxc_refuses_a_planted_barrier_that_follows_an_early_return() {
    let text = "#param limit: u32
        #write x: u32
        var<workgroup> word: u32;
        fn count() -> u32 { if params.limit == 0u { return 4u; } return params.limit; }
        fn run(group: u32, lane: u32) {
            if lane == 0u { word = x_at(0u); }
            if group < count() { workgroupBarrier(); x_set(lane, word); }
        }";
    let refusal = FXC.verdict("early_return", text).unwrap_err();
    assert!(refusal.contains("thread sync operation"), "{refusal}");
}

#[test]
fn a_planted_shift_of_a_masked_word_is_found_in_the_code_of_fxc() {
    let text =
        "#write x: u32\nfn run(group: u32, lane: u32) { x_set(lane, (x_at(lane) & ((1u << lane) - 1u)) >> 16u); }";
    let refusal = FXC.verdict("masked_shift", text).unwrap_err();
    assert!(refusal.contains("may have miscompiled a mask"), "{refusal}");
}

#[test]
fn dxc_refuses_a_planted_tile_over_32_kib() {
    let text = "#write x: vec4u
        var<workgroup> tile: array<vec4u, 2049>;
        fn run(group: u32, lane: u32) { tile[x_at(lane).x] = x_at(0u); workgroupBarrier(); x_set(lane, tile[lane]); }";
    let refusal = DXC.verdict("huge_tile", text).unwrap_err();
    assert!(refusal.contains("Thread Group Shared Memory"), "{refusal}");
}
