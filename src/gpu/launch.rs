//! Launching a kernel.
//!
//! Everything is checked before anything is encoded, because an encoder reports its errors only in
//! `finish()`, which may be the caller's.

use std::sync::Arc;

use super::binding::Bound;
use super::parameters::SLOT_BYTES;
use super::shader::{Program, Variant};
use super::view::Region;
use super::{Array, Recorder, View, ViewMut, grid};
use crate::error::check_limit;
use crate::{Element, Error, Result, WgslType};

/// Called with the program of each launch, on the thread that records it.
#[cfg(feature = "internals")]
pub static WATCHER: std::sync::OnceLock<fn(&Program)> = std::sync::OnceLock::new();

/// A launch that is being given its arguments. The first mistake is reported by the last call.
#[must_use = "a launch is recorded by `workgroups` or `invocations`"]
pub struct Launch<'a, 'e> {
    rec: &'a mut Recorder<'e>,
    variant: Variant,
    arguments: Result<Arguments<'a>>,
}

struct Arguments<'a> {
    program: Arc<Program>,
    slot: [u8; SLOT_BYTES],
    /// A bit for each parameter that has been given.
    given: u64,
    /// For each binding that has been given, its region unless it is unused.
    regions: Vec<Option<Option<Region<'a>>>>,
}

impl<'e> Recorder<'e> {
    /// Begins a launch of `variant`.
    pub(crate) fn launch(&mut self, variant: Variant) -> Launch<'_, 'e> {
        let arguments = self.gpu().program(&variant).map(|program| Arguments {
            regions: vec![None; program.interface.bindings.len()],
            program,
            slot: [0; SLOT_BYTES],
            given: 0,
        });
        Launch { rec: self, variant, arguments }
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
        self.then(|arguments| arguments.bind(name, &T::WGSL, view.into().region(), false))
    }

    /// Binds a `#write` or `#atomic` array, which the kernel may read too.
    pub fn write<'v: 'a, T: Element>(self, name: &str, view: impl Into<ViewMut<'v, T>>) -> Self {
        self.then(|arguments| arguments.bind(name, &T::WGSL, view.into().0.region(), true))
    }

