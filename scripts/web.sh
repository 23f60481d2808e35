# shellcheck shell=bash
# Functions that build and serve pages. They expect the repository's root as the working directory.

WEB_TARGET=${CARGO_TARGET_DIR:-target}/web
SITES=$WEB_TARGET/sites

# Makes sure that the Rust on the PATH can build for a browser.
use_browser_rust() {
    local target=wasm32-unknown-unknown
    if [[ ! -d $(rustc --print target-libdir --target $target 2>/dev/null) ]]; then
        echo "This Rust has no $target library, so conda-forge's is used. \`rustup target add $target\` also works." >&2
        source scripts/tools.sh
        use_cross_rust
    fi
}

# Builds these packages for a browser, all at once so that they share the library. Each gets the folder $SITES/PACKAGE,
# with module.js and its WebAssembly.
build_modules() {
    local target=wasm32-unknown-unknown package
    use_browser_rust
    local options=(--locked --target-dir "$WEB_TARGET" --profile browser)
    cargo build "${options[@]}" --target $target "${@/#/--package=}"
    for package in "$@"; do
        cargo run -q "${options[@]}" --package lanework-bindgen --example bindgen -- \
            "$WEB_TARGET/$target/browser/${package//-/_}.wasm" "$SITES/$package"
    done
}

# Installs the npm packages of tests/browser, and Node.js if there is none. It needs scripts/tools.sh.
need_node_modules() {
    command -v npm >/dev/null || need_packages npm
    if [[ ! tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ]]; then
        npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund
    fi
}
