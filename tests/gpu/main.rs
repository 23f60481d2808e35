//! Every test that runs kernels. `LANEWORK_ADAPTER` and `LANEWORK_TIER` pick where; without an adapter they fail.

mod launch_log;
mod numbers;
mod runtime;
mod dense;
mod primitives;
mod solve;
mod sparse;
mod support;
