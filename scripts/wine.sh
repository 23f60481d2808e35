# shellcheck shell=bash
# Functions that build Windows programs and run them under Wine. They expect the repository's root as the working directory.

source scripts/tools.sh

wine_root=$LANEWORK_TOOLS/wine

# Unpacks packages of Debian 13 in a folder, and leaves the system's own list of packages alone.
unpack_from_debian_13() {
    local state mirror
    state=$(mktemp -d)
    # shellcheck disable=SC2016 # The dollar sign is apt's.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | head -n 1)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$state/sources.list"
    mkdir -p "$state/lists/partial"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
    (cd "$state" && "${apt[@]}" update && "${apt[@]}" download "${@:2}")
    printf '%s\0' "$state"/*.deb | xargs -0 -I{} dpkg -x {} "$1"
    rm -rf "$state"
}

# Direct3D 12 doesn't work under Debian 12's Wine 8, so this is Debian 13's Wine 10, with the C library that it needs.
install_wine() {
    local libraries=$wine_root/usr/lib/x86_64-linux-gnu programs=$wine_root/usr/lib/wine program
    unpack_from_debian_13 "$wine_root" wine wine64 libwine libc6 libz-mingw-w64
    for program in wine64 wineserver64; do
        patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" "$programs/$program"
    done
    ln -sf wineserver64 "$programs/wineserver"
    # The server looks for its data one folder deeper.
    ln -sfn . "$wine_root/usr/share/wine/wine"
    # Wine takes a library for one of its own if this mark is in its header.
    local zlib=$libraries/wine/x86_64-windows/zlib1.dll
    cp "$wine_root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
    printf 'Wine builtin DLL\0' | dd of="$zlib" bs=1 seek=64 conv=notrunc status=none
    touch "$wine_root/installed"
}

# Starts Wine in the prefix target/wine/NAME, until the script ends. `$WINELOADER PROGRAM` then runs a program there.
start_wine() {
    need_packages patchelf libunwind8 libx11-6 libxext6
    mkdir -p "$LANEWORK_TOOLS"
    (flock 9 && { [[ -e $wine_root/installed ]] || install_wine; }) 9>"$wine_root.lock"
    export WINELOADER=$wine_root/usr/lib/wine/wine64 WINESERVER=$wine_root/usr/lib/wine/wineserver64
    # Wine has a d3dcompiler_47 of its own, which must never stand in for FXC.
    export WINEPREFIX=$PWD/target/wine/$1 WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;d3dcompiler_47=n'
    mkdir -p "$WINEPREFIX"
    "$WINESERVER" --kill || true
    "$WINESERVER" --wait
    trap '"$WINESERVER" --kill' EXIT
    # The first program leaves services behind, which would hold a pipe open.
    { "$WINESERVER" --persistent && "$WINELOADER" wineboot; } </dev/null >"$WINEPREFIX.log" 2>&1 ||
        { cat "$WINEPREFIX.log" >&2 && return 1; }
}

# Installs Dawn from npm. It has Tint, and Microsoft's FXC and DXC.
need_dawn() {
    local dawn=tests/portability/tint
    command -v npm >/dev/null || need_packages npm
    if [[ ! $dawn/node_modules/.package-lock.json -nt $dawn/package-lock.json ]]; then
        npm ci --prefix $dawn --ignore-scripts --no-audit --no-fund
    fi
}

# Copies FXC (d3dcompiler_47.dll) or DXC (dxcompiler.dll) to a folder.
copy_compiler() {
    cp "tests/portability/tint/node_modules/webgpu/dist/win32-x64/$1" "$2"
}

windows_target=x86_64-pc-windows-gnu

# Runs cargo for Windows, in target/windows. conda-forge has no standard library for mingw, so that is built too.
cargo_for_windows() (
    need_packages gcc-mingw-w64-x86-64-win32
    use_cross_rust
    export RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=target/windows CARGO_PROFILE_DEV_DEBUG=false
    # Debian 12's linker misreads a section whose name lies past 10 MB in its object's table of strings.
    # Small objects and the shorter form of symbols keep well under that.
    export CARGO_PROFILE_DEV_CODEGEN_UNITS=256 RUSTFLAGS="-Zunstable-options -Csymbol-mangling-version=legacy"
    local rustlib=$LANEWORK_TOOLS/rust/lib/rustlib name
    mkdir -p "$rustlib/$windows_target/lib"
    for name in rsbegin rsend; do
        [[ -e $rustlib/$windows_target/lib/$name.o ]] || rustc --target $windows_target --emit obj \
            -o "$rustlib/$windows_target/lib/$name.o" "$rustlib/src/rust/library/rtstartup/$name.rs"
    done
    cargo "$@" --locked --target $windows_target -Zbuild-std=std,panic_unwind,test
)
