# shellcheck shell=bash
# Functions that fetch tools. They expect the repository's root as the working directory.

source scripts/common.sh

# What apt doesn't install goes in this folder. Checkouts can share one.
LANEWORK_TOOLS=$(realpath -m "${LANEWORK_TOOLS:-target/tools}")
export LANEWORK_TOOLS

# Installs those of the Debian packages that are missing.
need_packages() {
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    [[ ${#missing[@]} -eq 0 ]] || install_packages "${missing[@]}"
}

# Puts conda-forge's packages in the folder NAME of the tools, unless it has them. Each is a name, or NAME=VERSION.
need_conda_packages() {
    local prefix=$LANEWORK_TOOLS/$1 package action=create
    [[ ! -d $prefix/conda-meta ]] || action=install
    for package in "${@:2}"; do
        compgen -G "$prefix/conda-meta/${package/=/-}*.json" >/dev/null && continue
        command -v micromamba >/dev/null || { echo "error: $package comes from conda-forge, which needs micromamba" >&2 && return 1; }
        micromamba "$action" -q -y -p "$prefix" -c conda-forge "${@:2}"
        return
    done
}

# Puts first on the PATH a Rust that has its library's source, and libraries for macOS, Windows and the browser.
use_cross_rust() {
    need_conda_packages rust \
        {rust,rust-src,rust-std-{aarch64-apple-darwin,x86_64-pc-windows-msvc,wasm32-unknown-unknown}}=1.96.0
    export PATH=$LANEWORK_TOOLS/rust/bin:$PATH
}
