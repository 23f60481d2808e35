//! The product of a CSR matrix and a vector.

use super::Csr;
use crate::gpu::{Kernel, Launch, Tunable};
use crate::operator::{ApplyWithDot, Fusion, check_vectors};
use crate::scalar::SCALARS;
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut};

/// The entries that a member of a row's team loads at once.
static ROW_STEP: Tunable = Tunable::new("CSR_ROW_STEP", 8, 1);
/// The most entries of an average row for each member of its team.
static ROW_SHARE: Tunable = Tunable::new("CSR_ROW_SHARE", 8, 8);
/// The most workgroups when they also leave shares of a dot product.
static DOT_GROUPS: Tunable = Tunable::new("CSR_DOT_GROUPS", 4096, 1024);
/// Rows count as even while the longest is within this many times the average.
static EVEN_RATIO: Tunable = Tunable::new("CSR_EVEN_RATIO", 4, 4);
/// The steps of the merge path for each invocation of a tile.
static TILE_STEPS: Tunable = Tunable::new("CSR_TILE_STEPS", 4, 4);
/// The products that are summed ahead, so that a long row can cross them in one step.
static CHUNK: Tunable = Tunable::new("CSR_CHUNK", 16, 16);
static TILE_WORKGROUP: Tunable = Tunable::new("CSR_TILE_WORKGROUP", 128, 128);

const TEAMS: [&str; 6] = ["1", "2", "4", "8", "16", "32"];

/// Past this, even the largest team is too few for a row.
const LONGEST_TEAM_ROW: usize = 2048;

/// The invocations for each tile in `carries.wgsl`.
const CARRY_TEAM: usize = 8;

pub(super) static ROWS: Kernel =
    Kernel::new("sparse/csr/rows").types(&[SCALARS]).choices(&[("team", &TEAMS)]).tuning(&[&ROW_STEP]);
pub(super) static PARTITION: Kernel = Kernel::new("sparse/csr/partition");
pub(super) static TILES: Kernel =
    Kernel::new("sparse/csr/tiles").types(&[SCALARS]).workgroup(&TILE_WORKGROUP).tuning(&[&TILE_STEPS, &CHUNK]);
pub(super) static CARRIES: Kernel = Kernel::new("sparse/csr/carries").types(&[SCALARS]);

/// How the product is shared out, chosen once from the lengths of the rows.
pub(super) enum Plan {
    /// Each row has a team of this many invocations.
    Rows { team: usize },
    /// Tiles of this many steps of the merge path, and the row in which each starts.
    Tiles { steps: u32, rows: Array<u32> },
}

impl Plan {
    pub(super) fn new(offsets: &Array<u32>, entries: usize, longest_row: usize) -> Result<Self> {
        let (gpu, rows) = (offsets.gpu(), offsets.len() - 1);
        let average = entries.div_ceil(rows.max(1));
        if longest_row <= (gpu.tuned(&EVEN_RATIO) * average.max(4)).min(LONGEST_TEAM_ROW) {
            let team = average.div_ceil(gpu.tuned(&ROW_SHARE)).next_power_of_two();
            return Ok(Self::Rows { team: team.min(1 << (TEAMS.len() - 1)) });
        }
        let steps = gpu.tuned(&TILE_WORKGROUP) * gpu.tuned(&TILE_STEPS);
        let boundaries = (entries + rows).div_ceil(steps) + 1;
        let mut tile_rows = gpu.zeros(boundaries)?;
        let mut rec = gpu.record();
        let launch = rec.launch(PARTITION.plain()).param("tile_steps", steps as u32);
        launch.read("offsets", offsets).write("tile_rows", &mut tile_rows).invocations(boundaries)?;
        rec.submit()?;
        Ok(Self::Tiles { steps: steps as u32, rows: tile_rows })
    }
}

impl<T: Scalar> Csr<T> {
    /// Records y = alpha A x + beta y. With beta = 0, y is not read.
    pub fn multiply_add<'v>(
        &self,
        rec: &mut Recorder<'_>,
        alpha: T,
        x: impl Into<View<'v, T>>,
        beta: T,
        y: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (x, mut y) = (x.into(), y.into());
        check_vectors(self, x.len(), y.len())?;
        match &self.plan {
            Plan::Rows { .. } => {
                let groups = self.row_groups();
                let launch = self.launch_rows(rec, (alpha, x), (beta, y));
                launch.unused("partials").unused("stop").workgroups(groups)
            }
            Plan::Tiles { steps, rows } => {
                let tiles = rows.len() - 1;
                let mut carries = rec.scratch::<T>(tiles)?;
                let launch = self.bind_product(rec.launch(TILES.of::<T>()), (alpha, x), (beta, y.view_mut()));
                launch.read("tile_rows", rows).write("carries", &mut carries).workgroups(tiles)?;
                rec.launch(CARRIES.of::<T>())
                    .param("alpha", alpha)
                    .param("tile_steps", *steps)
                    .read("offsets", &self.offsets)
                    .read("tile_rows", rows)
                    .read("carries", &carries)
                    .write("y", y)
                    .invocations(tiles * CARRY_TEAM)
            }
        }
    }

    fn team(&self) -> usize {
        match self.plan {
            Plan::Rows { team } => team,
            Plan::Tiles { .. } => 1,
        }
    }

    fn row_groups(&self) -> usize {
        self.rows().div_ceil(Kernel::WORKGROUP / self.team())
    }

    fn launch_rows<'a, 'e>(
        &'a self,
        rec: &'a mut Recorder<'e>,
        x: (T, View<'a, T>),
        y: (T, ViewMut<'a, T>),
    ) -> Launch<'a, 'e> {
        self.bind_product(rec.launch(ROWS.of::<T>().with("team", TEAMS[self.team().ilog2() as usize])), x, y)
    }

    /// Binds the matrix and the arguments of `shaders/sparse/product.wgsl`.
    fn bind_product<'a, 'e>(
        &'a self,
        launch: Launch<'a, 'e>,
        (alpha, x): (T, View<'a, T>),
        (beta, y): (T, ViewMut<'a, T>),
    ) -> Launch<'a, 'e> {
        self.bind(launch)
            .param("alpha", alpha)
            .param("beta", beta)
            .flag("alpha_is_one", alpha == T::ONE)
            .flag("beta_is_zero", beta == T::ZERO)
            .read("x", x)
            .write("y", y)
    }
}

impl<T: Scalar> Operator<T> for Csr<T> {
    fn rows(&self) -> usize {
        self.rows()
    }

    fn columns(&self) -> usize {
        self.columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.multiply_add(rec, T::ONE, x, T::ZERO, y)
    }

    fn fusion(&self) -> Fusion<'_, T> {
        match self.plan {
            Plan::Rows { .. } => Fusion::Dot(self),
            Plan::Tiles { .. } => Fusion::None,
        }
    }
}

impl<T: Scalar> ApplyWithDot<T> for Csr<T> {
    fn shares(&self) -> usize {
        self.row_groups().clamp(1, self.gpu().tuned(&DOT_GROUPS))
    }

    fn apply_with_dot(
        &self,
        rec: &mut Recorder<'_>,
        x: View<'_, T>,
        y: ViewMut<'_, T>,
        shares: ViewMut<'_, T::Real>,
        stop: View<'_, u32>,
    ) -> Result<()> {
        let groups = shares.len();
        self.launch_rows(rec, (T::ONE, x), (T::ZERO, y)).write("partials", shares).read("stop", stop).workgroups(groups)
    }
}
