//! From a kernel's declaration to its pipeline: assemble, validate, reflect, compile and cache.
//!
//! docs/kernels.md describes the directives that shader files use.

mod aliases;
mod assemble;
mod cache;
mod custom;
mod kernel;
mod logical;
mod masks;
mod mistakes;
mod program;
mod spanning;
mod target;
mod user;
mod validate;

#[cfg(feature = "internals")]
pub use assemble::FILES;
pub(crate) use cache::Text;
pub(super) use cache::{Cache, CustomPrograms};
pub(super) use custom::stand_in as custom_stand_in;
pub use kernel::{Kernel, Variant};
#[cfg(feature = "internals")]
pub use program::Interface;
pub(super) use program::Pipeline;
pub use program::Program;
pub use target::{Target, Tunable};
