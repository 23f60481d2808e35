//! A validated shader, what it expects of a launch, and its pipeline.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use naga::{AddressSpace, StorageAccess, TypeInner};

use super::assemble::{Assembly, Declared, Line, Origin, assemble};
use super::validate::{Validated, validate};
use super::{Target, Variant};
use crate::error::check_limit;
use crate::gpu::binding::storage_layout;
use crate::gpu::parameters::SLOT_BYTES;
use crate::gpu::{lock, traced};
use crate::scalar::Source;
use crate::{Error, Gpu, Result};

/// One variant, assembled for one target and validated.
pub struct Program {
    /// The variant's name.
    pub name: String,
    /// The assembled WGSL.
    #[cfg_attr(not(feature = "internals"), expect(dead_code))]
    pub text: String,
    /// The shader files that went into it.
    #[cfg_attr(not(feature = "internals"), expect(dead_code))]
    pub files: BTreeSet<&'static str>,
    /// naga's form of it.
    pub module: naga::Module,
    /// What naga found that it needs.
    pub interface: Interface,
    /// Whether loops are compiled without wgpu's bounding.
    pub trusted: bool,
    is_within_bounds: bool,
    pipeline: OnceLock<Pipeline>,
    /// Held by the thread that compiles it, which any other waits for.
    compiling: Mutex<()>,
}

/// What a shader needs from its launch and its device.
pub struct Interface {
    /// Invocations in a workgroup.
    pub workgroup_size: u32,
    /// Bytes of workgroup memory, counted as WebGPU does.
    pub workgroup_memory_bytes: u32,
    /// The storage bindings, in order.
    pub bindings: Vec<Binding>,
    pub(crate) parameters: Vec<Parameter>,
}

/// A storage binding.
pub struct Binding {
    pub(crate) name: String,
    pub(crate) element: String,
    pub(crate) element_bytes: u64,
    /// The stride of the WGSL array, whose entries may be packs.
    pub(crate) stride: u64,
    pub(crate) written: bool,
    pub(crate) packed: bool,
    /// Where the view's base and length go among the parameters.
    view_offset: usize,
    /// The bindings that it takes, and where the entries in each go among the parameters if there are several.
    pub(crate) segments: usize,
    pub(crate) step_offset: Option<usize>,
}

impl Binding {
    /// Writes a view's base and length among a launch's parameters.
    pub(crate) fn describe_view(&self, base_and_len: [u32; 2], slot: &mut [u8; SLOT_BYTES]) {
        slot[self.view_offset..][..8].copy_from_slice(bytemuck::cast_slice(&base_and_len));
    }
}

pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) element: String,
    pub(crate) offset: usize,
}

pub(crate) struct Pipeline {
    pub(crate) raw: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
}

impl Program {
    /// Assembles and validates `variant`. An error names the file and line that it came from.
    pub fn new(variant: &Variant, target: &Target) -> Result<Self> {
        let stand_in = variant.kernel.stand_in.map(|text| text(target.short_code));
        Self::with_generated(variant, &stand_in.unwrap_or_default(), target)
    }

    /// The same with this text for the kernel's `#generated`. It is lanework's own, so its loops must be bounded.
    pub(super) fn with_generated(variant: &Variant, generated: &str, target: &Target) -> Result<Self> {
        let numbered = generated.lines().zip(1..).map(|(line, number)| (line.to_owned(), Origin::Generated(number)));
        Self::with_lines(variant, &Vec::from_iter(numbered), target)
    }

    /// The same with a user's own kernel there, which keeps every check.
    pub(super) fn custom(variant: &Variant, lines: &[Line], target: &Target) -> Result<Self> {
        Ok(Self { name: "your kernel".into(), trusted: false, ..Self::with_lines(variant, lines, target)? })
    }

    fn with_lines(variant: &Variant, generated: &[Line], target: &Target) -> Result<Self> {
        let mut assembly = assemble(variant, generated, target)?;
        let mut validated = validate(&assembly.lines, variant, target)?;
        let has_foreign_text = assembly.lines.iter().any(|(_, origin)| origin.is_users());
        if target.short_code && has_foreign_text && super::masks::hide_from_fxc(&mut assembly.lines, &validated) {
            validated = validate(&assembly.lines, variant, target)?;
        }
        let Validated { text, mut module, info } = validated;
        super::logical::replace_bitwise_and(&mut module, &info);
        let interface = reflect(variant, &module, &info, &assembly)?;
        let (name, trusted) = (variant.to_string(), variant.has_only_our_loops());
        let is_within_bounds = variant.kernel.is_within_bounds && !has_foreign_text;
        let (pipeline, compiling) = Default::default();
        Ok(Self {
            name,
            text,
            files: assembly.files,
            module,
            interface,
            trusted,
            is_within_bounds,
            pipeline,
            compiling,
        })
    }

    /// The pipeline, which is compiled on first use.
    pub(crate) fn pipeline(&self, gpu: &Gpu) -> Result<&Pipeline> {
        let _turn = self.pipeline.get().is_none().then(|| lock(&self.compiling));
        if let Some(pipeline) = self.pipeline.get() {
            return Ok(pipeline);
        }
        let pipeline = traced(format_args!("compiling {}", self.name), || self.compile(gpu))?;
        Ok(self.pipeline.get_or_init(|| pipeline))
    }

