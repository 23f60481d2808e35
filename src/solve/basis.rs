//! A set of vectors, and the dot products and combinations that read each of them once.

use std::ops::Range;

use super::distributed::MaybeReducer;
use crate::gpu::{Kernel, Launch, Tunable, Work};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

/// The vectors whose dot products a workgroup makes.
static DOTS_AT_ONCE: Tunable = Tunable::new("BASIS_DOTS", 4, 1);

/// The vectors that a combination loads in one step.
pub(super) static TERMS_AT_ONCE: Tunable = Tunable::new("BASIS_TERMS", 4, 1);

/// The most chunks that the rows of a dot product are shared out in.
static CHUNKS: Tunable = Tunable::new("BASIS_CHUNKS", 528, 256);

pub(super) static DOTS: Kernel = Kernel::new("solve/basis/dots").types(&[SCALARS]).tuning(&[&DOTS_AT_ONCE]);
pub(super) static TOTALS: Kernel = Kernel::new("solve/basis/totals").types(&[SCALARS]);
pub(super) static COMBINE: Kernel = Kernel::new("solve/basis/combine").types(&[SCALARS]).tuning(&[&TERMS_AT_ONCE]);

/// Vectors of one length, in panels that each fit a binding. Each starts on a pack.
#[derive(Debug)]
pub(super) struct Basis<T: Scalar> {
    panels: Vec<Array<T>>,
    len: usize,
    per_panel: usize,
}

/// The vectors of one panel that take part in a launch, as `shaders/solve/basis/vectors.wgsl` wants them.
pub(super) struct Run {
    panel: usize,
    vectors: Range<usize>,
    packs: usize,
}

impl Run {
    pub(super) fn bind<'a, 'e>(&self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        let launch = launch.param("first", self.vectors.start as u32).param("count", self.vectors.len() as u32);
        launch.param("stride", self.packs as u32)
    }
}

impl<T: Scalar> Basis<T> {
    /// Room for `count` vectors, and at least one, which hold rubbish until they are written.
    pub(super) fn new(rec: &mut Recorder<'_>, len: usize, count: usize) -> Result<Self> {
        rec.gpu().padded_bytes::<T>(len)?;
        let (stride, count) = (len.next_multiple_of(T::WGSL.pack()), count.max(1));
        let per_panel = (rec.gpu().capabilities().binding_bytes as usize / size_of::<T>() / stride.max(1)).max(1);
        let panels = (0..count).step_by(per_panel).map(|first| rec.unwritten(stride * per_panel.min(count - first)));
        Ok(Self { panels: panels.collect::<Result<_>>()?, len, per_panel })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    fn place(&self, index: usize) -> Range<usize> {
        let start = index % self.per_panel * self.len.next_multiple_of(T::WGSL.pack());
        start..start + self.len
    }

    pub(super) fn vector(&self, index: usize) -> Result<View<'_, T>> {
        self.panels[index / self.per_panel].slice(self.place(index))
    }

