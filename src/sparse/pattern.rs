//! The places of a matrix's entries, which matrices with different values share.

use std::sync::{Arc, OnceLock, Weak};

use super::Csr;
use super::indices::index_sort;
use super::product::tiles::RowEnds;
use super::sections::{Section, cuts_on_device};
use super::select::Taken;
use crate::gpu::{Kernel, Launch, Tunable, block_on};
use crate::primitives::upper_bound;
use crate::{Array, Error, Gpu, Recorder, Result, View};

pub(super) static FIND: Kernel = Kernel::new("sparse/index/find");
pub(super) static PROFILE: Kernel = Kernel::new("sparse/index/profile");

/// Rows count as even while the longest is within this many times the average.
static EVEN_RATIO: Tunable = Tunable::new("CSR_EVEN_RATIO", 4, 4);

/// Past this, even the largest team is too few for a row.
const LONGEST_EVEN_ROW: usize = 2048;

/// Compressed rows whose columns ascend. Kernels trust these arrays, so users never get to write them.
pub(crate) struct Pattern {
    pub(super) width: usize,
    pub(crate) offsets: Array<u32>,
    pub(crate) columns: Array<u32>,
    pub(crate) profile: Profile,
    /// The row in which each section but the first starts. Without any, a pattern is never split.
    pub(super) cuts: Vec<usize>,
    sections: OnceLock<Vec<Section>>,
    row_ends: OnceLock<RowEnds>,
    /// The transposed pattern, and the entry of this one that each of its entries is.
    transposed: OnceLock<(Arc<Pattern>, Array<u32>)>,
}

/// What the host knows of a pattern.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub(crate) longest_row: usize,
    pub(super) has_empty_rows: bool,
    /// The first row whose place on the diagonal has no entry.
    pub(crate) gap_in_diagonal: Option<usize>,
}

impl Profile {
    /// What is safe to assume of a pattern that is only multiplied by.
    pub(super) const UNKNOWN: Self = Self { longest_row: usize::MAX, has_empty_rows: true, gap_in_diagonal: Some(0) };
}

/// The pattern that something was made from, which its new values must have too. It doesn't keep the pattern's memory.
#[derive(Clone, Debug)]
pub(crate) struct Origin(Weak<Pattern>);

impl Origin {
    pub(crate) fn of(pattern: &Arc<Pattern>) -> Self {
        Self(Arc::downgrade(pattern))
    }

    pub(crate) fn check<T>(&self, matrix: &Csr<T>) -> Result<()> {
        if self.0.as_ptr() == Arc::as_ptr(&matrix.pattern) {
            return Ok(());
        }
        Err(Error::invalid(
            "new values must come from the matrix that this was made from, or from one that `with_values` made of it",
        ))
    }
}

impl Pattern {
    pub(super) fn new(
        width: usize,
        offsets: Array<u32>,
        columns: Array<u32>,
        profile: Profile,
        cuts: Vec<usize>,
    ) -> Arc<Self> {
        let (sections, row_ends, transposed) = Default::default();
        Arc::new(Self { width, offsets, columns, profile, cuts, sections, row_ends, transposed })
    }

    /// Submits the work that fills the arrays, and waits for their profile.
    pub(super) async fn measured(
        rec: &mut Recorder<'_>,
        width: usize,
        offsets: Array<u32>,
        columns: Array<u32>,
    ) -> Result<Arc<Self>> {
        let mut facts = rec.gpu().zeros::<u32>(3)?;
        let launch = rec.launch(PROFILE.plain()).read("a_offsets", &offsets).read("a_columns", &columns);
        launch.param("width", width as u32).write("facts", &mut facts).invocations(offsets.len() - 1)?;
        let facts = rec.wait_for_async(facts.view()).await?;
        let profile = Profile {
            longest_row: facts[0] as usize,
            has_empty_rows: facts[1] != 0,
            gap_in_diagonal: (facts[2] != 0).then_some(!facts[2] as usize),
        };
        Self::profiled(rec, width, offsets, columns, profile).await
    }

    /// A pattern whose profile is known, or has a bound that will do. It submits and waits only if it is split.
    pub(super) async fn profiled(
        rec: &mut Recorder<'_>,
        width: usize,
        offsets: Array<u32>,
        columns: Array<u32>,
        profile: Profile,
    ) -> Result<Arc<Self>> {
        let cuts = cuts_on_device(rec, offsets.view(), columns.len()).await?;
        Ok(Self::new(width, offsets, columns, profile, cuts))
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        self.offsets.gpu()
    }

    pub(crate) fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn entries(&self) -> usize {
        self.columns.len()
    }

