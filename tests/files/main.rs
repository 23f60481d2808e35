//! Tests of the file readers and writers. None needs an adapter.

mod bits;
mod cases;
mod damage;
mod matrices;
mod npz;
mod round_trips;
mod support;
mod vectors;
mod writing;
