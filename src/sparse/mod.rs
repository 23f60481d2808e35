//! Sparse matrices on the device.
//!
//! A [`Csr`] is built from host triplets, from device arrays or by an [`Assembly`], and has the operations on matrices.
//! A [`Matrix`] is a copy of one in any [`Format`], for the fastest products. Both are [`Operator`](crate::Operator)s.
//!
//! Operations that make a matrix return it:
//!
//! ```
//! use lanework::io::Triplets;
//! use lanework::sparse::{Csr, Region};
//!
//! // 4 1
//! // 3 2
//! let gpu = lanework::Gpu::open()?;
//! let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[4.0f32, 1.0, 3.0, 2.0])?)?;
//! assert_eq!(a.region(Region::Lower)?.values().to_vec()?, [4.0, 3.0, 2.0]);
//! assert_eq!(a.drop_small(1.5)?.entries(), 3);
//! assert_eq!(a.filter(&gpu.upload(&[0, 1, 1, 0])?)?.values().to_vec()?, [1.0, 3.0]);
//! assert_eq!(a.permute(&gpu.upload(&[1, 0])?)?.values().to_vec()?, [2.0, 3.0, 1.0, 4.0]);
//! assert_eq!(a.select(&gpu.upload(&[1])?, &gpu.upload(&[1, 0])?)?.values().to_vec()?, [2.0, 3.0]);
//! assert_eq!(a.rounded::<f64>()?.values().to_vec()?, [4.0, 1.0, 3.0, 2.0]);
//! assert_eq!((a.gershgorin_bounds()?, a.find_non_finite()?), ((-1.0, 5.0), None));
//! # Ok::<(), lanework::Error>(())
//! ```
//!
//! Those that keep its pattern or fill an array are recorded:
//!
//! ```
//! # use lanework::{io::Triplets, sparse::Csr};
//! # let gpu = lanework::Gpu::open()?;
//! # let mut a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[4.0f32, 1.0, 3.0, 2.0])?)?;
//! let (reciprocals, mut diagonal, mut column) = (a.inverse_diagonal()?, gpu.zeros(2)?, gpu.zeros(2)?);
//! let mut rec = gpu.record();
//! a.scale_rows(&mut rec, &reciprocals)?;
//! a.diagonal(&mut rec, &mut diagonal)?;
//! a.column(&mut rec, 0, &mut column)?;
//! rec.submit()?;
//! assert_eq!((diagonal.to_vec()?, column.to_vec()?), (vec![1.0, 1.0], vec![1.0, 1.5]));
//! # Ok::<(), lanework::Error>(())
//! ```
//!
//! # From PARALUTION
//!
//! | PARALUTION | lanework |
//! |---|---|
//! | `paralution_get_platform_ocl`, `paralution_get_device_ocl` | `Adapter::list`, `GpuBuilder::adapter` |
//! | `paralution_info_ocl` | `Gpu::adapter`, `Gpu::capabilities`, `lanework info` |
//! | `paralution_init_ocl`, `paralution_stop_ocl` | `Gpu::open`; dropping the last handle |
//! | `paralution_set_kernels_ocl` | `Gpu::precompile::<T>(Family::Sparse)` |
//! | `paralution_get_kernel_ocl` for double, float and int | The type `T` of a call: `f64`, `f32` or `i32`. Its kernel is compiled on first use. |
//! | `_paralution_init_base_ocl_vector` | `Gpu::zeros`, `Gpu::upload` |
//! | `_paralution_init_base_ocl_matrix` | `Matrix::new`, with a `Format` chosen at run time: `Csr`, `Mcsr`, `Bcsr`, `Coo`, `Dia`, `Ell`, `Hyb` or `Dense` |
//! | Cuthill-McKee, its reverse and the connectivity order | `ordering::cuthill_mckee`, `reverse_cuthill_mckee`, `by_connectivity` |
//!
//! PARALUTION logs a refused conversion and leaves the matrix in CSR, while here it is an error. Its DIA and dense conversions
//! keep one of several entries at a place, where these add them up. Its DIA must be square.

mod add;
mod apply;
mod assembly;
mod blocked;
mod colouring;
mod csr;
mod edit;
mod indices;
mod layout;
mod lines;
mod magnitudes;
mod matrix;
mod multiply;
pub mod ordering;
mod pattern;
mod plan;
mod product;
mod sections;
mod select;
mod several_vectors;
mod sizes;
mod slots;
mod stencil;
mod storage;
mod transpose;
mod triangular;
mod unpack;
mod validate;

pub use assembly::Assembly;
pub use colouring::Colouring;
pub use csr::{Csr, check_declared_size};
pub use edit::Region;
pub use matrix::Matrix;
pub use stencil::Stencil;
pub use storage::{Format, Precision, Storage};
pub use triangular::{Triangle, Triangular};
pub(crate) use validate::find_non_finite;

pub(crate) use blocked::{BlockPattern, Blocked};
pub(crate) use indices::NOWHERE;
pub(crate) use pattern::{Origin, Pattern};
pub(crate) use triangular::{Levels, Stages};

use crate::Value;
use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[
    &add::FLAG_NEW,
    &add::UNITE,
    &assembly::HEADS,
    &several_vectors::BLOCK,
    &blocked::EXPAND,
    &blocked::MULTIPLY,
    &blocked::SAMPLE,
    &colouring::CONSULT,
    &colouring::DECIDE,
    &edit::CHANGE,
    &indices::BOUNDS,
    &indices::ENTRY_ROWS,
    &indices::SEQUENCE,
    &indices::TALLY,
    &layout::LOAD,
    &layout::STORE,
    &layout::bcsr::LEADERS,
    &layout::bcsr::PLACES,
    &layout::bcsr::PRODUCT,
    &layout::coo::OVERHANG,
    &layout::csr::PRODUCT,
    &layout::dense::PRODUCT,
    &layout::dia::DIAGONALS,
    &layout::dia::PRODUCT,
    &layout::ell::PRODUCT,
    &layout::mcsr::PRODUCT,
    &layout::sell::COLUMNS,
    &layout::sell::PRODUCT,
    &layout::sell::SHAPES,
    &lines::INVERT,
    &lines::LINE,
    &magnitudes::DISCS,
    &magnitudes::LARGEST,
    &magnitudes::WEIGH,
    &multiply::EXPAND,
    &multiply::LIST,
    &multiply::LONG.columns,
    &multiply::LONG.values,
    &multiply::MARK,
    &multiply::NARROW.columns,
    &multiply::NARROW.values,
    &multiply::PIECES,
    &multiply::WIDE.columns,
    &multiply::WIDE.values,
    &sections::CLIP_OFFSETS,
    &pattern::FIND,
    &pattern::PROFILE,
    &product::tiles::CARRIES,
    &product::tiles::COO,
    &product::tiles::CSR,
    &product::tiles::LIST_ROWS,
    &product::tiles::MARK_ROWS,
    &select::FLAG_PRESENT,
    &select::FLAG_REGION,
    &select::REPEATS,
    &select::ROW_LENGTHS,
    &select::ROW_SOURCES,
    &sizes::SIZES,
    &transpose::CONJUGATE,
    &triangular::ENTRY_LEVELS,
    &triangular::INNER,
    &triangular::SPLIT,
    &triangular::LEVELS,
    &triangular::SOLVE,
    &validate::DISORDER,
    &validate::MAGNITUDES,
];