    pub(super) fn vector_mut(&mut self, index: usize) -> Result<ViewMut<'_, T>> {
        let place = self.place(index);
        self.panels[index / self.per_panel].slice_mut(place)
    }

    pub(super) fn panel_mut(&mut self, run: &Run) -> ViewMut<'_, T> {
        self.panels[run.panel].view_mut()
    }

    /// The first `count` vectors, panel by panel, as far as the panel of vector `last`.
    pub(super) fn runs(&self, count: usize, last: usize) -> impl ExactSizeIterator<Item = Run> + use<T> {
        let (per_panel, packs) = (self.per_panel, self.len.div_ceil(T::WGSL.pack()));
        let vectors = move |panel: usize| panel * per_panel..count.min((panel + 1) * per_panel);
        (0..last / per_panel + 1).map(move |panel| Run { panel, vectors: vectors(panel), packs })
    }

    /// Records the dot products of the first vectors with x and with y. For each vector v in turn, `dots` gets the pair
    /// conj(v) · x and conj(v) · y, and it ends with that pair for v = x. So its length says how many vectors take part.
    /// A reducer may flush, so with one, `dots` must not be scratch.
    pub(super) fn dots(
        &self,
        rec: &mut Recorder<'_>,
        (x, y): (View<'_, T>, Option<View<'_, T>>),
        mut dots: ViewMut<'_, T>,
        reducer: MaybeReducer<'_, T>,
    ) -> Result<()> {
        let (sums, at_once) = (dots.len(), rec.gpu().tuned(&DOTS_AT_ONCE));
        let chunks = x.packs().div_ceil(4 * Kernel::WORKGROUP).clamp(1, rec.gpu().tuned(&CHUNKS));
        let (mut shares, count) = (rec.scratch::<T>(sums * chunks)?, sums / 2 - 1);
        for run in self.runs(count, count.saturating_sub(1)) {
            let launch = run.bind(rec.launch(DOTS.of::<T>())).param("chunks", chunks as u32);
            let launch = launch.read("basis", &self.panels[run.panel]).read("x", x).read_some("y", y);
            launch
                .write("shares", &mut shares)
                .work(Work::BYTE * size_of::<T>() * x.len() * 2 * run.vectors.len())
                .workgroups((run.vectors.len() / at_once + 1) * chunks)?;
        }
        total(rec, shares.view(), dots.view_mut(), reducer)
    }

    /// Records y = Σ `factors[i]` vᵢ. A vector whose factor is 0 may hold rubbish.
    pub(super) fn combine(&self, rec: &mut Recorder<'_>, factors: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.add(rec, factors.len(), factors, false, y)
    }

    /// Records taking out of x its parts along the first `count` vectors, which are orthonormal.
    pub(super) fn remove_from(
        &self,
        rec: &mut Recorder<'_>,
        count: usize,
        x: ViewMut<'_, T>,
        reducer: MaybeReducer<'_, T>,
    ) -> Result<()> {
        self.remove_in_metric(rec, count, (x, None), reducer)
    }

    /// Like [`remove_from`](Self::remove_from), in the inner product of a matrix M. `image` is M x.
    pub(super) fn remove_in_metric(
        &self,
        rec: &mut Recorder<'_>,
        count: usize,
        (x, image): (ViewMut<'_, T>, Option<View<'_, T>>),
        reducer: MaybeReducer<'_, T>,
    ) -> Result<()> {
        let sums = 2 * count + 2;
        let mut dots = if reducer.is_some() { rec.unwritten(sums) } else { rec.scratch(sums) }?;
        self.dots(rec, (image.unwrap_or(x.view()), None), dots.view_mut(), reducer)?;
        self.add(rec, count, dots.view(), true, x)
    }

    fn add(
        &self,
        rec: &mut Recorder<'_>,
        count: usize,
        factors: View<'_, T>,
        removes: bool,
        mut y: ViewMut<'_, T>,
    ) -> Result<()> {
        self.runs(count, count.saturating_sub(1)).try_for_each(|run| {
            let launch = run.bind(rec.launch(COMBINE.of::<T>())).flag("keeps_y", removes || run.panel > 0);
            let launch = launch.flag("removes", removes).read("basis", &self.panels[run.panel]);
            launch.read("factors", factors).write("y", &mut y).invocations(run.packs)
        })
    }
}

/// Records the totals, over the whole system, of sums whose shares lie one sum after another.
pub(super) fn total<T: Scalar>(
    rec: &mut Recorder<'_>,
    shares: View<'_, T>,
    mut totals: ViewMut<'_, T>,
    reducer: MaybeReducer<'_, T>,
) -> Result<()> {
    let sums = totals.len();
    rec.launch(TOTALS.of::<T>()).read("shares", shares).write("totals", &mut totals).workgroups(sums)?;
    if let Some(reducer) = reducer {
        reducer.sum(rec, totals.cast())?;
    }
    Ok(())
}
