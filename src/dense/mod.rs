//! Operations on device vectors, which are recorded without waiting, and factorisations of dense matrices.
//! Each gives the same bits on every run.
//!
//! ```
//! use lanework::dense;
//!
//! let gpu = lanework::Gpu::open()?;
//! let (x, mut y) = (gpu.upload(&[1.0f32, 2.0])?, gpu.upload(&[1.0f32, 0.0])?);
//! let mut length = gpu.zeros(1)?;
//! let mut rec = gpu.record();
//! dense::axpy(&mut rec, 2.0, &x, &mut y)?;
//! dense::norm(&mut rec, &y, &mut length)?;
//! rec.submit()?;
//! assert!((length.to_vec()?[0] - 5.0).abs() < 1e-6);
//! # Ok::<(), lanework::Error>(())
//! ```
//!
//! # From PARALUTION
//!
//! | `LocalVector` | Here |
//! |---|---|
//! | `Zeros`, `Ones`, `SetValues` | `Recorder::fill` |
//! | `SetRandom` | `primitives::Random` |
//! | `CopyFrom`, with or without offsets | `Recorder::copy`, on views of any range |
//! | `CopyFromFloat`, `CopyFromDouble` | `Recorder::convert`, between real types or between complex ones |
//! | `Permute`, `PermuteBackward` | `primitives::scatter`, `primitives::gather` |
//! | `Restriction`, `Prolongation` | `Aggregates` |
//! | `AddScale`, `ScaleAdd`, `ScaleAddScale`, `ScaleAdd2`, `Scale` | `axpy`, `xpay`, `axpby`, `axpbypcz`, `scale` |
//! | `Dot`, `DotNonConj` | `dot`, `dot_unconjugated` |
//! | `Norm`, `Asum`, `Amax` | `norm`, `one_norm`, and `max_norm` with `arg_max_abs` |
//! | `Reduce` | `primitives::reduce` with `Sum` |
//! | `PointWiseMult`, `Power` | `multiply`, `multiply_in_place`, `power` |
//! | `ExclusiveScan` | `primitives::scan::exclusive` with `Sum` |

mod aggregates;
mod combine;
mod factor;
mod norms;
mod power;
pub(crate) mod sums;

pub use aggregates::Aggregates;
pub use combine::{axpby, axpbypcz, axpy, multiply, multiply_in_place, scale, xpay};
pub use factor::{Inverse, Lu, Qr};
pub use norms::{arg_max_abs, max_norm, norm, one_norm};
pub use power::power;
pub use sums::{dot, dot_unconjugated};

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[
    &combine::COMBINE,
    &combine::MULTIPLY,
    &factor::PANEL,
    &factor::TRIANGLE,
    &factor::UPDATE,
    &factor::REFLECT,
    &factor::PRODUCT,
    &factor::CORNER,
    &sums::DOT,
    &sums::TOTAL,
    &sums::NORM_SQUARES,
    &sums::NORM,
    &norms::MAGNITUDES,
    &power::POWER,
];
