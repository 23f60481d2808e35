//! Whether GLSL finds a buffer's contents where WGSL put them.
//!
//! naga writes a struct's members without their offsets, so GL lays them out by its own rules: std140 in a
//! uniform and std430 in a storage buffer. Where `@align` or `@size` moved a member, GL silently reads other bytes.

use naga::{AddressSpace, ArraySize, Handle, Module, Type, TypeInner};

pub fn check(module: &Module) -> Result<(), String> {
    module.global_variables.iter().try_for_each(|(_, global)| match global.space {
        AddressSpace::Uniform => layout(module, global.ty, 16).map(drop),
        AddressSpace::Storage { .. } => layout(module, global.ty, 1).map(drop),
        _ => Ok(()),
    })
}

/// A type's size and alignment in GLSL, where arrays and structs are aligned to at least `least` bytes.
fn layout(module: &Module, ty: Handle<Type>, least: u32) -> Result<(u32, u32), String> {
    let vector = |lanes: u32, width: u8| (lanes * u32::from(width), lanes.next_power_of_two() * u32::from(width));
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Ok(vector(1, scalar.width)),
        TypeInner::Vector { size, scalar } => Ok(vector(size as u32, scalar.width)),
        TypeInner::Array { base, size, stride } => {
            let (bytes, alignment) = layout(module, base, least)?;
            let alignment = alignment.max(least);
            let in_glsl = bytes.next_multiple_of(alignment);
            if stride != in_glsl {
                return Err(format!("an array's stride is {stride} in WGSL but {in_glsl} in GLSL"));
            }
            Ok((if let ArraySize::Constant(len) = size { stride * len.get() } else { stride }, alignment))
        }
        TypeInner::Struct { ref members, .. } => {
            let (mut end, mut widest) = (0u32, least);
            for member in members {
                let (bytes, alignment) = layout(module, member.ty, least)?;
                let in_glsl = end.next_multiple_of(alignment);
                if member.offset != in_glsl {
                    let name = member.name.as_deref().unwrap_or_default();
                    return Err(format!("`{name}` is at byte {} in WGSL but {in_glsl} in GLSL", member.offset));
                }
                (end, widest) = (in_glsl + bytes, widest.max(alignment));
            }
            Ok((end.next_multiple_of(widest), widest))
        }
        ref other => Err(format!("this check doesn't know how GLSL lays out {other:?}")),
    }
}
