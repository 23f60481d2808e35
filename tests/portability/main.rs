//! Checks of every kernel in the registry, for every back end, that need no adapter.
//! They need outside tools, so `scripts/portability` runs them and a plain `cargo test` doesn't.

#[cfg(target_os = "linux")]
mod amd;
mod backends;
mod glsl_layout;
#[cfg(target_os = "linux")]
mod hazard;
mod microsoft;
mod survey;
mod tools;
mod variants;
#[cfg(target_os = "linux")]
mod vulkan;

use std::collections::BTreeSet;

use backends::Language;
use lanework::internals::FILES;
use survey::{REGISTRY, SPANNING, Survey};
use tools::{SPIRV_VAL, TINT};

/// One fault in a fragment shows in many variants, so only the first few are printed.
#[track_caller]
fn assert_none(faults: &[String]) {
    let lines: Vec<_> = faults.iter().flat_map(|fault| fault.lines()).take(60).collect();
    assert!(faults.is_empty(), "{} faults, beginning with:\n{}", faults.len(), lines.join("\n"));
}

#[test]
fn every_variant_is_valid_for_every_target() {
    println!("{} distinct shaders", REGISTRY.shaders.len());
    assert_none(&REGISTRY.invalid);
}

/// The twins differ only in how they reach their arrays, so one variant of each kernel stands for the rest.
#[test]
fn every_kernel_has_a_valid_twin_for_views_that_span_segments() {
    assert_none(&SPANNING.invalid);
    assert_none(&SPIRV_VAL.complaints(&SPANNING.files(Language::SpirV, |_| true)));
}

#[test]
fn every_shader_file_is_used_by_a_registered_kernel() {
    let used: BTreeSet<_> =
        REGISTRY.shaders.iter().chain(&SPANNING.shaders).flat_map(|shader| &shader.sources).collect();
    let unused = FILES.iter().filter(|(path, _)| !used.contains(path));
    assert_none(&unused.map(|(path, _)| format!("no variant uses shaders/{path}.wgsl")).collect::<Vec<_>>());
}

#[test]
fn every_shader_translates_for_each_back_end_that_has_its_features() {
    for language in Language::ALL {
        assert!(REGISTRY.translations(language).next().is_some(), "nothing became {language:?}");
        let errors = REGISTRY.translations(language).filter_map(|(_, file)| file.as_ref().err());
        assert_none(&errors.map(|error| format!("{language:?}: {error}")).collect::<Vec<_>>());
    }
}

fn exceeded_limits(survey: &Survey) -> Vec<String> {
    let mut faults = Vec::new();
    for shader in &survey.shaders {
        // The compact limits are WebGPU's defaults.
        let (invocations, bytes) = if shader.target.roomy { (1024, 32 << 10) } else { (256, 16 << 10) };
        let needs = &shader.interface;
        // Any WGSL of a user's may have a loop, whose check takes a binding.
        let calls_users = FILES.iter().any(|(path, text)| shader.sources.contains(path) && text.contains("#user "));
        let reserved = u32::from(calls_users && !shader.sources.contains(&"gpu/check_loops"));
        for (what, needed, limit) in [
            ("invocations", needs.workgroup_size, invocations),
            ("bytes of workgroup memory", needs.workgroup_memory_bytes, bytes),
            ("storage bindings", needs.bindings.len() as u32 + reserved, 8),
        ] {
            faults.extend((needed > limit).then(|| format!("{} needs {needed} {what}, over {limit}", shader.name)));
        }
    }
    faults
}

#[test]
fn every_shader_fits_the_limits_of_its_target() {
    assert_none(&exceeded_limits(&REGISTRY));
}

#[test]
fn a_planted_tile_one_pack_over_16_kib_exceeds_the_limits() {
    let text = "var<workgroup> tile: array<vec4u, 1025>;\nfn run(group: u32, lane: u32) { tile[lane] = vec4u(); }";
    assert_eq!(
        exceeded_limits(&Survey::planted("large_tile", text)),
        ["large_tile for compact needs 16400 bytes of workgroup memory, over 16384"]
    );
}

#[test]
fn a_planted_align_attribute_does_not_translate_to_glsl() {
    let text = "struct Pair { a: u32, @align(8) b: u32 }\n#write x: Pair\nfn run(group: u32, lane: u32) {}";
    let survey = Survey::planted("aligned_member", text);
    let (_, translation) = survey.translations(Language::Glsl).next().unwrap();
    assert_eq!(translation.as_ref().unwrap_err(), "aligned_member for compact: `b` is at byte 8 in WGSL but 4 in GLSL");
}

#[test]
fn spirv_val_accepts_every_shader() {
    assert_none(&SPIRV_VAL.complaints(&REGISTRY.files(Language::SpirV, |_| true)));
}

#[test]
fn each_tool_names_a_damaged_file_that_follows_a_sound_one() {
    let survey = Survey::planted("damaged", "#write x: u32\nfn run(group: u32, lane: u32) { x_set(lane, group); }");
    for (tool, language) in [(SPIRV_VAL, Language::SpirV), (TINT, Language::Wgsl)] {
        let sound = survey.files(language, |_| true)[0];
        let damaged = sound.with_file_name("broken").with_extension(language.extension());
        std::fs::write(&damaged, [&std::fs::read(sound).unwrap()[..], b"oops"].concat()).unwrap();
        assert_none(&tool.complaints(&[sound, sound]));
        let complaints = tool.complaints(&[sound, &damaged, sound]).concat();
        assert!(complaints.contains("broken."), "{language:?}: {complaints}");
    }
}

#[test]
fn tint_accepts_every_shader_that_a_browser_gets() {
    assert_none(&TINT.complaints(&REGISTRY.files(Language::Wgsl, |_| true)));
}

#[test]
fn tint_refuses_a_planted_barrier_in_divergent_control_flow() {
    let complaints = |name, text| TINT.complaints(&Survey::planted(name, text).files(Language::Wgsl, |_| true));
    let uniform = complaints("uniform", "fn run(group: u32, lane: u32) { if group < 4u { workgroupBarrier(); } }");
    assert_none(&uniform);
    let divergent = complaints("divergent", "fn run(group: u32, lane: u32) { if lane < 4u { workgroupBarrier(); } }");
    assert!(divergent.concat().contains("must only be called from uniform control flow"), "{divergent:?}");
}
