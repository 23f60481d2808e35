//! A rule of FXC, the compiler that DX12 uses unless DXC is installed. No other checker knows it.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Block, Expression, Function, Module, Statement, TypeInner};

/// Refuses a write to a vector's lane that is chosen at run time.
pub fn check(module: &Module, info: &ModuleInfo) -> Result<(), String> {
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at)));
    match helpers.chain(entries).find(|(function, info)| writes_a_chosen_lane(module, function, info, &function.body)) {
        Some((function, _)) => Err(format!(
            "`{}` writes to a vector lane that is chosen at run time, which FXC rejects",
            function.name.as_deref().unwrap_or_default()
        )),
        None => Ok(()),
    }
}

fn writes_a_chosen_lane(module: &Module, function: &Function, info: &FunctionInfo, block: &Block) -> bool {
    let within = |block| writes_a_chosen_lane(module, function, info, block);
    block.iter().any(|statement| match statement {
        Statement::Store { pointer, .. } => {
            let Expression::Access { base, .. } = function.expressions[*pointer] else { return false };
            match *info[base].ty.inner_with(&module.types) {
                // A storage buffer is written by byte address.
                TypeInner::Pointer { space: AddressSpace::Storage { .. }, .. } => false,
                TypeInner::Pointer { base, .. } => matches!(module.types[base].inner, TypeInner::Vector { .. }),
                _ => false,
            }
        }
        Statement::Block(inner) => within(inner),
        Statement::If { accept, reject, .. } => within(accept) || within(reject),
        Statement::Loop { body, continuing, .. } => within(body) || within(continuing),
        Statement::Switch { cases, .. } => cases.iter().any(|case| within(&case.body)),
        _ => false,
    })
}
