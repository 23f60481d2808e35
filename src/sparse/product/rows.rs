//! Products with a team of invocations for each row.

use super::{Operands, Values, is_storable};
use crate::gpu::shader::Target;
use crate::gpu::{Kernel, Launch, Tunable};
use crate::scalar::SCALARS;
use crate::sparse::Value;
use crate::sparse::layout::Bind;
use crate::{Gpu, Recorder, Result, Scalar, View, ViewMut, WgslType};

/// The terms that a member of a team loads at once.
static SMALL_BATCH: Tunable = Tunable::new("ROW_BATCH", 4, 1).fitted(batch);
static LARGE_BATCH: Tunable = Tunable::new("ROW_BATCH", 8, 1).fitted(batch);
/// 1 if whole batches have a loop of their own, without the checks that a row's last batch needs.
static TWO_LOOPS: Tunable = Tunable::new("ROW_WHOLE_BATCHES", 1, 0)
    .fitted(|loops, element, target| if target.is_slow_to_compile(element) { 0 } else { loops });
static ONE_LOOP: Tunable = Tunable::new("ROW_WHOLE_BATCHES", 0, 0);

fn batch(terms: u32, element: WgslType, target: &Target) -> u32 {
    if target.is_slow_to_compile(element) { 1 } else { terms }
}

/// The tuning for a layout whose teams leave each member about one batch.
pub(in crate::sparse) static ONE_BATCH: [&Tunable; 2] = [&LARGE_BATCH, &ONE_LOOP];
/// The tuning for a layout whose members walk along a row and take many instructions to find a column.
pub(in crate::sparse) static LARGE_BATCHES: [&Tunable; 2] = [&LARGE_BATCH, &TWO_LOOPS];
/// The tuning for the other layouts, which gain more from having registers to spare.
pub(in crate::sparse) static SMALL_BATCHES: [&Tunable; 2] = [&SMALL_BATCH, &TWO_LOOPS];

/// The most terms of an average row for each member of its team, where a row's slots lie together.
static SHARE: Tunable = Tunable::new("ROW_SHARE", 8, 8);
/// The most blocks of an average row of BCSR for each member of its team.
static BLOCK_SHARE: Tunable = Tunable::new("ROW_BLOCK_SHARE", 32, 32);
/// The most workgroups when they also leave shares of a dot product.
static DOT_GROUPS: Tunable = Tunable::new("ROW_DOT_GROUPS", 4096, 1024);

/// The most terms for one invocation in one launch, for the sake of Mesa's loop budget.
pub(in crate::sparse) const MOST_TERMS: usize = 16_384;

/// This many invocations keep a large GPU's memory busy.
const ENOUGH_INVOCATIONS: usize = 1 << 17;

/// Declares the kernel at `path`, which uses `sparse/product/rows`.
pub(in crate::sparse) const fn kernel(path: &'static str, tuning: &'static [&'static Tunable]) -> Kernel {
    Kernel::new(path)
        .types(&[SCALARS])
        .choices(&[("stored", &["full", "single", "half"])])
        .tuning(tuning)
        .only(is_storable)
}

/// What `small_quotient` in `teams.wgsl` multiplies by, to divide by `divisor`.
pub(in crate::sparse) fn reciprocal(divisor: usize) -> u32 {
    (1usize << 16).div_ceil(divisor) as u32
}

/// The parameters of `shaders/sparse/product/teams.wgsl`.
#[derive(Clone, Copy)]
pub(in crate::sparse) struct Teams {
    members: usize,
    stride: usize,
    /// The members that take turns along a row's positions, and the terms that a row has at one.
    along: usize,
    depth: usize,
}

impl Teams {
    /// Teams as near to `members` as a workgroup allows, whose members take turns.
    pub(super) fn sharing(members: usize, stride: usize) -> Self {
        let members = members.min(Kernel::WORKGROUP / stride).clamp(1, 32);
        Self { members, stride, along: members, depth: 1 }
    }

    /// For positions that are square blocks, of which an average row has `blocks`.
    pub(in crate::sparse) fn over_blocks(gpu: &Gpu, side: usize, blocks: usize, rows: usize) -> Self {
        let across = side.min(Kernel::WORKGROUP.isqrt());
        // A team should read at least 8 consecutive values, and there should be enough invocations in all.
        let least = 8usize
            .div_ceil(across * across)
            .max((blocks / 4).min(ENOUGH_INVOCATIONS / rows.saturating_mul(across).max(1)));
        let along = blocks.div_ceil(gpu.tuned(&BLOCK_SHARE)).max(least);
        let along = along.min(32 / across).min(Kernel::WORKGROUP / across / across);
        Self { members: across * along, stride: across, along, depth: side }
    }

    /// The members that take turns, and those that share a position.
    pub(in crate::sparse) fn along_and_across(self) -> (usize, usize) {
        (self.along, self.members / self.along)
    }

    /// For a layout in which a row's slots lie together, and an average row has `terms` of them.
    pub(in crate::sparse) fn along_rows(gpu: &Gpu, terms: usize) -> Self {
        Self::sharing(terms.div_ceil(gpu.tuned(&SHARE)), 1)
    }

    /// For a layout in which neighbouring slots belong to neighbouring rows. Rows are shared only if they are few.
    pub(in crate::sparse) fn across_rows(terms: usize, rows: usize) -> Self {
        Self::sharing((terms / 16).min(ENOUGH_INVOCATIONS / rows.max(1)), 16)
    }

    pub(in crate::sparse) fn group_rows(self) -> usize {
        Kernel::WORKGROUP / (self.members * self.stride) * self.stride
    }

    /// The workgroups that cover these rows.
    pub(in crate::sparse) fn groups(self, rows: usize) -> usize {
        rows.div_ceil(self.group_rows())
    }

    pub(in crate::sparse) fn bind<'a, 'e>(self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        let launch = launch.param("members", self.members as u32).param("stride", self.stride as u32);
        let launch = launch.param("members_reciprocal", reciprocal(self.members));
        launch.param("stride_reciprocal", reciprocal(self.stride)).param("group_rows", self.group_rows() as u32)
    }

    /// The parameters of `shaders/sparse/product/terms.wgsl`, for a launch from a position and a term at it.
    pub(in crate::sparse) fn bind_terms<'a, 'e>(
        self,
        launch: Launch<'a, 'e>,
        position: usize,
        term: usize,
    ) -> Launch<'a, 'e> {
        let launch = launch.param("first_position", position as u32).param("first_across", term as u32);
        launch.param("end_position", (position + MOST_TERMS * self.along) as u32).param("zero", 0u32)
    }
}

/// A product by one of the [`kernel`]s.
pub(in crate::sparse) struct Rows<'a> {
    pub(in crate::sparse) kernel: &'static Kernel,
    pub(in crate::sparse) layout: &'a dyn Bind,
    pub(in crate::sparse) teams: Teams,
    /// The positions of the longest row.
    pub(in crate::sparse) longest: usize,
}

