//! Text files of numbers: lines, fields, and parsing and printing them on all cores.
//!
//! The work runs on rayon's current thread pool.

mod cursor;
mod lines;
mod number;
mod parse;
mod print;

pub(super) use cursor::Cursor;
pub(crate) use lines::{Lines, as_utf8};
pub(crate) use number::{is_number, parse_real, parse_whole, quote};
pub(super) use parse::{Records, parse_in_waves, parse_records};
pub(crate) use print::{push_integer, push_real, write_lines};
