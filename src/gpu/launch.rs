//! Launching a kernel.
//!
//! Everything is checked before anything is encoded, because an encoder reports its errors only in
//! `finish()`, which may be the caller's.

use std::sync::Arc;

use super::binding::Bound;
use super::marks::CUT_LOOPS;
use super::parameters::SLOT_BYTES;
use super::shader::{Program, Text, Variant};
use super::storage::Span;
use super::{Array, Gpu, Recorder, View, ViewMut, Work, grid};
use crate::error::check_limit;
use crate::{Element, Error, Result, WgslType};

/// Called with the program of each launch, on the thread that records it.
#[cfg(feature = "internals")]
pub static WATCHER: std::sync::OnceLock<fn(&Program)> = std::sync::OnceLock::new();

/// Kernels index with `u32` and add tile sizes to indices, so they keep the top bit free.
const LONGEST_VIEW: u64 = 1 << 31;

/// Each further binding lengthens every access, and the shader with it.
pub(crate) const MOST_BINDINGS: u32 = 128;

/// A launch that binds much and has few invocations touches about this much with each, unless it says otherwise.
const MOST_BYTES_AN_INVOCATION: usize = 4096;

/// A launch that is being given its arguments. The first mistake is reported by the last call.
#[must_use = "a launch is recorded by `workgroups` or `invocations`"]
pub struct Launch<'a, 'e> {
    rec: &'a mut Recorder<'e>,
    variant: Variant,
    text: Text<'a>,
    arguments: Result<Arguments<'a>>,
    work: Work,
    steps: usize,
}

struct Arguments<'a> {
    program: Arc<Program>,
    slot: [u8; SLOT_BYTES],
    /// A bit for each parameter that has been given.
    given: u64,
    /// For each binding that has been given, its span unless it is unused.
    spans: Vec<Option<Option<Span<'a>>>>,
}

impl<'e> Recorder<'e> {
    /// Begins a launch of `variant`.
    pub(crate) fn launch(&mut self, variant: Variant) -> Launch<'_, 'e> {
        self.launch_with(variant, Text::None)
    }

    /// The same with text for the kernel's `#generated`.
    pub(crate) fn launch_with<'a>(&'a mut self, variant: Variant, text: Text<'a>) -> Launch<'a, 'e> {
        let arguments = self.gpu().program_with(&variant, text).map(|program| Arguments {
            spans: vec![None; program.interface.bindings.len()],
            program,
            slot: [0; SLOT_BYTES],
            given: 0,
        });
        Launch { rec: self, variant, text, arguments, work: Work::default(), steps: 0 }
    }
}

