//! Makes the Rust examples of the README and the manual into doctests. tests/cli/manual.rs checks that no page is missing.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(#[doc = include_str!(concat!("../", $path))] mod $name {})*
    };
}

pages! {
    readme: "README.md",
    kernels: "docs/kernels.md",
    own_kernels: "docs/guide/own-kernels.md",
    primitives: "docs/guide/primitives.md",
    banded: "docs/guide/banded.md",
    bits: "docs/guide/bits.md",
    bzip2: "docs/guide/bzip2.md",
    cuda: "docs/guide/cuda.md",
    lattice: "docs/guide/lattice.md",
    files: "docs/reference/files.md",
    sparse: "docs/guide/sparse.md",
    solving: "docs/guide/solving.md",
    preconditioners: "docs/guide/preconditioners.md",
    direct: "docs/guide/direct.md",
    eigenvalues: "docs/guide/eigenvalues.md",
    cluster: "docs/guide/cluster.md",
}
