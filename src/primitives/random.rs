//! Counter-based random numbers.

use crate::error::check_limit;
use crate::gpu::Kernel;
use crate::{Element, Real, Recorder, Result, ViewMut};

pub(super) static FILL: Kernel = Kernel::new("primitives/random/fill")
    .types(&[&[u32::WGSL, f32::WGSL, f64::WGSL]])
    .choices(&[("distribution", &["bits", "uniform", "normal"])])
    .only(|variant| variant.has("bits") == (variant.element() == Some(u32::WGSL)));

/// A place in a stream of random numbers from Threefry-4x32-20.
///
/// A value depends only on the seed, the stream, its position, its distribution and its type. Each fill moves the
/// position on by its length, so filling an array in pieces gives the same values as filling it at once. A fill that
/// would move the position past 2⁶⁴ − 1 is an error. The generator is not for cryptography.
///
/// ```
/// use lanework::primitives::Random;
///
/// let gpu = lanework::Gpu::open()?;
/// let (mut whole, mut end) = (gpu.zeros::<f32>(100)?, gpu.zeros::<f32>(30)?);
/// let mut rec = gpu.record();
/// Random::new(7).normal(&mut rec, &mut whole)?;
/// Random::new(7).at(70).normal(&mut rec, &mut end)?;
/// rec.submit()?;
/// assert_eq!(whole.to_vec()?[70..], end.to_vec()?);
/// # Ok::<(), lanework::Error>(())
/// ```
///
/// # From blocks to values
///
/// One block of 128 bits makes four 32-bit values or two `f64`. Wide numbers are written low word first.
///
/// | Words | Hold |
/// |---|---|
/// | Key 0 and 1 | The seed |
/// | Key 2 and 3 | The stream |
/// | Counter 0 and 1 | The position, divided by the values in a block |
/// | Counter 2 | 0 for bits, 1 for uniform, 2 for normal |
/// | Counter 3 | 1 for `f64`, otherwise 0 |
///
/// A uniform value is the top 24 bits of its word, or the top 53 of its two words.
///
/// Normals come in pairs, by Box and Muller's method: √(−2 ln u) times cos 2πv and sin 2πv. In `f64`, u and v are the
/// low and high halves of the block as 64-bit fractions, with the last bit set. In `f32` each half makes a pair: u is
/// its top 40 bits and v the other 24, each with a 1 appended. So normals reach ±7.5 in `f32` and ±9.4 in `f64`. The
/// tests hold each within 5 machine epsilons of the host's value, relative to its own size.
// It is not `Copy`, because an unnoticed copy would repeat numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Random {
    seed: u64,
    stream: u64,
    position: u64,
}

impl Random {
    /// The start of stream 0 of `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, stream: 0, position: 0 }
    }

    /// Moves to the same position of another stream. Streams are independent, however close their numbers.
    pub fn stream(self, stream: u64) -> Self {
        Self { stream, ..self }
    }

    /// Moves to a position, counted in values.
    pub fn at(self, position: u64) -> Self {
        Self { position, ..self }
    }

    /// The position of the next value.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Records filling `output` with random bits. They are the same on every adapter.
    pub fn bits<'v>(&mut self, rec: &mut Recorder<'_>, output: impl Into<ViewMut<'v, u32>>) -> Result<()> {
        self.fill(rec, output.into(), ("bits", 0))
    }

    /// Records filling `output` with values that are uniform in [0, 1). They are the same on every adapter.
    pub fn uniform<'v, T: Real>(&mut self, rec: &mut Recorder<'_>, output: impl Into<ViewMut<'v, T>>) -> Result<()> {
        self.fill(rec, output.into(), ("uniform", 1))
    }

    /// Records filling `output` with normal values of mean 0 and variance 1. Adapters may differ in the last bits.
    pub fn normal<'v, T: Real>(&mut self, rec: &mut Recorder<'_>, output: impl Into<ViewMut<'v, T>>) -> Result<()> {
        self.fill(rec, output.into(), ("normal", 2))
    }

    /// The distribution's number and the type go into the counter, so that no two kinds of value share bits.
    fn fill<T: Element>(
        &mut self,
        rec: &mut Recorder<'_>,
        output: ViewMut<'_, T>,
        (distribution, number): (&'static str, u32),
    ) -> Result<()> {
        let (len, packs, per_block) = (output.len() as u64, output.view().packs(), T::WGSL.pack() as u64);
        check_limit("values drawn from the rest of a random stream", len, u64::MAX - self.position)?;
        let words = |number: u64| [number as u32, (number >> 32) as u32];
        let key = [words(self.seed), words(self.stream)];
        let counter = [words(self.position / per_block), [number, u32::from(size_of::<T>() == 8)]];
        rec.launch(FILL.of::<T>().with("distribution", distribution))
            .param::<[u32; 4]>("key", bytemuck::cast(key))
            .param::<[u32; 4]>("first_counter", bytemuck::cast(counter))
            .param("skipped", (self.position % per_block) as u32)
            .write("output", output)
            .steps(if distribution == "normal" { 32 } else { 4 })
            .invocations(packs)?;
        self.position += len;
        Ok(())
    }
}

/// Value `index` of the SplitMix64 sequence that `seed` starts, for work on the host.
pub(crate) fn split_mix(seed: u64, index: usize) -> u64 {
    let state = seed.wrapping_add((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
