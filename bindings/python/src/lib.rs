//! `lanework._native`, which only the package's own Python calls. That checks shapes and converts types.

mod banded;
mod bits;
mod buffer;
mod bzip2;
mod dlpack;
mod eigen;
mod errors;
mod factors;
mod krylov;
mod model;
mod operators;
mod primitives;
mod process;
mod report;
mod simulation;
mod system;
mod typed;
mod watch;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        banded::solve_band,
        bits::Bits,
        buffer::Buffer,
        bzip2::{Bzip2Reader, Bzip2Writer},
        dlpack::{cuda_ordinal, export_to_cuda, import_from_cuda},
        eigen::{EigenProblem, Modes, lobpcg},
        factors::Factors,
        krylov::iterate,
        model::{Lattice, Model},
        operators::{Matrix, Operator},
        primitives::{
            argsort, compress, extreme_place, gather, histogram, reduce, repeat, run_lengths, scan, search, sort,
        },
        process::{adapter, settle, take_warnings, trim},
        report::Report,
        simulation::Simulation,
        system::System,
        watch::Watch,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