impl<'a> Launch<'a, '_> {
    /// Sets a `#param`.
    pub fn param<T: Element>(self, name: &str, value: T) -> Self {
        self.then(|arguments| arguments.set_parameter(name, &T::WGSL, bytemuck::bytes_of(&value)))
    }

    /// Sets a `u32` `#param` that the shader compares with 0.
    pub fn flag(self, name: &str, value: bool) -> Self {
        self.param(name, u32::from(value))
    }

    /// Binds a `#read` array.
    pub fn read<'v: 'a, T: Element>(self, name: &str, view: impl Into<View<'v, T>>) -> Self {
        self.then(|arguments| arguments.bind(name, &T::WGSL, view.into().span(), false))
    }

    /// Binds a `#write` or `#atomic` array, which the kernel may read too.
    pub fn write<'v: 'a, T: Element>(self, name: &str, view: impl Into<ViewMut<'v, T>>) -> Self {
        self.then(|arguments| arguments.bind(name, &T::WGSL, view.into().0.span(), true))
    }

    /// Leaves an array empty, so that the shader sees a length of 0.
    pub fn unused(self, name: &str) -> Self {
        self.then(|arguments| {
            let index = arguments.program.interface.bindings.iter().position(|binding| binding.name == name);
            let index = index.ok_or_else(|| arguments.mismatch(name, "is not one of its arrays"))?;
            arguments.spans[index] = Some(None);
            Ok(())
        })
    }

    /// Binds a `#read` array, or leaves it [unused](Self::unused).
    pub fn read_some<T: Element>(self, name: &str, view: Option<View<'a, T>>) -> Self {
        match view {
            Some(view) => self.read(name, view),
            None => self.unused(name),
        }
    }

    /// Binds a `#write` array, or leaves it [unused](Self::unused).
    pub fn write_some<T: Element>(self, name: &str, view: Option<ViewMut<'a, T>>) -> Self {
        match view {
            Some(view) => self.write(name, view),
            None => self.unused(name),
        }
    }

    /// Adds to the launch's work. By itself a launch counts as one pass over its arrays and a jump for each invocation,
    /// so a kernel that does more says so, here or with [`steps`](Self::steps).
    pub fn work(self, more: Work) -> Self {
        Self { work: self.work + more, ..self }
    }

    /// Says that an invocation takes up to `count` steps in turn. A step is a turn of a loop that waits for memory or at
    /// a barrier, and does a few dozen operations.
    pub fn steps(self, count: usize) -> Self {
        Self { steps: self.steps.saturating_add(count), ..self }
    }

    fn then(mut self, step: impl FnOnce(&mut Arguments<'a>) -> Result<()>) -> Self {
        if let Ok(Err(error)) = self.arguments.as_mut().map(step) {
            self.arguments = Err(error);
        }
        self
    }

    /// Records the launch with enough workgroups for `count` invocations.
    pub fn invocations(self, count: usize) -> Result<()> {
        let size = self.arguments.as_ref().map_or(1, |arguments| arguments.program.interface.workgroup_size);
        self.workgroups(count.div_ceil(size as usize))
    }

    /// Records the launch with `count` workgroups. With none, nothing is recorded.
    pub fn workgroups(self, count: usize) -> Result<()> {
        self.record(count, None)
    }

    /// Records the launch with enough workgroups for the `count[0]` items that an earlier kernel
    /// counted, and at most `most_groups`. A folded grid runs a few more, so the kernel checks the count too.
    pub fn indirect(self, count: View<'_, u32>, items_per_group: u32, most_groups: usize) -> Result<()> {
        self.record(most_groups, Some((count, items_per_group)))
    }

    /// Records the launch of a kernel that uses `lib/length`, over `capacity` items or the first `length[0]` of them.
    pub fn up_to(self, length: Option<View<'a, u32>>, items_per_group: usize, capacity: usize) -> Result<()> {
        self.read_some("length", length).covering(length, items_per_group, capacity)
    }

    /// The same for a kernel that learns the length in another way.
    pub fn covering(self, length: Option<View<'_, u32>>, items_per_group: usize, capacity: usize) -> Result<()> {
        let groups = capacity.div_ceil(items_per_group);
        match length {
            Some(length) => self.indirect(length, items_per_group as u32, groups),
            None => self.workgroups(groups),
        }
    }

    fn record(self, groups: usize, counted: Option<(View<'_, u32>, u32)>) -> Result<()> {
        let Self { rec, variant, text, arguments, work, steps } = self;
        let mut arguments = arguments?;
        let gpu = rec.gpu().clone();
        gpu.device().check()?;
        let spans = arguments.checked_spans(rec)?;
        if groups == 0 {
            return Ok(());
        }
        let bindings = &arguments.program.interface.bindings;
        let is_ragged = |span: &Option<Span<'_>>| span.as_ref().is_some_and(|span| !span.is_packable());
        let mut twin = variant;
        if bindings.iter().zip(&spans).any(|(binding, span)| binding.packed && is_ragged(span)) {
            twin = twin.unaligned();
        }
        if spans.iter().flatten().any(|span| span.segments().count() > 1) {
            twin = twin.spanning(&arguments.segment_counts(&gpu, &spans)?);
        }
        if twin != variant {
            arguments.program = gpu.program_with(&twin, text)?;
        }
        spans.iter().flatten().flat_map(Span::regions).for_each(|region| rec.claim(&region));
        let bound = arguments.place(rec, &spans)?;
        let size = arguments.program.interface.workgroup_size as usize;
        let own = Work::DISPATCH + one_pass(&spans, groups.saturating_mul(size)) + Work::step(groups, size) * steps;
        let work = work + own.on(&gpu, variant.element());
        let slices = grid::slices(&gpu, groups, work.groups_within(groups, gpu.submission_budget()))?;

        #[cfg(feature = "internals")]
        if let Some(watch) = WATCHER.get() {
            watch(&arguments.program);
        }
        let pipeline = arguments.program.pipeline(&gpu)?;
        let bind_group = rec.bind_groups.get(&gpu, pipeline, bound)?;
        for slice in slices {
            slice.describe(groups, &mut arguments.slot);
            let indirect: Option<Array<u32>> =
                counted.map(|(count, items)| grid::fold_on_device(rec, count, items, slice)).transpose()?;
            let work = work.of_slice(slice.groups, groups);
            rec.reserve(work);
            let dispatch = |rec: &mut Recorder<'_>| {
                rec.dispatch(&arguments.slot, |pass| {
                    pass.set_pipeline(&pipeline.raw);
                    pass.set_bind_group(1, &bind_group, &[]);
                    match &indirect {
                        Some(extents) => pass.dispatch_workgroups_indirect(extents.view().region().buffer, 0),
                        None => pass.dispatch_workgroups(slice.grid[0], slice.grid[1], slice.grid[2]),
                    }
                })
            };
            #[cfg(feature = "internals")]
            let dispatch = |rec: &mut Recorder<'_>| rec.profiled(&arguments.program.name, work, dispatch);
            dispatch(rec)?;
        }
        Ok(())
    }
}

