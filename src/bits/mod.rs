//! Matrices of bits, over GF(2) and the Boolean semiring.
//!
//! A [`BitMatrix`] lives on the device, and a [`HostBitMatrix`] on the host. [`Product`] multiplies, [`Elimination`]
//! gives ranks, echelon forms, solutions and inverses over GF(2), and [`EchelonBatch`] reduces many small matrices at
//! once. [`DistanceSearch`] bounds the distance of a code. [`BitReader`] and [`BitWriter`] handle files.
//!
//! ```
//! use lanework::bits::{BitMatrix, Elimination, HostBitMatrix, Product, Semiring};
//!
//! let gpu = lanework::Gpu::open()?;
//! // The parity checks of the Hamming code.
//! let checks = BitMatrix::new(&gpu, &HostBitMatrix::from_fn(3, 7, |row, column| (column + 1) >> row & 1 == 1)?)?;
//! let generator = Elimination::new().null_space(&checks)?;
//! assert_eq!(generator.rows(), 4);
//!
//! let mut syndromes = BitMatrix::zeros(&gpu, 4, 3)?;
//! let mut rec = gpu.record();
//! Product::new(Semiring::Gf2).transpose_b(true).multiply(&mut rec, &generator, &checks, &mut syndromes)?;
//! rec.submit()?;
//! assert_eq!(syndromes.count_ones()?, 0);
//! # Ok::<(), lanework::Error>(())
//! ```
//!
//! # Past one binding
//!
//! Every operation but [`EchelonBatch`] takes a larger matrix a section of rows at a time. The arrays below are not
//! split. Past one binding they take several at once, and the result is [`Error::Limit`](crate::Error::Limit) if the
//! adapter has no more.
//!
//! | Not split | Fits a binding of 128 MiB up to | Of 2 GiB |
//! |---|--:|--:|
//! | One row of a matrix | 2³⁰ columns | Any |
//! | The pivot search of an elimination, at 32 bytes a row | 4 million rows | 67 million |
//! | The indices of `select_columns`, and so `pluq` and `null_space` | 33 million columns | 536 million |
//! | The stack of an `EchelonBatch` | 128 MiB | 2 GiB |

mod arrange;
mod block;
mod closure;
mod distance;
mod eliminate;
#[cfg(feature = "files")]
mod files;
mod host;
mod matrix;
mod place;
mod product;
mod query;
mod sections;
mod transpose;

pub use distance::{DistanceBound, DistanceProgress, DistanceSearch};
pub use eliminate::{Echelon, EchelonBatch, Elimination, Pluq, Progress, Triangle};
#[cfg(feature = "files")]
pub use files::{BitFile, BitFormat, BitReader, BitWriter};
pub use host::HostBitMatrix;
pub use matrix::BitMatrix;
pub use product::{Product, Semiring};

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[
    &place::PLACE,
    &transpose::TRANSPOSE,
    &arrange::SELECT_ROWS,
    &arrange::SELECT_COLUMNS,
    &arrange::KRONECKER,
    &query::COUNT,
    &query::FIRST_DIAGONAL,
    &product::cubic::ROWS,
    &product::cubic::DOTS,
    &product::strassen::SUM,
    &product::survey::SURVEY,
    &product::tables::SELECTORS,
    &product::tables::SMALL.kernel,
    &product::tables::LARGE.kernel,
    &product::tables::TALL.kernel,
    &closure::PATHS,
    &distance::trials::WEIGH,
    &eliminate::panels::SEARCH,
    &eliminate::panels::MIXES,
    &eliminate::panels::COMMIT,
    &eliminate::panels::LOWER,
    &eliminate::panels::UNUSED_ROWS,
    &eliminate::panels::FIRST_COLUMN,
];
