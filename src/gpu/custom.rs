//! The caller's own kernels.

use std::fmt;
use std::marker::PhantomData;

use super::shader::{CustomPrograms, Kernel, Text, custom_stand_in};
use super::{Gpu, Launch, Recorder, View, ViewMut};
use crate::error::check_limit;
use crate::scalar::SCALARS;
use crate::{Element, Error, Result, Scalar};

pub(super) static CUSTOM: Kernel = Kernel::new("gpu/custom").types(&[SCALARS]).generated(custom_stand_in);

/// The most invocations of a launch, and so the most elements of a view.
const MOST_INVOCATIONS: u64 = 1 << 31;

/// A kernel of your own. One WGSL text serves `f32`, `f64` and complex numbers on every adapter, also where `f64` is
/// computed in software.
///
/// ```
/// use lanework::CustomKernel;
///
/// let gpu = lanework::Gpu::open()?;
/// let text = "
///     #param shift: T
///     #read x: T
///     #write y: T
///
///     fn run(index: u32) {
///         y_set(index, t_add(x_at(index), params.shift));
///     }";
/// let kernel = CustomKernel::<f64>::new(&gpu, text)?;
/// let (x, mut y, mut rec) = (gpu.upload(&[1.0, 2.0])?, gpu.zeros::<f64>(2)?, gpu.record());
/// kernel.launch(&mut rec).param("shift", 1e-12).read("x", &x).write("y", &mut y).invocations(2)?;
/// rec.submit()?;
/// assert_eq!(y.to_vec()?, [1.0 + 1e-12, 2.0 + 1e-12]);
/// # Ok::<(), lanework::Error>(())
/// ```
///
/// # The text
///
/// It defines `fn run(index: u32)`, which is called once for each invocation, in no fixed order. It may also declare
/// constants, structs and other functions. Invocations run alone: there are no barriers, and none may read an element
/// that another writes. These lines declare what a launch supplies:
///
/// | Line | Gives |
/// |---|---|
/// | `#param h: Type` | `params.h` |
/// | `#read x: Type` | `x_len()`, and `x_at(i)`, which is zero past the end |
/// | `#write y: Type` | The same, and `y_set(i, value)`, which does nothing past the end |
///
/// `Type` is `u32`, `i32`, `f32`, `T` or `Real`. `Real` is the type of a complex `T`'s parts, and otherwise `T` itself.
/// A name may not start with `user_` or `lanework_`. There may be 7 arrays and 128 bytes of parameters, of which a `T` or a `Real` takes 32.
///
/// WGSL's operators don't work on `T` and `Real`. Call these, with the prefix `t_` or `real_`:
///
/// | For | Functions |
/// |---|---|
/// | Both | `zero()`, `one()`, `add(a, b)`, `sub(a, b)`, `mul(a, b)`, `div(a, b)`, `fma(a, b, c)`, `neg(a)`, `conj(a)`, `re(a)`, `im(a)`, `from_parts(re, im)`, `scale(real, a)`, `select(otherwise, chosen, condition)`, `is_zero(a)`, `is_finite(a)` |
/// | `Real`, and a real `T` | `abs(a)`, `sqrt(a)`, `min(a, b)`, `max(a, b)`, `less(a, b)`, `equal(a, b)` |
/// | Conversions | `real_from_i32(i)`, `real_from_f32(x)`, `real_to_f32(a)` |
///
/// A WGSL literal has only the precision of `f32`, so pass a constant such as 0.1 as a parameter.
///
/// The kernel keeps wgpu's bounds checks. A loop that never ends still hangs the GPU until its driver resets it.
/// Mesa 22.3's software adapter ends an invocation's loops after 65,535 turns in all, which include those in branches that
/// only its neighbours take. If that happens, every later read-back and wait on the device is an [`Error::Unsupported`].
pub struct CustomKernel<T: Scalar> {
    gpu: Gpu,
    programs: CustomPrograms,
    element: PhantomData<T>,
}

impl<T: Scalar> CustomKernel<T> {
    /// Compiles the text. A mistake in it is an [`Error::Shader`] that gives its line. For a condition or a
    /// returned value that is only a name, that is the line which made the value.
    pub fn new(gpu: &Gpu, text: &str) -> Result<Self> {
        let variant = CUSTOM.of::<T>();
        let programs = CustomPrograms::new(gpu, &variant, text)?;
        gpu.program_with(&variant, Text::Custom(&programs))?.pipeline(gpu)?;
        Ok(Self { gpu: gpu.clone(), programs, element: PhantomData })
    }

    /// Begins a launch. Give it each parameter and array by name, and end it with [`CustomLaunch::invocations`].
    pub fn launch<'a, 'e>(&'a self, rec: &'a mut Recorder<'e>) -> CustomLaunch<'a, 'e> {
        let is_ours = rec.gpu().device().raw == self.gpu.device().raw;
        CustomLaunch(is_ours.then(|| rec.launch_with(CUSTOM.of::<T>(), Text::Custom(&self.programs))))
    }
}

/// A launch of a [`CustomKernel`] that is being given its arguments. [`invocations`](Self::invocations) reports one that is
/// missing, misspelt or of the wrong type.
#[must_use = "a launch is recorded by `invocations`"]
pub struct CustomLaunch<'a, 'e>(
    /// `None` if the recorder is another device's.
    Option<Launch<'a, 'e>>,
);

impl<'a> CustomLaunch<'a, '_> {
    /// Sets a `#param`.
    pub fn param<U: Element>(self, name: &str, value: U) -> Self {
        Self(self.0.map(|launch| launch.param(name, value)))
    }

    /// Binds a `#read` array.
    pub fn read<'v: 'a, U: Element>(self, name: &str, array: impl Into<View<'v, U>>) -> Self {
        Self(self.0.map(|launch| launch.read(name, array)))
    }

    /// Binds a `#write` array.
    pub fn write<'v: 'a, U: Element>(self, name: &str, array: impl Into<ViewMut<'v, U>>) -> Self {
        Self(self.0.map(|launch| launch.write(name, array)))
    }

    /// Says that an invocation makes about `count` turns of a loop. Long work is then cut into submissions that are too
    /// short for a display to reset the GPU.
    pub fn steps(self, count: usize) -> Self {
        Self(self.0.map(|launch| launch.steps(count)))
    }

    /// Records calling `run` for each index below `count`, which is at most 2³¹.
    pub fn invocations(self, count: usize) -> Result<()> {
        let launch =
            self.0.ok_or_else(|| Error::invalid("your kernel was compiled for another device than the recorder's"))?;
        check_limit("invocations of your kernel", count as u64, MOST_INVOCATIONS)?;
        launch.param("lanework_invocations", count as u32).invocations(count)
    }
}

impl<T: Scalar> fmt::Debug for CustomKernel<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CustomKernel<{}>", T::WGSL.name)
    }
}

impl fmt::Debug for CustomLaunch<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CustomLaunch").finish_non_exhaustive()
    }
}
