//! The values of a matrix, from a band or a sparse list, and how they reach a factorisation's arrays.

use super::dense::Copies;
use super::table::TaskSet;
use crate::error::check_length;
use crate::gpu::{Kernel, Sections, Tunable};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View};

static VALUES: Tunable = Tunable::new("VALUES", 16, 8);

pub(super) static SCATTER: Kernel = Kernel::new("banded/scatter").types(&[SCALARS]);
pub(super) static LARGEST: Kernel = Kernel::new("banded/largest").types(&[SCALARS]).tuning(&[&VALUES]);

/// The values of a matrix.
#[derive(Clone, Copy)]
pub(crate) enum Entries<'a, T> {
    /// In LAPACK's layout with zeros in the corners. Every partition has the band's bandwidths.
    Band(View<'a, T>),
    /// Each at a position of its own that the plan gave, or dropped if that is `u32::MAX`.
    Sparse { positions: View<'a, u32>, values: View<'a, T> },
}

impl<T: Scalar> Entries<'_, T> {
    /// Records clearing `state` and noting the size of the largest value in it.
    pub(super) fn measure(&self, rec: &mut Recorder<'_>, state: &mut Array<u32>) -> Result<()> {
        let (Self::Band(values) | Self::Sparse { values, .. }) = *self;
        let each = rec.gpu().tuned(&VALUES);
        rec.fill(&mut *state, 0)?;
        Sections::new(values.len()).of(values, 1).try_for_each(|section| {
            let launch = rec.launch(LARGEST.of::<T>()).read("values", values.rows(&section, 1)?);
            launch.write("state", &mut *state).invocations(section.len().div_ceil(each))
        })
    }

    /// Records writing the values to an array whose positions start at `first`. `from_band` copies its part of a band.
    pub(super) fn place(
        &self,
        rec: &mut Recorder<'_>,
        copies: Copies<'_>,
        from_band: &TaskSet,
        first: u32,
        destination: &mut Array<T>,
    ) -> Result<()> {
        match *self {
            Self::Band(band) => copies.record(rec, from_band, band, destination.view_mut()),
            Self::Sparse { positions, values } => {
                check_length("the list of values", values.len(), positions.len())?;
                for part in Sections::new(destination.len()).of(&*destination, 1) {
                    for section in Sections::new(values.len()).of(values, 1).of(positions, 1) {
                        rec.launch(SCATTER.of::<T>())
                            .param("first", first + part.start as u32)
                            .read("positions", positions.rows(&section, 1)?)
                            .read("values", values.rows(&section, 1)?)
                            .write("destination", destination.slice_mut(part.clone())?)
                            .invocations(section.len())?;
                    }
                }
                Ok(())
            }
        }
    }
}
