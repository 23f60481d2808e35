//! What a shader is assembled for: the device's features and the tuning that suits it.

use crate::{Capabilities, WgslType};

/// A tile size or similar constant. Shaders that list it see it as a `u32` `const` of this name.
#[derive(Debug)]
pub struct Tunable {
    pub(super) name: &'static str,
    roomy: u32,
    compact: u32,
    fit: Option<Fit>,
}

/// Adjusts a tunable's value to the type in the first slot and to the device.
type Fit = fn(u32, WgslType, &Target) -> u32;

impl Tunable {
    /// A constant with one value for a [roomy](Target::roomy) device, and one that fits WebGPU's default limits.
    pub const fn new(name: &'static str, roomy: u32, compact: u32) -> Self {
        Self { name, roomy, compact, fit: None }
    }

    /// Makes the value depend on the element type, so that a tile of large elements still fits.
    pub const fn fitted(self, fit: Fit) -> Self {
        Self { fit: Some(fit), ..self }
    }
}

/// The properties of a device that change a shader's text.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Hardware `f64`.
    pub f64: bool,
    /// Hardware `i64` and `u64`.
    pub int64: bool,
    /// Subgroup operations.
    pub subgroups: bool,
    /// Whether buffers can be marked `@coherent`.
    pub coherent: bool,
    /// Whether software arithmetic stays in loops. FXC's time grows with the square of a shader's length.
    pub short_code: bool,
    /// Whether the driver may end long loops early, so that a user's must be checked.
    pub may_cut_loops: bool,
    /// At least 32 KiB of workgroup memory and 1,024 invocations, as every desktop GPU has.
    pub roomy: bool,
    /// Values that replace those of tunables, by name.
    pub overrides: Vec<(String, u32)>,
    /// Texts that replace or add to the shader files, by path.
    pub drafts: Vec<(&'static str, &'static str)>,
}

impl Target {
    /// Whether FXC would take long over arithmetic on this type that is written out many times.
    pub(crate) fn is_slow_to_compile(&self, element: WgslType) -> bool {
        self.short_code && element.bytes >= 8
    }

    pub(super) fn of(capabilities: &Capabilities) -> Self {
        Self {
            f64: capabilities.native_f64,
            int64: capabilities.native_i64,
            subgroups: capabilities.subgroups,
            coherent: capabilities.coherent,
            short_code: capabilities.short_code,
            may_cut_loops: capabilities.may_cut_loops,
            roomy: capabilities.workgroup_memory_bytes >= 32 << 10 && capabilities.workgroup_invocations >= 1024,
            overrides: Vec::new(),
            drafts: Vec::new(),
        }
    }

    pub(super) fn value(&self, tunable: &Tunable, element: Option<WgslType>) -> u32 {
        let replaced = self.overrides.iter().find(|(name, _)| name == tunable.name);
        let value = replaced.map_or(if self.roomy { tunable.roomy } else { tunable.compact }, |&(_, value)| value);
        tunable.fit.zip(element).map_or(value, |(fit, element)| fit(value, element, self))
    }

    /// Whether a workgroup of this size may use subgroups. They are up to 128 wide, and kernels count on whole ones.
    pub(super) fn has_subgroups_in(&self, workgroup: u32) -> bool {
        self.subgroups && workgroup.is_multiple_of(128)
    }

    /// The `$names` by which a shader picks the fragment that suits the device and its `workgroup`'s size.
    pub(super) fn substitutions(&self, workgroup: u32) -> [(&'static str, &'static str); 4] {
        let arithmetic = |native| if native { "native" } else { "software" };
        [
            ("f64", arithmetic(self.f64)),
            ("int64", arithmetic(self.int64)),
            ("code", if self.short_code { "short" } else { "unrolled" }),
            ("lanes", if self.has_subgroups_in(workgroup) { "subgroup" } else { "shared" }),
        ]
    }

    pub(super) fn naga_capabilities(&self) -> naga::valid::Capabilities {
        use naga::valid::Capabilities as C;
        let mut capabilities = C::default();
        capabilities.set(C::FLOAT64, self.f64);
        capabilities.set(C::SHADER_INT64, self.int64 || self.f64);
        capabilities.set(C::SUBGROUP, self.subgroups);
        capabilities.set(C::MEMORY_DECORATION_COHERENT, self.coherent);
        capabilities
    }
}