    /// Leaves an array empty, so that the shader sees a length of 0.
    pub fn unused(self, name: &str) -> Self {
        self.then(|arguments| {
            let index = arguments.program.interface.bindings.iter().position(|binding| binding.name == name);
            let index = index.ok_or_else(|| arguments.mismatch(name, "is not one of its arrays"))?;
            arguments.regions[index] = Some(None);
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
        let (launch, groups) = (self.read_some("length", length), capacity.div_ceil(items_per_group));
        match length {
            Some(length) => launch.indirect(length, items_per_group as u32, groups),
            None => launch.workgroups(groups),
        }
    }

    fn record(self, groups: usize, counted: Option<(View<'_, u32>, u32)>) -> Result<()> {
        let Self { rec, variant, arguments } = self;
        let mut arguments = arguments?;
        let gpu = rec.gpu().clone();
        gpu.device().check()?;
        let regions = arguments.checked_regions(rec)?;
        if groups == 0 {
            return Ok(());
        }
        let bindings = &arguments.program.interface.bindings;
        let is_ragged = |region: &Option<Region<'_>>| region.as_ref().is_some_and(|region| !region.is_packable());
        if bindings.iter().zip(&regions).any(|(binding, region)| binding.packed && is_ragged(region)) {
            arguments.program = gpu.program(&variant.unaligned())?;
        }
        regions.iter().flatten().for_each(|region| rec.claim(region));
        let bound = arguments.place(rec, &regions)?;
        let grid = grid::fold(&gpu, groups)?;
        arguments.slot[..12].copy_from_slice(bytemuck::cast_slice(&[groups as u32, grid[0], grid[1]]));

        #[cfg(feature = "internals")]
        WATCHER.get().inspect(|watch| watch(&arguments.program));
        let pipeline = arguments.program.pipeline(&gpu)?;
        let bind_group = rec.bind_groups.get(&gpu, pipeline, bound)?;
        let indirect: Option<Array<u32>> =
            counted.map(|(count, items)| grid::fold_on_device(rec, count, items, grid)).transpose()?;
        let dispatch = |rec: &mut Recorder<'_>| {
            let pass = rec.pass_with(&arguments.slot)?;
            pass.set_pipeline(&pipeline.raw);
            pass.set_bind_group(1, &bind_group, &[]);
            match indirect {
                Some(extents) => pass.dispatch_workgroups_indirect(extents.view().region().buffer, 0),
                None => pass.dispatch_workgroups(grid[0], grid[1], grid[2]),
            }
            Ok(())
        };
        #[cfg(feature = "internals")]
        let dispatch = |rec: &mut Recorder<'_>| rec.profiled(&arguments.program.name, dispatch);
        dispatch(rec)
    }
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

    fn bind(&mut self, name: &str, given: &WgslType, region: Region<'a>, written: bool) -> Result<()> {
        let bindings = &self.program.interface.bindings;
        let index = bindings.iter().position(|binding| binding.name == name && binding.written == written);
        let verb = if written { "writes" } else { "reads" };
        let index = index.ok_or_else(|| self.mismatch(name, format_args!("is not an array that it {verb}")))?;
        self.check_type(name, &bindings[index].element, given)?;
        self.regions[index] = Some(Some(region));
        Ok(())
    }

    /// The regions in binding order, once every argument is given, on this device and not aliased.
    /// An empty one is `None`.
    fn checked_regions(&mut self, rec: &Recorder<'_>) -> Result<Vec<Option<Region<'a>>>> {
        let given = std::mem::take(&mut self.regions);
        let Program { name: kernel, interface, .. } = &*self.program;
        if let Some(missing) = interface.parameters.get(self.given.trailing_ones() as usize) {
            return Err(self.mismatch(&missing.name, "was not given"));
        }
        let mut regions: Vec<Option<Region<'a>>> = Vec::with_capacity(given.len());
        for (binding, region) in interface.bindings.iter().zip(given) {
            let region = region.ok_or_else(|| self.mismatch(&binding.name, "was not given"))?;
            if let Some(region) = &region {
                region.check(rec.gpu(), wgpu::BufferUsages::STORAGE, format_args!("`{}` of {kernel}", binding.name))?;
            }
            let region = region.filter(|region| !region.bytes.is_empty());
            for (earlier, other) in interface.bindings.iter().zip(&regions) {
                let shared = region.as_ref().zip(other.as_ref()).is_some_and(|(one, other)| one.buffer == other.buffer);
                if shared && (binding.written || earlier.written) {
                    return Err(Error::Aliased {
                        what: format!("`{}` and `{}` of {kernel}", earlier.name, binding.name),
                    });
                }
            }
            regions.push(region);
        }
        Ok(regions)
    }

    /// Chooses the bound ranges, and tells the shader where each view lies in its range.
    fn place(&mut self, rec: &Recorder<'_>, regions: &[Option<Region<'_>>]) -> Result<Vec<Bound>> {
        let Program { name: kernel, interface, .. } = &*self.program;
        let mut all = Vec::with_capacity(regions.len());
        for (index, (binding, region)) in interface.bindings.iter().zip(regions).enumerate() {
            let Some(region) = region else {
                all.push(rec.gpu().placeholder(index, binding.stride)?);
                continue;
            };
            let bound = region.bind(binding.stride);
            let what = format_args!("bytes bound as `{}` of {kernel}", binding.name);
            check_limit(what, bound.bytes.end - bound.bytes.start, rec.gpu().capabilities().binding_bytes)?;
            let base_and_len = [region.bytes.start - bound.bytes.start, region.bytes.end - region.bytes.start];
            let words = base_and_len.map(|bytes| (bytes / binding.element_bytes) as u32);
            self.slot[binding.view_offset..][..8].copy_from_slice(bytemuck::cast_slice(&words));
            all.push(bound);
        }
        Ok(all)
    }
}
