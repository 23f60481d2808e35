//! The axpy family. As in BLAS, a vector whose factor is 0 is not read, so it may hold NaNs.

use crate::error::check_length;
use crate::gpu::Kernel;
use crate::scalar::NUMBERS;
use crate::{Number, Recorder, Result, View, ViewMut};

pub(super) static COMBINE: Kernel = Kernel::new("dense/combine").types(&[NUMBERS]);
pub(super) static MULTIPLY: Kernel = Kernel::new("dense/multiply").types(&[NUMBERS]);

/// Records y = a y. With a = 0, y is not read.
pub fn scale<'v, T: Number>(rec: &mut Recorder<'_>, a: T, y: impl Into<ViewMut<'v, T>>) -> Result<()> {
    combine(rec, None, (a, y.into()), None)
}

/// Records y = a x + y.
pub fn axpy<'v, T: Number>(
    rec: &mut Recorder<'_>,
    a: T,
    x: impl Into<View<'v, T>>,
    y: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    axpby(rec, a, x, T::ONE, y)
}

/// Records y = x + a y.
pub fn xpay<'v, T: Number>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    a: T,
    y: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    axpby(rec, T::ONE, x, a, y)
}

/// Records y = a x + b y. A vector whose factor is 0 is not read, so it may hold NaNs.
pub fn axpby<'v, T: Number>(
    rec: &mut Recorder<'_>,
    a: T,
    x: impl Into<View<'v, T>>,
    b: T,
    y: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    combine(rec, Some((a, x.into())), (b, y.into()), None)
}

/// Records y = a x + b y + c z. A vector whose factor is 0 is not read.
pub fn axpbypcz<'v, T: Number>(
    rec: &mut Recorder<'_>,
    a: T,
    x: impl Into<View<'v, T>>,
    b: T,
    y: impl Into<ViewMut<'v, T>>,
    c: T,
    z: impl Into<View<'v, T>>,
) -> Result<()> {
    combine(rec, Some((a, x.into())), (b, y.into()), Some((c, z.into())))
}

/// Records `product[i] = x[i] · y[i]`.
pub fn multiply<'v, T: Number>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    y: impl Into<View<'v, T>>,
    product: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    let (x, y, product) = (x.into(), y.into(), product.into());
    check_length("the vector y", y.len(), x.len())?;
    check_length("the product", product.len(), x.len())?;
    rec.launch(MULTIPLY.of::<T>()).read("x", x).read("y", y).write("product", product).invocations(x.packs())
}

/// Records `y[i] = x[i] · y[i]`.
pub fn multiply_in_place<'v, T: Number>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    y: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    let (x, y) = (x.into(), y.into());
    check_length("the vector y", y.len(), x.len())?;
    rec.launch(MULTIPLY.of::<T>()).read("x", x).unused("y").write("product", y).invocations(x.packs())
}

type Term<'v, T> = Option<(T, View<'v, T>)>;

fn combine<'v, T: Number>(
    rec: &mut Recorder<'_>,
    x: Term<'v, T>,
    (b, y): (T, ViewMut<'v, T>),
    z: Term<'v, T>,
) -> Result<()> {
    let packs = y.view().packs();
    for (name, term) in [("the vector x", x), ("the vector z", z)] {
        if let Some((_, vector)) = term {
            check_length(name, vector.len(), y.len())?;
        }
    }
    let [(a, x), (c, z)] = [x, z].map(|term| term.filter(|&(factor, _)| factor != T::ZERO).unzip());
    rec.launch(COMBINE.of::<T>())
        .param("a", a.unwrap_or(T::ZERO))
        .param("b", b)
        .param("c", c.unwrap_or(T::ZERO))
        .flag("reads_y", b != T::ZERO)
        .read_some("x", x)
        .read_some("z", z)
        .write("y", y)
        .invocations(packs)
}
