//! y = alpha A x + beta y, in the two ways that the formats share it out.
//!
//! - By `rows`, a team of 1 to 32 invocations takes each row, and the same launch can make a solver's dot product. CSR goes
//!   this way if its longest row is within four times the average and has at most 2,048 entries. So do all the other formats
//!   but COO.
//! - By `tiles`, each workgroup takes the same number of entries, and a second launch finishes the rows that were split. This
//!   serves any other CSR, all CSR of `i32`, COO, and the COO within HYB and sliced ELL.

pub(super) mod popular;
pub(super) mod rows;
pub(super) mod terms;
pub(super) mod tiles;

use std::ops::Range;

use rows::Rows;
use tiles::Tiles;

use super::Value;
use crate::error::check_length;
use crate::gpu::Launch;
use crate::gpu::shader::Variant;
use crate::{Recorder, Result, View, ViewMut};

/// How a product is shared out.
pub(super) enum Schedule<'a> {
    /// A team for each row.
    Rows(Rows<'a>),
    /// Equal numbers of entries for each workgroup.
    Tiles(Tiles<'a>),
}

/// The values in a layout's slots.
#[derive(Clone, Copy)]
pub(super) enum Values<'a, T> {
    Full(View<'a, T>),
    /// Parts of `f32`, or with `halves` of `f16`.
    Narrow {
        words: View<'a, u32>,
        halves: bool,
    },
    /// Every value is 1, and none is stored. Only the product by tiles takes this.
    Ones,
}

/// Whether a variant's type can have its values stored as it says.
fn is_storable(variant: &Variant) -> bool {
    variant.element().is_some_and(|element| {
        !(variant.has("single") && element.real_part().bytes == 4 || variant.has("half") && element.is_i32())
    })
}

impl<'a, T: Value> Values<'a, T> {
    /// The values in a range of slots, which starts at a multiple of four.
    fn of(self, slots: &Range<usize>) -> Result<Self> {
        Ok(match self {
            Self::Full(values) => Self::Full(values.rows(slots, 1)?),
            Self::Narrow { words, halves } => {
                let run_words = size_of::<T>() / T::WGSL.real_part().bytes * if halves { 2 } else { 4 };
                Self::Narrow { words: words.rows(&(slots.start / 4..slots.end.div_ceil(4)), run_words)?, halves }
            }
            Self::Ones => Self::Ones,
        })
    }

    /// The value of the kernels' choice `stored`.
    fn name(&self) -> &'static str {
        match self {
            Self::Full(_) => "full",
            Self::Narrow { halves: false, .. } => "single",
            Self::Narrow { halves: true, .. } => "half",
            Self::Ones => "ones",
        }
    }

    fn bind<'l, 'e>(self, launch: Launch<'l, 'e>) -> Launch<'l, 'e>
    where
        'a: 'l,
    {
        match self {
            Self::Full(values) => launch.read("values", values),
            Self::Narrow { words, .. } => launch.read("values", words),
            Self::Ones => launch,
        }
    }
}

/// The arguments of `shaders/sparse/product/vectors.wgsl`.
pub(super) struct Operands<'a, T> {
    pub(super) alpha: T,
    pub(super) x: View<'a, T>,
    pub(super) beta: T,
    pub(super) y: ViewMut<'a, T>,
}

impl<'a, T: Value> Operands<'a, T> {
    /// For y = A x.
    pub(super) fn plain(x: View<'a, T>, y: ViewMut<'a, T>) -> Self {
        Self { alpha: T::ONE, x, beta: T::ZERO, y }
    }

    /// Fails unless the vectors suit a matrix of this shape, before any of its launches has changed y.
    pub(super) fn check(&self, rows: usize, columns: usize) -> Result<()> {
        check_length("the vector x", self.x.len(), columns)?;
        check_length("the vector y", self.y.len(), rows)?;
        self.x.check_on(self.y.view().gpu(), "the vector x")?;
        self.y.check_apart_from(self.x, "`x` and `y` of a sparse product")
    }

    /// The operands for one of several terms of A. The later ones add to what is in y.
    pub(super) fn next_term(&mut self) -> Operands<'_, T> {
        let beta = std::mem::replace(&mut self.beta, T::ONE);
        Operands { alpha: self.alpha, x: self.x, beta, y: self.y.view_mut() }
    }

    pub(super) fn bind<'l, 'e>(self, launch: Launch<'l, 'e>) -> Launch<'l, 'e>
    where
        'a: 'l,
    {
        launch
            .param("alpha", self.alpha)
            .param("beta", self.beta)
            .flag("alpha_is_one", self.alpha == T::ONE)
            .flag("beta_is_zero", self.beta == T::ZERO)
            .read("x", self.x)
            .write("y", self.y)
    }
}

/// Records a product whose operands have been checked.
pub(super) fn multiply<T: Value>(
    rec: &mut Recorder<'_>,
    schedule: Schedule<'_>,
    values: Values<'_, T>,
    operands: Operands<'_, T>,
) -> Result<()> {
    match schedule {
        Schedule::Rows(rows) => rows.multiply(rec, values, operands),
        Schedule::Tiles(tiles) => tiles.multiply(rec, values, operands),
    }
}
