//! The list of every kernel.

use crate::gpu::{self, Kernel};
use crate::{Element, Gpu, Result};

/// A group of kernels that [`Gpu::precompile`] can compile ahead of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// Copying, filling and converting arrays.
    Arrays,
    /// [`primitives`](crate::primitives).
    #[cfg(feature = "primitives")]
    Primitives,
    /// [`dense`](crate::dense).
    #[cfg(feature = "dense")]
    Dense,
    /// [`sparse`](crate::sparse).
    #[cfg(feature = "sparse")]
    Sparse,
    /// [`solve`](crate::solve). A solve also uses the arrays, dense and sparse families.
    #[cfg(feature = "solve")]
    Solve,
    /// [`banded`](crate::banded).
    #[cfg(feature = "banded")]
    Banded,
    /// [`bits`](crate::bits), for any element type.
    #[cfg(feature = "bits")]
    Bits,
    /// [`compress`](crate::compress), for any element type. It also uses the arrays and primitives families.
    #[cfg(feature = "compress")]
    Compress,
    /// [`lattice`](crate::lattice), for any element type. A model with rate laws or events also compiles a kernel of its own.
    #[cfg(feature = "lattice")]
    Lattice,
}

pub(crate) static FAMILIES: &[(Family, &[&Kernel])] = &[
    (Family::Arrays, gpu::KERNELS),
    #[cfg(feature = "primitives")]
    (Family::Primitives, crate::primitives::KERNELS),
    #[cfg(feature = "dense")]
    (Family::Dense, crate::dense::KERNELS),
    #[cfg(feature = "sparse")]
    (Family::Sparse, crate::sparse::KERNELS),
    #[cfg(feature = "solve")]
    (Family::Solve, crate::solve::KERNELS),
    #[cfg(feature = "solve")]
    (Family::Solve, crate::solve::PRECONDITIONER_KERNELS),
    #[cfg(feature = "solve")]
    (Family::Solve, crate::solve::MULTIGRID_KERNELS),
    #[cfg(feature = "solve")]
    (Family::Solve, crate::solve::DIRECT_KERNELS),
    #[cfg(feature = "solve")]
    (Family::Solve, crate::solve::EIGEN_KERNELS),
    #[cfg(all(feature = "solve", feature = "cluster"))]
    (Family::Solve, crate::cluster::KERNELS),
    #[cfg(feature = "banded")]
    (Family::Banded, crate::banded::KERNELS),
    #[cfg(feature = "bits")]
    (Family::Bits, crate::bits::KERNELS),
    #[cfg(feature = "compress")]
    (Family::Compress, crate::compress::KERNELS),
    #[cfg(feature = "lattice")]
    (Family::Lattice, crate::lattice::KERNELS),
];

impl Gpu {
    /// Compiles a family's kernels for the element type `T` now, so that their first use doesn't pause.
    /// Otherwise each is compiled when it is first recorded.
    ///
    /// ```
    /// let gpu = lanework::Gpu::open()?;
    /// gpu.precompile::<u32>(lanework::Family::Arrays)?;
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn precompile<T: Element>(&self, family: Family) -> Result<()> {
        let kernels = FAMILIES.iter().filter(|(listed, _)| *listed == family).flat_map(|(_, kernels)| *kernels);
        // Operations on any type use helper kernels on words, and complex ones use kernels on their parts.
        let wanted = [None, Some(T::WGSL), Some(u32::WGSL), T::WGSL.part.copied()];
        let kernels = kernels.filter(|kernel| !kernel.is_generated());
        let variants = kernels.flat_map(|kernel| kernel.combinations()).filter(|variant| !variant.takes_user_wgsl());
        variants.filter(|variant| wanted.contains(&variant.element())).try_for_each(|variant| self.compile(&variant))
    }
}
