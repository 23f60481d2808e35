//! Tests of the file readers and writers. None needs an adapter.

mod cases;
mod support;
