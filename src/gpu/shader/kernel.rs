//! Declaring a kernel and naming its variants.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Tunable;
use super::spanning::MOST_ARRAYS;
use super::user::has_loop;
use crate::scalar::Source;
use crate::{Element, WgslType};

/// The names that shaders know the type slots by.
pub(super) const SLOTS: [&str; 2] = ["T", "U"];

const MOST_CHOICES: usize = 3;

/// A `$name` in a shader, and the values that it can take.
type Choice = (&'static str, &'static [&'static str]);

/// A shader file and the variants that it has. Declare it as a `static` and list it in its family's `KERNELS`.
#[derive(Debug)]
pub struct Kernel {
    pub(super) path: &'static str,
    /// The text of a kernel that is not one of the embedded files.
    pub(super) text: Option<&'static str>,
    types: &'static [&'static [WgslType]],
    choices: &'static [Choice],
    pub(super) tuning: &'static [&'static Tunable],
    pub(super) workgroup: Option<&'static Tunable>,
    exists: fn(&Variant) -> bool,
    pub(super) is_within_bounds: bool,
    #[cfg_attr(not(feature = "internals"), expect(dead_code))]
    sample: fn(&Variant) -> &'static str,
    /// For a kernel with `#generated`, what the portability checks put there.
    pub(super) stand_in: Option<fn(bool) -> String>,
}

impl Kernel {
    /// The invocations in a workgroup, unless a kernel names its own size.
    pub const WORKGROUP: usize = 256;

    /// The kernel in `shaders/PATH.wgsl`.
    pub const fn new(path: &'static str) -> Self {
        Self {
            path,
            text: None,
            types: &[],
            choices: &[],
            tuning: &[],
            workgroup: None,
            exists: |_| true,
            is_within_bounds: false,
            sample: |_| "",
            stand_in: None,
        }
    }

    /// A kernel with its own text, for tests.
    #[cfg(feature = "internals")]
    pub const fn with_text(name: &'static str, text: &'static str) -> Self {
        Self { text: Some(text), ..Self::new(name) }
    }

    /// The built-in types that the slots `T` and `U` can take.
    pub const fn types(self, types: &'static [&'static [WgslType]]) -> Self {
        assert!(types.len() <= SLOTS.len());
        Self { types, ..self }
    }

    /// The `$names` that a launch picks values for.
    pub const fn choices(self, choices: &'static [Choice]) -> Self {
        assert!(choices.len() <= MOST_CHOICES);
        Self { choices, ..self }
    }

    /// The constants that the shader uses.
    pub const fn tuning(self, tuning: &'static [&'static Tunable]) -> Self {
        Self { tuning, ..self }
    }

    /// The tunable that gives the workgroup's size.
    pub const fn workgroup(self, size: &'static Tunable) -> Self {
        Self { workgroup: Some(size), ..self }
    }

    /// Leaves out the combinations of types and choices that are never launched.
    pub const fn only(self, exists: fn(&Variant) -> bool) -> Self {
        Self { exists, ..self }
    }

    /// Promises that no buffer's contents can take an index of a workgroup, private or local array out of range. Where the
    /// device guards the buffers itself, the kernel is then compiled with no bounds checks, unless it has a user's WGSL.
    pub const fn indexes_within_bounds(self) -> Self {
        Self { is_within_bounds: true, ..self }
    }

    /// Functions on `Sample`, a struct with a `key: u32`, that stand in for a user's in the portability checks.
    /// Early returns and loops in them show that FXC takes those. They go with every choice whose value starts with `user`.
    pub const fn sample(self, sample: fn(&Variant) -> &'static str) -> Self {
        Self { sample, ..self }
    }

    /// Declares that each launch supplies text for the shader's `#generated`. The portability checks use `stand_in`, which
    /// should give the longest such text. It is told whether the target needs short code, as FXC does.
    pub const fn generated(self, stand_in: fn(bool) -> String) -> Self {
        Self { stand_in: Some(stand_in), ..self }
    }

    pub(crate) fn path(&self) -> &'static str {
        self.path
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.stand_in.is_some()
    }

    /// The variant of a kernel with no type slot.
    pub fn plain(&'static self) -> Variant {
        Variant {
            kernel: self,
            types: [None; 2],
            choices: [""; MOST_CHOICES],
            aligned: true,
            segments: [1; MOST_ARRAYS],
            user: None,
        }
    }

    /// The variant with `T` in the first slot.
    pub fn of<T: Element>(&'static self) -> Variant {
        Variant { types: [Some(T::WGSL), None], ..self.plain() }
    }

    /// Every combination of built-in types and choices.
    pub(crate) fn combinations(&'static self) -> Vec<Variant> {
        let mut all = vec![self.plain()];
        for (slot, types) in self.types.iter().enumerate() {
            let with_type = |mut variant: Variant, element| {
                variant.types[slot] = Some(element);
                variant
            };
            all =
                all.iter().flat_map(|&variant| types.iter().map(move |&element| with_type(variant, element))).collect();
        }
        for &(name, values) in self.choices {
            all = all.iter().flat_map(|variant| values.iter().map(|value| variant.with(name, value))).collect();
        }
        all.retain(self.exists);
        all
    }

    /// One of the variants for a user's WGSL stands for all types.
    #[cfg(feature = "internals")]
    fn sampled(&'static self, variant: Variant) -> Option<Variant> {
        const SAMPLE: WgslType = WgslType::new::<[u32; 3]>("Sample", "struct Sample { key: u32, a: f32, b: i32 }");
        let is_first = variant.types.iter().zip(self.types).all(|(given, listed)| *given == listed.first().copied());
        is_first.then_some(Variant {
            types: [Some(SAMPLE), variant.types[1]],
            user: Some((self.sample)(&variant)),
            ..variant
        })
    }

    /// Every variant over built-in types, and a sample of each that takes a user's WGSL.
    #[cfg(feature = "internals")]
    pub fn variants(&'static self) -> Vec<Variant> {
        let all = self.combinations().into_iter();
        all.filter_map(|variant| if variant.takes_user_wgsl() { self.sampled(variant) } else { Some(variant) })
            .collect()
    }
}

