//! naga's writers, set up as wgpu-hal sets them up for lanework's shaders.

use std::error::Error;

use lanework::internals::{Program, Target};
use naga::back::{glsl, hlsl, msl, spv, wgsl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ShaderStage};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// What a back end hands to its driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    SpirV,
    Metal,
    Hlsl,
    Glsl,
    /// A browser's.
    Wgsl,
}

const BOUNDS_CHECKS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

impl Language {
    pub const ALL: [Self; 5] = [Self::SpirV, Self::Metal, Self::Hlsl, Self::Glsl, Self::Wgsl];

    pub fn extension(self) -> &'static str {
        match self {
            Self::SpirV => "spv",
            Self::Metal => "metal",
            Self::Hlsl => "hlsl",
            Self::Glsl => "comp",
            Self::Wgsl => "wgsl",
        }
    }

    /// Whether some adapter of this back end gives the target. lanework uses no subgroups in a browser.
    pub fn serves(self, target: &Target) -> bool {
        let has_features = match self {
            Self::SpirV => true,
            Self::Metal => !target.f64,
            Self::Hlsl => target.coherent && !target.f64,
            Self::Glsl => target.coherent && has_no_feature(target),
            Self::Wgsl => !target.coherent && has_no_feature(target),
        };
        has_features && target.short_code == (self == Self::Hlsl)
    }

    /// `info` comes from [`validate`], for a target that this language serves.
    pub fn write(self, program: &Program, info: &ModuleInfo, target: &Target) -> Outcome<Vec<u8>> {
        let (module, bounds_loops) = (&program.module, !program.trusted);
        Ok(match self {
            Self::SpirV => bytemuck::cast_slice(&spirv(program, info, target, BOUNDS_CHECKS)?).to_vec(),
            Self::Metal => metal(module, info, target, bounds_loops)?.into(),
            Self::Hlsl => hlsl(module, info, target, bounds_loops)?.into(),
            Self::Glsl => glsl(module, info)?.into(),
            // A browser gets naga's rewriting of the module, and not the text that was assembled.
            Self::Wgsl => wgsl::write_string(module, info, wgsl::WriterFlags::empty())?.into(),
        })
    }
}

/// Whether GL, a browser and FXC can have the target.
pub fn has_no_feature(target: &Target) -> bool {
    !target.f64 && !target.int64 && !target.subgroups
}

/// Validates with what wgpu-naga-bridge grants for the target's features, and nothing else.
pub fn validate(module: &Module, target: &Target) -> Outcome<ModuleInfo> {
    let mut capabilities = Capabilities::empty();
    capabilities.set(Capabilities::FLOAT64, target.f64);
    capabilities.set(Capabilities::SHADER_INT64, target.int64 || target.f64);
    capabilities.set(Capabilities::SUBGROUP, target.subgroups);
    capabilities.set(Capabilities::MEMORY_DECORATION_COHERENT, target.coherent);
    Ok(Validator::new(ValidationFlags::all(), capabilities).validate(module)?)
}

/// What a driver gets if it keeps accesses inside their buffers itself, as AMD's does.
#[cfg(target_os = "linux")]
pub fn robust_spirv(program: &Program, info: &ModuleInfo, target: &Target) -> Outcome<Vec<u32>> {
    spirv(program, info, target, BoundsCheckPolicies { buffer: BoundsCheckPolicy::Unchecked, ..BOUNDS_CHECKS })
}

fn spirv(program: &Program, info: &ModuleInfo, target: &Target, checks: BoundsCheckPolicies) -> Outcome<Vec<u32>> {
    use spv::Capability::*;
    let subgroups = [
        GroupNonUniform,
        GroupNonUniformVote,
        GroupNonUniformArithmetic,
        GroupNonUniformBallot,
        GroupNonUniformShuffle,
        GroupNonUniformShuffleRelative,
        GroupNonUniformQuad,
    ];
    let capabilities = ([Shader, Matrix].into_iter())
        .chain(target.f64.then_some(Float64))
        .chain((target.int64 || target.f64).then_some(Int64))
        .chain(subgroups.into_iter().filter(|_| target.subgroups));
    let options = spv::Options {
        // Vulkan 1.1's.
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        capabilities: Some(capabilities.collect()),
        bounds_check_policies: checks,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: !program.trusted,
        ..Default::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage: ShaderStage::Compute, entry_point: "main".into() };
    Ok(spv::write_vec(&program.module, info, &options, Some(&pipeline))?)
}

fn metal(module: &Module, info: &ModuleInfo, target: &Target, bounds_loops: bool) -> Outcome<String> {
    // wgpu offers coherent buffers from 3.2 on, and i64 from 2.3 on.
    let lang_version = if target.coherent { (3, 2) } else { (2, 2 + u8::from(target.int64)) };
    let options = msl::Options {
        lang_version,
        bounds_check_policies: BOUNDS_CHECKS,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: bounds_loops,
        ..Default::default()
    };
    let (text, translation) = msl::write_string(module, info, &options, &Default::default())?;
    translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

fn hlsl(module: &Module, info: &ModuleInfo, target: &Target, bounds_loops: bool) -> Outcome<String> {
    let register = |register| hlsl::BindTarget { register, ..Default::default() };
    let mut buffers: Vec<_> =
        module.global_variables.iter().filter_map(|(_, global)| Some((global.binding?, global.space))).collect();
    buffers.sort_by_key(|&(binding, _)| binding);
    // Uniforms, buffers that are read and buffers that are written each count their own registers.
    let binding_map = buffers.iter().enumerate().map(|(at, &(binding, space))| {
        let earlier = buffers[..at].iter().filter(|(_, other)| *other == space).count();
        (binding, hlsl::BindTarget { restrict_indexing: space == AddressSpace::Uniform, ..register(earlier as u32) })
    });
    let options = hlsl::Options {
        // FXC stops at shader model 5.1, and wgpu offers i64 and subgroups from 6.0 on.
        shader_model: if has_no_feature(target) { hlsl::ShaderModel::V5_1 } else { hlsl::ShaderModel::V6_0 },
        binding_map: binding_map.collect(),
        fake_missing_bindings: false,
        special_constants_binding: Some(register(1)),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: bounds_loops,
        ..Default::default()
    };
    let pipeline =
        hlsl::PipelineOptions { entry_point: Some((ShaderStage::Compute, "main".into())), multisampled: false };
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None)?;
    reflection.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

/// OpenGL ES 3.1, the first version with compute shaders.
fn glsl(module: &Module, info: &ModuleInfo) -> Outcome<String> {
    crate::glsl_layout::check(module)?;
    let bindings = module.global_variables.iter().filter_map(|(_, global)| global.binding);
    let options = glsl::Options {
        version: glsl::Version::new_gles(310),
        binding_map: bindings.zip(0..).collect(),
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let pipeline =
        glsl::PipelineOptions { shader_stage: ShaderStage::Compute, entry_point: "main".into(), multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default())?.write()?;
    Ok(text)
}
