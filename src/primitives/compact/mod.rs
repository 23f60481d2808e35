//! Keeping some elements of an array, in order.

pub(super) mod sections;

use std::marker::PhantomData;

use super::Wgsl;
use super::look_back::{self, POLLS, SILENT_TILES, WINDOW};
use crate::error::check_length;
use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Sections, Tunable};
use crate::scalar::{BUILT_IN, ORDERED, Source};
use crate::{Element, Number, Recorder, Result, View, ViewMut, WgslType};

/// The elements of one round must fit in 16 KiB of workgroup memory, where a byte takes a whole word.
static WORKGROUP: Tunable =
    Tunable::new("COMPACT_WORKGROUP", 256, 256).fitted(|size, element, _| match element.bytes {
        1 => size / 2,
        ..=32 => size,
        33..=128 => 64,
        _ => 32,
    });

/// The packs that an invocation holds, for about the same number of registers with any type.
fn packs_for(packs: u32, element: WgslType) -> u32 {
    match element.source {
        Source::Fragment => (packs * 4 / element.pack().max(4) as u32).max(1),
        Source::Declaration(_) => (packs * 16 / element.bytes as u32).clamp(1, packs),
    }
}

static PACKS: Tunable = Tunable::new("COMPACT_PACKS", 12, 4).fitted(|packs, element, _| packs_for(packs, element));
/// Half of those, rounded up.
static HALF: Tunable =
    Tunable::new("COMPACT_HALF", 6, 2).fitted(|half, element, _| packs_for(2 * half, element).div_ceil(2));

/// The packs of each invocation that close up in workgroup memory together.
static ROUND_PACKS: Tunable = Tunable::new("COMPACT_ROUND_PACKS", 2, 1)
    .fitted(|packs, element, _| if (4..=16).contains(&element.bytes) { packs } else { 1 });

pub(super) static TILES: Kernel = Kernel::new("primitives/compact/tiles")
    .types(&[BUILT_IN, &[u32::WGSL]])
    .choices(&[
        ("test", &["flagged", "changed", "user", "user_with_argument"]),
        ("also", &["nothing", "rest", "indices"]),
    ])
    .only(is_launched)
    .sample(|variant| match variant.has("user") {
        true => "fn keep(value: Sample) -> bool { if value.b < 0 { return false; } return value.key > 1u; }",
        false => {
            "fn keep(value: Sample, most: u32) -> bool {
                for (var k = 2u; k < most; k++) { if value.key % k == 0u { return false; } }
                return true;
            }"
        }
    })
    .workgroup(&WORKGROUP)
    .tuning(&[&PACKS, &HALF, &ROUND_PACKS, &WINDOW, &POLLS, &SILENT_TILES]);

fn is_launched(variant: &Variant) -> bool {
    if variant.has("changed") {
        variant.element().is_some_and(|element| ORDERED.contains(&element))
    } else {
        !variant.has("indices")
    }
}

#[derive(Clone, Copy, Debug)]
enum Test<'a, A> {
    Flagged(View<'a, u32>),
    Changed,
    Predicate(Wgsl, Option<A>),
}

/// What is written beside the kept elements.
enum Also<'v, T> {
    Nothing,
    Rest(ViewMut<'v, T>),
    /// The index of each kept element, counted from this number.
    Indices(ViewMut<'v, u32>, u32),
}

/// Keeps the elements that pass a test, in order, and leaves their count on the device.
///
/// `A` is the type of a predicate's argument.
///
/// ```
/// use lanework::primitives::{Compact, Wgsl};
///
/// const ABOVE: Wgsl = Wgsl::new("fn keep(value: f32, threshold: f32) -> bool { return value > threshold; }");
///
/// let gpu = lanework::Gpu::open()?;
/// let values = gpu.upload(&[0.5f32, 3.0, -1.0, 2.0])?;
/// let (mut large, mut count) = (gpu.zeros(4)?, gpu.zeros(1)?);
/// let mut rec = gpu.record();
/// Compact::matching_with(ABOVE, 1.0f32).record(&mut rec, &values, &mut large, &mut count)?;
/// rec.submit()?;
/// assert_eq!((count.to_vec()?, large.slice(..2)?.to_vec()?), (vec![2], vec![3.0, 2.0]));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Compact<'a, T, A = u32> {
    test: Test<'a, A>,
    length: Option<View<'a, u32>>,
    element: PhantomData<T>,
}

impl<'a, T: Element> Compact<'a, T> {
    /// Keeps the elements whose flag is not 0.
    pub fn flagged(flags: impl Into<View<'a, u32>>) -> Self {
        Self::new(Test::Flagged(flags.into()))
    }

    /// Keeps the elements for which the caller's `fn keep(value: T) -> bool` is true.
    pub fn matching(predicate: Wgsl) -> Self {
        Self::new(Test::Predicate(predicate, None))
    }

    /// Keeps the first of each run of equal elements. The two zeros are equal, and so are all NaNs.
    pub fn unique() -> Self
    where
        T: Number + PartialOrd,
    {
        Self::new(Test::Changed)
    }
}

impl<'a, T: Element, A: Element> Compact<'a, T, A> {
    fn new(test: Test<'a, A>) -> Self {
        Self { test, length: None, element: PhantomData }
    }

