//! Tests of the `lanework` command, run as a user runs it.

mod array;
mod bench;
mod bits;
mod bzip2;
mod check;
mod columns;
mod data;
mod distance;
mod eigen;
mod everywhere;
mod faults;
mod folders;
mod formats;
mod manual;
mod matrix;
mod multigrid;
mod ranks;
mod results;
mod runs;
mod simulate;
mod solve;
mod spy;
mod support;
