mod arrays;
pub mod borrowed;
mod devices;
mod launches;
mod memory;
mod shaders;
mod subgroups;