    /// Keeps the elements for which the caller's `fn keep(value: T, argument: A) -> bool` is true.
    /// Another argument needs no new pipeline.
    pub fn matching_with(predicate: Wgsl, argument: A) -> Self {
        Self::new(Test::Predicate(predicate, Some(argument)))
    }

    /// Looks at only the first `length[0]` elements, or all if there are fewer.
    pub fn length(mut self, length: impl Into<View<'a, u32>>) -> Self {
        self.length = Some(length.into());
        self
    }

    /// Records writing the kept elements to the start of `output`, and their number to `count[0]`.
    /// `output` is as long as `input`, and the rest of it stays.
    pub fn record<'v>(
        &self,
        rec: &mut Recorder<'_>,
        input: impl Into<View<'v, T>>,
        output: impl Into<ViewMut<'v, T>>,
        count: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        self.run(rec, input.into(), output.into(), Also::Nothing, count.into())
    }

    /// Like [`record`](Self::record), and writes the other elements to the start of `rest`, in order.
    pub fn partition<'v>(
        &self,
        rec: &mut Recorder<'_>,
        input: impl Into<View<'v, T>>,
        kept: impl Into<ViewMut<'v, T>>,
        rest: impl Into<ViewMut<'v, T>>,
        count: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (input, rest) = (input.into(), rest.into());
        check_length("the array for the rest of a partition", rest.len(), input.len())?;
        self.run(rec, input, kept.into(), Also::Rest(rest), count.into())
    }

    /// Like [`record`](Self::record) for [`unique`](Compact::unique), and writes where each run starts.
    pub(crate) fn record_with_starts(
        &self,
        rec: &mut Recorder<'_>,
        input: View<'_, T>,
        output: ViewMut<'_, T>,
        starts: ViewMut<'_, u32>,
        count: ViewMut<'_, u32>,
    ) -> Result<()> {
        check_length("the array for the starts of runs", starts.len(), input.len())?;
        self.run(rec, input, output, Also::Indices(starts, 0), count)
    }

    fn variant(&self, also: &Also<'_, T>) -> Variant {
        let (test, user) = match self.test {
            Test::Flagged(_) => ("flagged", None),
            Test::Changed => ("changed", None),
            Test::Predicate(Wgsl(text), None) => ("user", Some(text)),
            Test::Predicate(Wgsl(text), Some(_)) => ("user_with_argument", Some(text)),
        };
        let also = match also {
            Also::Nothing => "nothing",
            Also::Rest(_) => "rest",
            Also::Indices(..) => "indices",
        };
        TILES.of::<T>().and::<A>().with("test", test).with("also", also).with_user_wgsl(user)
    }

    fn run(
        &self,
        rec: &mut Recorder<'_>,
        input: View<'_, T>,
        output: ViewMut<'_, T>,
        also: Also<'_, T>,
        count: ViewMut<'_, u32>,
    ) -> Result<()> {
        check_length("the output of a compaction", output.len(), input.len())?;
        check_length("the count of a compaction", count.len(), 1)?;
        if let Test::Flagged(flags) = self.test {
            check_length("the array of flags", flags.len(), input.len())?;
        }
        if let Some(length) = self.length {
            count.check_apart_from(length, "the length and the count of a compaction")?;
        }
        let mut sections = Sections::new(input.len()).of(input, 1);
        if let Test::Flagged(flags) = self.test {
            sections = sections.of(flags, 1);
        }
        let outputs = match &also {
            Also::Nothing => Sections::new(input.len()),
            Also::Rest(rest) => Sections::new(input.len()).of(rest, 1),
            Also::Indices(indices, _) => Sections::new(input.len()).of(indices, 1),
        };
        if sections.are_several() || outputs.of(&output, 1).are_several() {
            return self.record_sections(rec, sections, input, output, also, count);
        }
        self.launch(rec, input, output, also, count)
    }

    fn launch(
        &self,
        rec: &mut Recorder<'_>,
        input: View<'_, T>,
        output: ViewMut<'_, T>,
        also: Also<'_, T>,
        mut count: ViewMut<'_, u32>,
    ) -> Result<()> {
        let gpu = rec.gpu();
        let tile = gpu.tuned_for::<T>(&WORKGROUP) * gpu.tuned_for::<T>(&PACKS) * T::WGSL.pack();
        let mut states = look_back::states::<u32>(rec, input.len().div_ceil(tile))?;
        // With no element there is no last tile to write the count.
        if input.is_empty() || self.length.is_some() {
            rec.fill(&mut count, 0)?;
        }
        let launch = rec.launch(self.variant(&also));
        let launch = match self.test {
            Test::Flagged(flags) => launch.read("flags", flags),
            Test::Predicate(_, Some(argument)) => launch.param("argument", argument),
            Test::Changed | Test::Predicate(_, None) => launch,
        };
        let launch = match also {
            Also::Nothing => launch,
            Also::Rest(rest) => launch.write("rest", rest),
            Also::Indices(indices, first) => launch.param("first_index", first).write("indices", indices),
        };
        launch.read("input", input).write("output", output).write("kept", count).write("states", &mut states).up_to(
            self.length,
            tile,
            input.len(),
        )
    }
}