impl Rows<'_> {
    /// Where each launch starts: at which position in a row, and which term at a position.
    fn starts(&self) -> impl Iterator<Item = (usize, usize)> {
        let ((along, across), depth) = (self.teams.along_and_across(), self.teams.depth);
        let positions = (0..self.longest.max(1)).step_by(MOST_TERMS * along);
        positions.flat_map(move |position| (0..depth).step_by(across).map(move |term| (position, term)))
    }

    fn launch<'a, 'e, T: Value>(
        &'a self,
        rec: &'a mut Recorder<'e>,
        values: Values<'a, T>,
        operands: Operands<'a, T>,
        (first_position, first_across): (usize, usize),
    ) -> Launch<'a, 'e> {
        let launch = rec.launch(self.kernel.of::<T>().with("stored", values.name()));
        let launch = operands.bind(values.bind(self.teams.bind(self.layout.bind(launch))));
        let terms = self.longest.div_ceil(self.teams.along).min(MOST_TERMS);
        self.teams.bind_terms(launch, first_position, first_across).steps(terms)
    }

    pub(super) fn multiply<T: Value>(
        &self,
        rec: &mut Recorder<'_>,
        values: Values<'_, T>,
        mut operands: Operands<'_, T>,
    ) -> Result<()> {
        let groups = self.teams.groups(operands.y.len());
        self.starts().try_for_each(|first| {
            self.launch(rec, values, operands.next_term(), first)
                .param("first_row", 0u32)
                .unused("partials")
                .unused("stop")
                .workgroups(groups)
        })
    }

    /// The shares that a dot product comes in, if one launch can make it along with the product.
    pub(in crate::sparse) fn dot_shares(&self, gpu: &Gpu, rows: usize) -> Option<usize> {
        let Teams { members, along, .. } = self.teams;
        let most_rounds = MOST_TERMS / (self.longest.div_ceil(along) + members);
        let groups = self.teams.groups(rows).max(1);
        (most_rounds > 0 && self.starts().count() == 1)
            .then(|| groups.min(gpu.tuned(&DOT_GROUPS)).max(groups.div_ceil(most_rounds)))
    }

    /// Records y = A x, and the shares of re(conj(x[first_row..]) · y), unless `stop[0]` is set.
    pub(in crate::sparse) fn multiply_with_dot<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        values: Values<'_, T>,
        operands: Operands<'_, T>,
        first_row: usize,
        shares: ViewMut<'_, T::Real>,
        stop: View<'_, u32>,
    ) -> Result<()> {
        let groups = shares.len();
        self.launch(rec, values, operands, (0, 0))
            .param("first_row", first_row as u32)
            .write("partials", shares)
            .read("stop", stop)
            .workgroups(groups)
    }
}