    /// The length of the average row, rounded up.
    pub(super) fn mean_row(&self) -> usize {
        self.entries().div_ceil(self.rows().max(1))
    }

    pub(super) fn has_even_rows(&self) -> bool {
        self.profile.longest_row <= (self.gpu().tuned(&EVEN_RATIO) * self.mean_row().max(4)).min(LONGEST_EVEN_ROW)
    }

    /// Fails unless the matrix is square, as `what` needs.
    pub(crate) fn check_square(&self, what: &str) -> Result<()> {
        crate::operator::check_square(what, self.rows(), self.width)
    }

    /// Binds the arrays of `#use sparse/pattern m=NAME`.
    pub(crate) fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>, name: &str) -> Launch<'a, 'e> {
        launch.read(&format!("{name}_offsets"), &self.offsets).read(&format!("{name}_columns"), &self.columns)
    }

    /// Begins a launch of a kernel that has no types, and knows this pattern as `a`.
    pub(crate) fn launch<'a, 'e>(&'a self, rec: &'a mut Recorder<'e>, kernel: &'static Kernel) -> Launch<'a, 'e> {
        self.bind(rec.launch(kernel.plain()), "a")
    }

    pub(crate) fn entry_rows(&self, rec: &mut Recorder<'_>) -> Result<Array<u32>> {
        rec.entry_rows(self.offsets.view(), self.entries())
    }

    /// The entry at each of these places, or `NOWHERE`. The rows are inside the matrix.
    pub(crate) fn find(
        &self,
        rec: &mut Recorder<'_>,
        rows: View<'_, u32>,
        columns: View<'_, u32>,
    ) -> Result<Array<u32>> {
        let mut entries = rec.unwritten(rows.len())?;
        let launch = self.launch(rec, &FIND).read("rows", rows).read("columns", columns);
        launch.write("entries", &mut entries).invocations(rows.len())?;
        Ok(entries)
    }

    /// Waits to learn whether a square pattern is its own transpose. `rows` has the row of each entry.
    pub(crate) fn is_symmetric(&self, rec: &mut Recorder<'_>, rows: View<'_, u32>) -> Result<bool> {
        let mirrored = self.find(rec, self.columns.view(), rows)?;
        block_on(rec.first_misfit(mirrored.view(), self.entries(), false)).map(|missing| missing.is_none())
    }

    /// The sections of a pattern that [is split](Self::is_split).
    pub(super) fn sections(&self) -> Result<&[Section]> {
        self.made_once(&self.sections, |rec| self.split(rec, 1)).map(Vec::as_slice)
    }

    /// The tables of the product by tiles.
    pub(super) fn row_ends(&self) -> Result<&RowEnds> {
        self.made_once(&self.row_ends, |rec| RowEnds::new(rec, self))
    }

    /// The compressed rows of the transpose, with the entry of this pattern that each of its entries comes from.
    pub(super) fn transpose(&self, rec: &mut Recorder<'_>) -> Result<Taken> {
        let (mut keys, mut order) = (rec.copied(self.columns.view())?, rec.sequence(0, self.entries())?);
        // Unlike scratch, these spares go on to hold this result and later ones.
        let (mut spare, mut columns) = (rec.unwritten(self.entries())?, rec.unwritten(self.entries())?);
        let sort = index_sort(self.width);
        sort.with_spares(rec, keys.view_mut(), Some(order.view_mut()), spare.view_mut(), columns.view_mut())?;
        upper_bound(rec, self.offsets.slice(1..)?, &order, &mut columns)?;
        Ok(Taken { offsets: rec.offsets_of(keys.view(), self.width)?, columns, sources: order })
    }

    /// The transposed pattern and the sources of its entries, which are made once and kept for products.
    pub(crate) fn kept_transpose(&self) -> Result<&(Arc<Self>, Array<u32>)> {
        self.made_once(&self.transposed, |rec| {
            let Taken { offsets, columns, sources } = self.transpose(rec)?;
            Ok((Self::new(self.rows(), offsets, columns, Profile::UNKNOWN, Vec::new()), sources))
        })
    }

    /// Makes a table when it is first wanted. That is a submission of its own, which nobody waits for,
    /// so it comes before the work that is being recorded.
    fn made_once<'a, V>(
        &self,
        cell: &'a OnceLock<V>,
        make: impl FnOnce(&mut Recorder<'_>) -> Result<V>,
    ) -> Result<&'a V> {
        if let Some(made) = cell.get() {
            return Ok(made);
        }
        let mut rec = self.gpu().record();
        let made = make(&mut rec)?;
        rec.submit()?;
        Ok(cell.get_or_init(|| made))
    }
}
