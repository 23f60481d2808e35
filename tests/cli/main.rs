//! Tests of the `lanework` command, run as a user runs it.

mod bench;
mod data;
mod everywhere;
mod matrix;
mod solve;
mod support;
