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
//!
//! # From PARALUTION
//!
//! | PARALUTION | lanework |
//! |---|---|
//! | `CG`, `FCG`, `CR` | `Cg`, `FlexibleCg`, `Cr` |
//! | `BiCGStab`, `BiCGStabl` | `BiCgStab` with `degree(1)` and `degree(l)` |
//! | `QMRCGStab`, `GMRES`, `FGMRES`, `IDR` | `QmrCgStab`, `Gmres`, `Fgmres`, `Idr` |
//! | `Chebyshev`, `FixedPoint` | The same names |
//! | `MixedPrecisionDC` | `DefectCorrection` |
//! | `LU`, `QR`, `Inversion` | `dense::Lu`, `dense::Qr`, `dense::Inverse` |
//! | `DPCG`, which is deflated CG | `Cg` with a `Deflated` preconditioner |
//! | SIRA | `EigenProblem` and `Lobpcg` |
//! | `SetOperator`, `SetPreconditioner`, `Build`, `Solve` | `new`, `precondition`, `solve` |
//! | `Init` | `tolerance` and `max_iterations`. The tolerance is relative to ‖b‖ and not to the first residual. |
//! | `SetResidualNorm` | The norm is always L2. An `absolute_tolerance` of t also bounds the L∞ norm by t, and one of t / √rows bounds the L1 norm by t. |
//! | `RecordResidualHistory`, `GetSolverStatus`, `GetIterationCount` | The `Report` |
//! | A solver as a preconditioner | `into_preconditioner` |
//! | `Jacobi` | `Jacobi` |
//! | `GS`, `SGS` | `GaussSeidel` with `TriangularSolve::Levels` |
//! | `MultiColoredGS`, `MultiColoredSGS` | `GaussSeidel` |
//! | `ILU`, `ILUT`, `IC` | `Ilu`, with `fill` or `threshold`; `Ic` |
//! | `MultiColoredILU` | `Ilu` with `fill(p)` and `colours_of_power(q)` |
//! | `MultiElimination` | `MultiElimination`, whose threshold is relative to the diagonal |
//! | `FSAI`, `SPAI` | `Fsai`, `Spai` |
//! | `AS`, `RAS` | `Schwarz`, whose overlap is in steps through the graph and not in rows |
//! | `AIChebyshev`, `TNS` | `Polynomial` |
//! | `BlockPreconditioner`, `DiagJacobiSaddlePointPrecond` | `Blocks::new`, `Blocks::saddle_point` |
//! | `VariablePreconditioner` | `Alternating` |
//! | `LSolve`, `USolve`, `LUSolve`, `LLSolve` | `sparse::Triangular` |
//! | `ReBuildNumeric` | `Preconditioner::update` |
//! | `AMG` with `SmoothedAggregation` or `Aggregation` | `Coarsening::SmoothedAggregation`, `Coarsening::PlainAggregation` |
//! | `RugeStuebenAMG` | `Coarsening::Classical` |
//! | `PairwiseAMG` | `Coarsening::Pairwise` with `Cycle::K` |
//! | `MultiGrid` | `AmgOptions::levels`. The smoothers and the coarsest solver are always lanework's. |
//! | `Vcycle`, `Wcycle`, `Kcycle` | `Cycle` |
//! | Multigrid as a solver | `FixedPoint`, preconditioned by `Amg` |
//!
//! # From SpikeGPU
//!
//! | SpikeGPU | lanework |
//! |---|---|
//! | `setup`, `update`, `solve` | `Spike::with`, `Spike::update`, `Spike::solver` |
//! | The statistics | `Spike::report`, and the solve's `Report` |
//! | Spike and Block preconditioners | `Method::Truncated`, `Method::BlockDiagonal` |
//! | LU_UL and LU_only | `Tips::LuUl`, `Tips::LuOnly` |
//! | Drop-off fraction, bandwidth cap, variable bandwidth | `drop_off`, `max_bandwidth`, `reorder_partitions` |
//! | Safe factorisation, tracking the reordering, a preconditioner for each component | Always on |
//! | A single-precision preconditioner | `single_precision` |
//! | BiCGStab and BiCGStab(l) | `BiCgStab` with `degree(1)` and `degree(l)` |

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
