//! Iterative solvers, preconditioners and eigenvalues.
//!
//! | To | Use |
//! |---|---|
//! | Solve a sparse system, with every choice made for you | [`LinearSystem`] with its [`Settings`], or [`Auto`] for a matrix that you keep or spread over ranks |
//! | Pick the method, for any [`Operator`](crate::Operator) | [`Cg`] or [`Minres`] if it is Hermitian, [`BiCgStab`] or [`Gmres`] if not, [`Lsqr`] for least squares; [`Solver`] to choose at run time |
//! | Speed that up | [`Jacobi`], [`Amg`], [`Ic`], [`Ilu`] or another [`Preconditioner`] |
//! | Factor a sparse matrix | [`Direct`] |
//! | Factor a sparse matrix through its band | [`Spike`] |
//! | Find eigenvalues, vibration modes or buckling loads | [`EigenProblem`] with its [`EigenSettings`], or [`Lobpcg`] for any operator |
//!
//! Any solver but [`LinearSystem`] borrows its operators, and its methods set its options. A preconditioner owns what it
//! needs, and is built by `new`, or by `with` from options. Solving and building block, and those that can take long have
//! `on_progress`.

mod ahead;
mod algorithm;
pub(crate) mod auto;
mod basis;
mod direct;
mod distributed;
mod eigen;
mod krylov;
mod linear_system;
pub(crate) mod multigrid;
mod null_space;
mod precond;
mod prices;
mod settings;
mod small;
mod spike;
pub(crate) mod units;

pub use algorithm::Algorithm;
pub use auto::{Attempt, Auto, ColumnReport, Details, Preconditioning, SendableOperator};
pub use direct::{Analysis, Direct, DirectOptions, DirectProgress, DirectReport, Factoring, FillOrder, Inertia};
pub use eigen::{EigenMethod, EigenProblem, EigenSettings, Eigenvalues, Lobpcg, Modes, Proof, Which};
pub use krylov::{
    BiCgStab, Cg, Chebyshev, Cr, DefectCorrection, Fgmres, FixedPoint, FlexibleCg, Gmres, Idr, InnerSolver, Lsqr,
    Method, Minres, Progress, QmrCgStab, Solver,
};
pub use linear_system::LinearSystem;
pub use multigrid::{Amg, AmgOptions, AmgReport, CoarseLevel, Coarsening, Cycle, rigid_motions};
pub use null_space::NullSpace;
pub use precond::{
    Alternating, BlockForm, BlockJacobi, Blocks, Deflated, DeflationVectors, Fsai, GaussSeidel, GaussSeidelOptions, Ic,
    IcOptions, Ilu, IluOptions, InverseOptions, Jacobi, MultiElimination, MultiEliminationOptions, Polynomial,
    PolynomialOptions, Preconditioner, Schwarz, SchwarzOptions, SetupProgress, Spai, Sweep, TriangularSolve,
};
pub use settings::{Precision, Settings};
pub use spike::{Spike, SpikeOptions, SpikePhase, SpikeReport, SpikeStep};

pub use crate::report::{Report, Status};
pub(crate) use direct::KERNELS as DIRECT_KERNELS;
pub(crate) use eigen::KERNELS as EIGEN_KERNELS;
pub(crate) use krylov::KERNELS;
pub(crate) use multigrid::KERNELS as MULTIGRID_KERNELS;
pub(crate) use precond::KERNELS as PRECONDITIONER_KERNELS;