/// A kernel with its types and choices filled in.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub(super) kernel: &'static Kernel,
    pub(super) types: [Option<WgslType>; 2],
    choices: [&'static str; MOST_CHOICES],
    /// Whether every packed view starts on a 16-byte boundary. The launch decides this.
    pub(super) aligned: bool,
    /// The segments that each view spans. The launch decides this too.
    pub(super) segments: [u8; MOST_ARRAYS],
    /// The user's functions.
    pub(super) user: Option<&'static str>,
}

impl Variant {
    /// Puts `U` in the second slot.
    pub fn and<U: Element>(mut self) -> Self {
        self.types[1] = Some(U::WGSL);
        self
    }

    /// Picks the value of a choice.
    pub fn with(mut self, name: &str, value: &'static str) -> Self {
        let index = self.kernel.choices.iter().position(|&(declared, _)| declared == name);
        debug_assert!(index.is_some(), "{} has no choice `{name}`", self.kernel.path);
        if let Some(index) = index {
            self.choices[index] = value;
        }
        self
    }

    /// Supplies the functions that the shader names with `#user`.
    pub fn with_user_wgsl(self, functions: Option<&'static str>) -> Self {
        Self { user: functions, ..self }
    }

    /// Whether any choice has this value.
    pub fn has(&self, value: &str) -> bool {
        self.choices.contains(&value)
    }

    pub(crate) fn takes_user_wgsl(&self) -> bool {
        self.choices.iter().any(|value| value.starts_with("user"))
    }

    /// The twin that reaches packed views element by element.
    pub fn unaligned(self) -> Self {
        Self { aligned: false, ..self }
    }

    /// The twin whose views, in the order of their declarations, span these numbers of segments.
    pub fn spanning(mut self, segments: &[usize]) -> Self {
        self.segments.iter_mut().zip(segments).for_each(|(count, &given)| *count = given as u8);
        self
    }

    /// The values of the kernel's tunables.
    #[cfg(feature = "internals")]
    pub fn tuned(&self, target: &super::Target) -> impl Iterator<Item = u32> {
        let tunables = self.kernel.tuning.iter().chain(&self.kernel.workgroup);
        tunables.map(|tunable| target.value(tunable, self.types[0]))
    }

    /// The type in the first slot.
    pub fn element(&self) -> Option<WgslType> {
        self.types[0]
    }

    /// The type in the second slot.
    pub fn second_element(&self) -> Option<WgslType> {
        self.types[1]
    }

    pub(super) fn chosen(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.kernel.choices.iter().zip(self.choices).map(|(&(name, _), value)| (name, value))
    }

    /// Whether every loop in the shader is lanework's own. WGSL has no recursion, so text that lacks
    /// the three keywords always ends.
    pub(super) fn has_only_our_loops(&self) -> bool {
        let declarations = self.types.iter().flatten().filter_map(|element| match element.source {
            Source::Declaration(text) => Some(text),
            Source::Fragment => None,
        });
        let names = self.types.iter().flatten().map(|element| element.name);
        let mut foreign = declarations.chain(names).chain(self.user);
        self.kernel.text.is_none() && !foreign.any(has_loop)
    }

    /// Whether the registry covers this one, so that the portability checks do.
    pub(super) fn is_declared(&self) -> bool {
        let type_is_listed = |(listed, given): (&&[WgslType], &Option<WgslType>)| {
            given.is_some_and(|element| element.source != Source::Fragment || listed.contains(&element))
        };
        (self.user.is_some() || self.kernel.types.iter().zip(&self.types).all(type_is_listed))
            && (self.kernel.exists)(self)
            && self.kernel.choices.iter().zip(&self.choices).all(|((_, values), value)| values.contains(value))
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.kernel, other.kernel)
            && (self.types, self.choices, self.aligned, self.segments, self.user)
                == (other.types, other.choices, other.aligned, other.segments, other.user)
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.kernel), self.types[0].map(|element| element.name), self.aligned).hash(state);
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = self.types.iter().flatten().map(|element| element.name);
        let twins = [(!self.aligned).then_some("unaligned"), (self.segments != [1; MOST_ARRAYS]).then_some("spanning")];
        let parts: Vec<_> =
            types.chain(self.chosen().map(|(_, value)| value)).chain(twins.into_iter().flatten()).collect();
        match parts.as_slice() {
            [] => f.write_str(self.kernel.path),
            _ => write!(f, "{}<{}>", self.kernel.path, parts.join(", ")),
        }
    }
}
