//! Declaring a kernel and naming its variants.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Tunable;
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
}

impl Kernel {
    /// The invocations in a workgroup, unless a kernel names its own size.
    pub const WORKGROUP: usize = 256;

    /// The kernel in `shaders/PATH.wgsl`.
    pub const fn new(path: &'static str) -> Self {
        Self { path, text: None, types: &[], choices: &[], tuning: &[], workgroup: None }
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

    /// The variant of a kernel with no type slot.
    pub fn plain(&'static self) -> Variant {
        Variant { kernel: self, types: [None; 2], choices: [""; MOST_CHOICES], aligned: true }
    }

    /// The variant with `T` in the first slot.
    pub fn of<T: Element>(&'static self) -> Variant {
        Variant { types: [Some(T::WGSL), None], ..self.plain() }
    }

    /// Every variant over built-in types.
    pub fn variants(&'static self) -> Vec<Variant> {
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
        all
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

    /// The twin that reaches packed views element by element.
    pub fn unaligned(self) -> Self {
        Self { aligned: false, ..self }
    }

    /// The type in the first slot.
    pub fn element(&self) -> Option<WgslType> {
        self.types[0]
    }

    pub(super) fn chosen(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.kernel.choices.iter().zip(self.choices).map(|(&(name, _), value)| (name, value))
    }

    /// Whether the shader holds only lanework's own WGSL.
    pub(super) fn is_trusted(&self) -> bool {
        let is_ours = |element: &WgslType| matches!(element.source, Source::Fragment | Source::Declaration(""));
        self.kernel.text.is_none() && self.types.iter().flatten().all(is_ours)
    }

    /// Whether [`Kernel::variants`] covers this one, so that the portability checks do.
    pub(super) fn is_declared(&self) -> bool {
        let type_is_listed = |(listed, given): (&&[WgslType], &Option<WgslType>)| {
            given.is_some_and(|element| element.source != Source::Fragment || listed.contains(&element))
        };
        self.kernel.types.iter().zip(&self.types).all(type_is_listed)
            && self.kernel.choices.iter().zip(&self.choices).all(|((_, values), value)| values.contains(value))
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.kernel, other.kernel)
            && (self.types, self.choices, self.aligned) == (other.types, other.choices, other.aligned)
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
        let parts: Vec<_> =
            types.chain(self.chosen().map(|(_, value)| value)).chain((!self.aligned).then_some("unaligned")).collect();
        match parts.as_slice() {
            [] => f.write_str(self.kernel.path),
            _ => write!(f, "{}<{}>", self.kernel.path, parts.join(", ")),
        }
    }
}
