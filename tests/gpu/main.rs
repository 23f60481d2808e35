//! Every test that runs kernels. `LANEWORK_ADAPTER` and `LANEWORK_TIER` pick where; without an adapter they fail.

mod awaiting;
mod banded;
mod bits;
mod cluster;
mod compress;
mod cuda;
mod dense;
mod factorisations;
mod lattice;
mod launch_log;
mod numbers;
mod primitives;
mod runtime;
mod solve;
mod sparse;
mod support;
mod vectors;