    fn compile(&self, gpu: &Gpu) -> Result<Pipeline> {
        let (needs, has) = (&self.interface, gpu.capabilities());
        for (what, needed, limit) in [
            ("storage bindings", needs.bindings.len() as u32, has.storage_bindings),
            ("invocations in a workgroup", needs.workgroup_size, has.workgroup_invocations),
            ("bytes of workgroup memory", needs.workgroup_memory_bytes, has.workgroup_memory_bytes),
        ] {
            check_limit(format_args!("{what} of {}", self.name), needed.into(), limit.into())?;
        }
        let label = Some(self.name.as_str());
        gpu.device().guarded_for(label, |device| {
            let descriptor = wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Naga(Cow::Owned(self.module.clone())),
            };
            // Loop bounding slows a sparse product by up to four times. Bounds checks cost most kernels little.
            let checks = wgpu::ShaderRuntimeChecks {
                force_loop_bounding: !self.trusted,
                bounds_checks: !(self.is_within_bounds && has.guards_buffers),
                ..wgpu::ShaderRuntimeChecks::checked()
            };
            // SAFETY: every loop in lanework's own shaders ends by a counter that no buffer's contents can
            // defeat. A module that holds anyone else's loop keeps all the checks. Bounds checks go only where the kernel
            // keeps within its own arrays, and the device keeps it within the buffers.
            let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
            let further = needs.bindings.iter().flat_map(|binding| std::iter::repeat_n(binding, binding.segments - 1));
            let layout = storage_layout(device, needs.bindings.iter().chain(further).map(|binding| binding.written));
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&gpu.0.parameter_layout), Some(&layout)],
                immediate_size: 0,
            });
            let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    // Kernels write it before they read it, and a user's functions cannot reach it.
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            Pipeline { raw, layout }
        })
    }
}

fn reflect(
    variant: &Variant,
    module: &naga::Module,
    info: &naga::valid::ModuleInfo,
    assembly: &Assembly,
) -> Result<Interface> {
    let fail = |message: String| Error::shader(format!("{variant}: {message}"));
    let global = |name: &str| {
        let found = module.global_variables.iter().find(|(_, global)| global.name.as_deref() == Some(name));
        found.map(|(_, global)| (global.space, &module.types[global.ty].inner))
    };
    let Some((_, TypeInner::Struct { members, span })) = global("params") else {
        return Err(fail("`params` is not a struct".into()));
    };
    check_limit(format_args!("bytes of parameters of {variant}"), (*span).into(), SLOT_BYTES as u64)?;
    let member = |name: &str| {
        let found = members.iter().find(|member| member.name.as_deref() == Some(name));
        found.ok_or_else(|| fail(format!("`params` has no `{name}`")))
    };
    let element = |declared: &Declared, wgsl_bytes: u32| match declared.slot {
        Some(slot) if slot.source != Source::Fragment && slot.bytes != wgsl_bytes as usize => {
            Err(fail(format!("{} has {} bytes in Rust but {wgsl_bytes} in WGSL", slot.name, slot.bytes)))
        }
        Some(slot) => Ok(slot.name.to_owned()),
        None => Ok(declared.wgsl_type.clone()),
    };

    let mut parameters = Vec::new();
    for declared in &assembly.parameters {
        let member = member(&declared.name)?;
        let element = element(declared, module.types[member.ty].inner.size(module.to_ctx()))?;
        parameters.push(Parameter { name: declared.name.clone(), element, offset: member.offset as usize });
    }
    let mut bindings = Vec::new();
    for declared in &assembly.arrays {
        let name = declared.name.clone();
        let Some((AddressSpace::Storage { access }, &TypeInner::Array { stride, .. })) =
            global(&format!("{name}_data")).or_else(|| global(&format!("{name}_data0u")))
        else {
            return Err(fail(format!("`{name}` is not a storage array")));
        };
        bindings.push(Binding {
            element: element(declared, stride)?,
            element_bytes: declared.slot.map_or(stride.into(), |slot| slot.bytes as u64),
            stride: stride.into(),
            written: access.contains(StorageAccess::STORE),
            packed: declared.packed,
            view_offset: member(&format!("{name}_base"))?.offset as usize,
            segments: declared.segments,
            step_offset: (declared.segments > 1)
                .then(|| member(&format!("{name}_step")))
                .transpose()?
                .map(|step| step.offset as usize),
            name,
        });
    }

    let entry = module
        .entry_points
        .iter()
        .position(|entry| entry.name == "main")
        .ok_or_else(|| fail("there is no entry point".into()))?;
    let workgroup_memory_bytes = (module.global_variables.iter())
        .filter(|(handle, global)| {
            global.space == AddressSpace::WorkGroup && !info.get_entry_point(entry)[*handle].is_empty()
        })
        .map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16))
        .sum();
    Ok(Interface {
        workgroup_size: module.entry_points[entry].workgroup_size[0],
        workgroup_memory_bytes,
        bindings,
        parameters,
    })
}