/// The work of a launch that states none.
fn one_pass(spans: &[Option<Span<'_>>], invocations: usize) -> Work {
    let bound: u64 = spans.iter().flatten().map(|span| span.bytes.end - span.bytes.start).sum();
    let touched =
        usize::try_from(bound).unwrap_or(usize::MAX).min(invocations.saturating_mul(MOST_BYTES_AN_INVOCATION));
    Work::BYTE * touched + Work::JUMP * invocations
}

impl<'a> Arguments<'a> {
    fn mismatch(&self, name: &str, fault: impl std::fmt::Display) -> Error {
        Error::shader(format!("{}: `{name}` {fault}", self.program.name))
    }

    fn check_type(&self, name: &str, declared: &str, given: &WgslType) -> Result<()> {
        if declared == given.name {
            return Ok(());
        }
        Err(self.mismatch(name, format_args!("is declared as {declared}, but was given {}", given.name)))
    }

    fn set_parameter(&mut self, name: &str, given: &WgslType, bytes: &[u8]) -> Result<()> {
        let parameters = &self.program.interface.parameters;
        let index = parameters.iter().position(|parameter| parameter.name == name);
        let index = index.ok_or_else(|| self.mismatch(name, "is not one of its parameters"))?;
        self.check_type(name, &parameters[index].element, given)?;
        self.slot[parameters[index].offset..][..bytes.len()].copy_from_slice(bytes);
        self.given |= 1 << index;
        Ok(())
    }

    fn bind(&mut self, name: &str, given: &WgslType, span: Span<'a>, written: bool) -> Result<()> {
        let bindings = &self.program.interface.bindings;
        let index = bindings.iter().position(|binding| binding.name == name && binding.written == written);
        let verb = if written { "writes" } else { "reads" };
        let index = index.ok_or_else(|| self.mismatch(name, format_args!("is not an array that it {verb}")))?;
        self.check_type(name, &bindings[index].element, given)?;
        self.spans[index] = Some(Some(span));
        Ok(())
    }

    /// The spans in binding order, once every argument is given, on this device and not aliased.
    /// An empty one is `None`.
    fn checked_spans(&mut self, rec: &Recorder<'_>) -> Result<Vec<Option<Span<'a>>>> {
        let given = std::mem::take(&mut self.spans);
        let Program { name: kernel, interface, .. } = &*self.program;
        if let Some(missing) = interface.parameters.get(self.given.trailing_ones() as usize) {
            return Err(self.mismatch(&missing.name, "was not given"));
        }
        let mut spans: Vec<Option<Span<'a>>> = Vec::with_capacity(given.len());
        for (binding, span) in interface.bindings.iter().zip(given) {
            let is_bound_by_runtime = || (binding.name == CUT_LOOPS).then_some(None);
            let span =
                span.or_else(is_bound_by_runtime).ok_or_else(|| self.mismatch(&binding.name, "was not given"))?;
            if let Some(span) = &span {
                span.check(rec.gpu(), wgpu::BufferUsages::STORAGE, format_args!("`{}` of {kernel}", binding.name))?;
            }
            let span = span.filter(|span| !span.bytes.is_empty());
            for (earlier, other) in interface.bindings.iter().zip(&spans) {
                let shared =
                    span.as_ref().zip(other.as_ref()).is_some_and(|(one, other)| one.shares_a_buffer_with(other));
                if shared && (binding.written || earlier.written) {
                    return Err(Error::Aliased {
                        what: format!("`{}` and `{}` of {kernel}", earlier.name, binding.name),
                    });
                }
            }
            spans.push(span);
        }
        Ok(spans)
    }

    /// The bindings that each array needs, if the adapter has so many.
    fn segment_counts(&self, gpu: &Gpu, spans: &[Option<Span<'_>>]) -> Result<Vec<usize>> {
        let counts: Vec<_> = spans.iter().map(|span| span.as_ref().map_or(1, |span| span.segments().count())).collect();
        let (kernel, has) = (&self.program.name, gpu.capabilities());
        let what = format_args!("storage bindings of {} bytes that {kernel} needs for its arrays", has.binding_bytes);
        check_limit(what, counts.iter().sum::<usize>() as u64, has.storage_bindings.min(MOST_BINDINGS).into())?;
        Ok(counts)
    }

    /// Chooses the bound ranges, and tells the shader where each view lies in them. The first segment of each array
    /// comes in the order of the arrays, and the further ones after all those.
    fn place(&mut self, rec: &Recorder<'_>, spans: &[Option<Span<'_>>]) -> Result<Vec<Bound>> {
        let Program { name: kernel, interface, .. } = &*self.program;
        let (mut first, mut further) = (Vec::with_capacity(spans.len()), Vec::new());
        for (index, (binding, span)) in interface.bindings.iter().zip(spans).enumerate() {
            let Some(span) = span else {
                if binding.name == CUT_LOOPS {
                    let (bound, view) = rec.gpu().marker()?.cut_loops();
                    binding.describe_view(view, &mut self.slot);
                    first.push(bound);
                } else {
                    first.push(rec.gpu().placeholder(index, binding.stride)?);
                }
                continue;
            };
            let (mut bound, lead) = span.bind(binding.stride);
            first.extend(bound.next());
            further.extend(bound);
            let base_and_len = [lead, span.bytes.end - span.bytes.start].map(|bytes| bytes / binding.element_bytes);
            check_limit(format_args!("elements in `{}` of {kernel}", binding.name), base_and_len[1], LONGEST_VIEW)?;
            binding.describe_view(base_and_len.map(|elements| elements as u32), &mut self.slot);
            if let Some(offset) = binding.step_offset {
                let step = (span.storage.segment_bytes / binding.stride) as u32;
                self.slot[offset..][..4].copy_from_slice(&step.to_ne_bytes());
            }
        }
        first.append(&mut further);
        Ok(first)
    }
}
