//! The programs that a device has assembled.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::assemble::Line;
use super::{Program, Target, Tunable, Variant};
use crate::gpu::{lock, traced};
use crate::{Capabilities, Element, Gpu, Result, WgslType};

/// The most programs with generated text that are kept, since each new model may bring another.
const MOST_GENERATED: usize = 16;

pub(in crate::gpu) struct Cache {
    target: Mutex<Target>,
    programs: Mutex<HashMap<Variant, Arc<Program>>>,
    /// The one that was used last comes first.
    generated: Mutex<Vec<(Variant, String, Arc<Program>)>>,
    /// The lists of kernels that have been compiled ahead, each with its element type.
    lists: Mutex<HashSet<(&'static str, &'static str)>>,
}

/// What fills a kernel's `#generated`.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    /// The kernel has none.
    None,
    Generated(&'a str),
    Custom(&'a CustomPrograms),
}

/// A user's own kernel, and its twins so far. The user owns them, so they go when that is dropped.
pub(crate) struct CustomPrograms {
    lines: Vec<Line>,
    twins: Mutex<HashMap<Variant, Arc<Program>>>,
}

impl CustomPrograms {
    pub(in crate::gpu) fn new(gpu: &Gpu, variant: &Variant, text: &str) -> Result<Self> {
        Ok(Self { lines: super::custom::lines(text, variant, &gpu.target())?, twins: Mutex::default() })
    }

    fn twin(&self, gpu: &Gpu, variant: &Variant) -> Result<Arc<Program>> {
        Ok(match lock(&self.twins).entry(*variant) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Arc::new(Program::custom(variant, &self.lines, &gpu.target())?)).clone(),
        })
    }
}

impl Cache {
    pub(in crate::gpu) fn new(capabilities: &Capabilities) -> Self {
        let (programs, generated, lists) = Default::default();
        Self { target: Mutex::new(Target::of(capabilities)), programs, generated, lists }
    }
}

impl Gpu {
    fn target(&self) -> Target {
        lock(&self.0.programs.target).clone()
    }

    pub(crate) fn program(&self, variant: &Variant) -> Result<Arc<Program>> {
        let cache = &self.0.programs;
        if let Some(program) = lock(&cache.programs).get(variant) {
            return Ok(program.clone());
        }
        debug_assert!(variant.is_declared(), "{variant} is not among its kernel's declared variants");
        let target = self.target();
        let program = Arc::new(traced(format_args!("assembling {variant}"), || Program::new(variant, &target))?);
        Ok(lock(&cache.programs).entry(*variant).or_insert(program).clone())
    }

    /// The program of a kernel with this text.
    pub(crate) fn program_with(&self, variant: &Variant, text: Text<'_>) -> Result<Arc<Program>> {
        match text {
            Text::None => self.program(variant),
            Text::Generated(text) => self.generated_program(variant, text),
            Text::Custom(programs) => programs.twin(self, variant),
        }
    }

    /// It is found by its text.
    fn generated_program(&self, variant: &Variant, text: &str) -> Result<Arc<Program>> {
        debug_assert!(variant.is_declared() && variant.kernel.is_generated(), "{variant} takes no generated text");
        let (cache, target) = (&self.0.programs, self.target());
        let mut known = lock(&cache.generated);
        let entry = match known.iter().position(|(other, other_text, _)| other == variant && other_text == text) {
            Some(index) => known.remove(index),
            None => (*variant, text.to_owned(), Arc::new(Program::with_generated(variant, text, &target)?)),
        };
        known.truncate(MOST_GENERATED - 1);
        Ok(known.insert_mut(0, entry).2.clone())
    }

    /// Whether this is the first call with this list of kernels and this type.
    pub(crate) fn is_first_of(&self, list: &'static str, element: WgslType) -> bool {
        lock(&self.0.programs.lists).insert((list, element.name))
    }

    pub(crate) fn compile_one(&self, variant: &Variant) -> Result<Arc<Program>> {
        let program = self.program(variant)?;
        program.pipeline(self)?;
        Ok(program)
    }

    /// Compiles `variant`, and its twin for unaligned views if it has one.
    pub(crate) fn compile(&self, variant: &Variant) -> Result<()> {
        if self.compile_one(variant)?.interface.bindings.iter().any(|binding| binding.packed) {
            self.compile_one(&variant.unaligned())?;
        }
        Ok(())
    }

    /// The value of a tunable on this device.
    pub(crate) fn tuned(&self, tunable: &Tunable) -> usize {
        lock(&self.0.programs.target).value(tunable, None) as usize
    }

    /// The value of a [fitted](Tunable::fitted) tunable in a kernel whose first slot is `T`.
    pub(crate) fn tuned_for<T: Element>(&self, tunable: &Tunable) -> usize {
        lock(&self.0.programs.target).value(tunable, Some(T::WGSL)) as usize
    }

    /// Changes what shaders are assembled for, and forgets what was assembled.
    #[cfg(feature = "internals")]
    pub(crate) fn retarget(&self, change: impl FnOnce(&mut Target)) {
        change(&mut lock(&self.0.programs.target));
        lock(&self.0.programs.programs).clear();
        lock(&self.0.programs.generated).clear();
    }

    /// The number of variants assembled so far.
    #[cfg(feature = "internals")]
    pub(crate) fn program_count(&self) -> usize {
        lock(&self.0.programs.programs).len() + lock(&self.0.programs.generated).len()
    }
}
