mod arrays;
mod borrowed;
mod devices;
mod launches;
mod memory;
mod shaders;
mod subgroups;
