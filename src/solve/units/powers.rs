//! Diagonal matrices of powers of two, which scale a vector without rounding it.

use super::Sizes;
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

pub(in crate::solve) static SCALE: Kernel = Kernel::new("solve/units/scale").types(&[SCALARS]);

/// 2^`offset` times a power of each of two lists of sizes.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Powers<'a> {
    /// Each list, with twice its power.
    terms: [Option<(&'a Sizes, i32)>; 2],
    offset: i32,
    /// The least exponent that a size of the first list counts as.
    floor: Option<i32>,
    keeps_empty: bool,
}

impl<'a> Powers<'a> {
    /// One over each size. An empty line counts as the largest.
    pub(in crate::solve) fn over(sizes: &'a Sizes) -> Self {
        Self { terms: [Some((sizes, -2)), None], ..Self::default() }
    }

    /// The same, divided by a second list too if there is one.
    pub(in crate::solve) fn over_both(first: &'a Sizes, second: Option<&'a Sizes>) -> Self {
        Self { terms: [Some((first, -2)), second.map(|sizes| (sizes, -2))], ..Self::default() }
    }

    /// One for an empty line, and zero for any other.
    pub(in crate::solve) fn where_empty(sizes: &'a Sizes) -> Self {
        Self { keeps_empty: true, ..Self::over(sizes) }
    }

    fn map(self, change: fn(i32) -> i32) -> Self {
        let terms = self.terms.map(|term| term.map(|(sizes, halves)| (sizes, change(halves))));
        Self { terms, offset: change(self.offset), ..self }
    }

    pub(in crate::solve) fn inverse(self) -> Self {
        self.map(|power| -power)
    }

    /// The square root, to within a factor of two.
    pub(in crate::solve) fn root(self) -> Self {
        self.map(|power| power / 2)
    }

    pub(in crate::solve) fn times_two_to(self, exponent: i32) -> Self {
        Self { offset: self.offset + exponent, ..self }
    }

    /// Counts each size of the first list as at least `size`.
    pub(in crate::solve) fn at_least(self, size: f64) -> Self {
        Self { floor: size.is_normal().then(|| size.log2() as i32), ..self }
    }

    /// Records y = D x.
    pub(in crate::solve) fn apply<T: Scalar>(
        self,
        rec: &mut Recorder<'_>,
        x: View<'_, T>,
        y: ViewMut<'_, T>,
    ) -> Result<()> {
        self.launch(rec, Some(x), y)
    }

    /// Records x = D x.
    pub(in crate::solve) fn scale<T: Scalar>(self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>) -> Result<()> {
        self.launch(rec, None, x)
    }

    fn launch<T: Scalar>(self, rec: &mut Recorder<'_>, x: Option<View<'_, T>>, y: ViewMut<'_, T>) -> Result<()> {
        let even = self.terms.iter().flatten().filter(|(sizes, _)| sizes.each.is_none());
        let offset = self.offset + even.map(|(sizes, halves)| sizes.least * halves).sum::<i32>() / 2;
        let [first, second] = self.terms.map(|term| term.and_then(|(sizes, _)| sizes.each.as_ref().map(Array::view)));
        let [first_halves, second_halves] = self.terms.map(|term| term.map_or(0, |(_, halves)| halves));
        let len = y.len();
        rec.launch(SCALE.of::<T>())
            .param("offset", offset)
            .param("first_halves", first_halves)
            .param("second_halves", second_halves)
            .param("missing", self.terms[0].map_or(0, |(sizes, _)| sizes.most))
            .param("floor", self.floor.unwrap_or(i32::MIN))
            .flag("keeps_missing", self.keeps_empty)
            .read_some("first", first)
            .read_some("second", second)
            .read_some("x", x)
            .write("y", y)
            .invocations(len)
    }
}
