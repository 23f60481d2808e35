//! Several GPUs, on one machine or many.
//!
//! A [`Cluster`] is one rank's end of a group in which each rank drives one GPU. The ranks are the processes of an MPI
//! job, with the feature `mpi`, or [threads](on_threads) of this process. A [`Matrix`] has its rows spread over them,
//! and runs under the solvers of [`solve`](crate::solve).

#[cfg(feature = "solve")]
mod auto;
#[cfg(feature = "solve")]
mod block_jacobi;
mod collectives;
mod failures;
#[cfg(feature = "lattice")]
mod lattice;
#[cfg(feature = "solve")]
mod matrix;
#[cfg(feature = "mpi")]
pub(crate) mod mpi;
#[cfg(feature = "solve")]
mod multigrid;
mod post;
mod reducer;
mod threads;

use std::cell::RefCell;
use std::fmt;
use std::ops::{Range, Sub};
use std::rc::Rc;

#[cfg(feature = "solve")]
pub use block_jacobi::BlockJacobi;
#[cfg(feature = "solve")]
pub use matrix::Matrix;
#[cfg(feature = "solve")]
pub use multigrid::{Multigrid, MultigridOptions};
pub use threads::on_threads;

use crate::{Gpu, GpuBuilder, Result};
use post::{Post, Transport};

#[cfg(feature = "solve")]
pub(crate) static KERNELS: &[&crate::gpu::Kernel] = &[&matrix::halo::ADD_AT];

/// One rank's end of a group of ranks. Clones share it, and it stays on the thread that made it.
///
/// A method that is called collective must be called by every rank, in the same order.
///
/// ```
/// let lists = lanework::cluster::on_threads(3, |cluster| {
///     let gpu = cluster.open(&lanework::Gpu::builder())?;
///     let own = gpu.upload(&[cluster.rank() as u32])?.to_vec()?;
///     cluster.all_gather(&own)
/// })?;
/// assert_eq!(lists[0], [[0], [1], [2]]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone)]
pub struct Cluster {
    rank: usize,
    size: usize,
    /// The rank's number among those on its machine.
    local_rank: usize,
    post: Rc<RefCell<Post>>,
}

/// What a rank has sent to others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The number of messages.
    pub messages: u64,
    /// Their contents, without the envelopes that the transport adds.
    pub bytes: u64,
}

impl Sub for Traffic {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            messages: self.messages.saturating_sub(earlier.messages),
            bytes: self.bytes.saturating_sub(earlier.bytes),
        }
    }
}

impl Cluster {
    fn new(transport: Box<dyn Transport>, rank: usize, size: usize, local_rank: usize) -> Self {
        Self { rank, size, local_rank, post: Rc::new(RefCell::new(Post::new(transport, size))) }
    }

    /// A group of one, for code that also runs without others.
    pub fn alone() -> Self {
        threads::Mailboxes::of(1).remove(0).into_cluster()
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// This rank's share of `count` items that are dealt out in order, as evenly as possible. It may be empty.
    pub fn share(&self, count: usize) -> Range<usize> {
        self.share_of(self.rank, count)
    }

    pub(crate) fn share_of(&self, rank: usize, count: usize) -> Range<usize> {
        let start = |rank: usize| count / self.size * rank + rank.min(count % self.size);
        start(rank)..start(rank + 1)
    }

    /// Opens this rank's GPU. The ranks on a machine take the fastest kind of its adapters in turn, among those that a
    /// scheduler assigned, and share them if there are too few. A name in `options` narrows the choice, and an index
    /// fixes it.
    pub fn open(&self, options: &GpuBuilder) -> Result<Gpu> {
        options.clone().turn(self.local_rank).open()
    }

    /// What this rank has sent so far.
    pub fn traffic(&self) -> Traffic {
        self.post.borrow().sent
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster(rank {} of {})", self.rank, self.size)
    }
}
