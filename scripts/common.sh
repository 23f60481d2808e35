# shellcheck shell=bash
# Functions that the scripts share. They expect the repository's root as the working directory.

install_packages() {
    local as_root=()
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Prints where the last debug build left the command.
command_path() {
    cargo metadata --no-deps --format-version 1 | sed 's|.*"target_directory":"\([^"]*\)".*|\1/debug/lanework|'
}

lanework() {
    "$(command_path)" "$@"
}

# Builds the command. With an example beside it, it gets the same dependencies as for the tests, so wgpu is built once.
build_command() {
    cargo build --locked --features "$LANEWORK_FEATURES" --bin lanework --example heated_plate
}

# Builds the command and both bindings, on the same dependencies.
build_bindings() {
    cargo build --locked --features "$LANEWORK_FEATURES" -p lanework -p lanework-c -p lanework-python \
        --lib --bin lanework --example heated_plate
}

# Installs lavapipe if the command finds no adapter. Where that cannot help, fails with the command's message.
ensure_adapter() {
    local status=0
    lanework info >/dev/null 2>&1 || status=$?
    [[ $status -ne 0 ]] || return 0
    if [[ $status -eq 1 ]] && command -v apt-get >/dev/null; then
        echo "No GPU adapter was found. Installing the software adapter lavapipe (mesa-vulkan-drivers, libvulkan1)." >&2
        install_packages mesa-vulkan-drivers libvulkan1
    fi
    local message
    message=$(lanework info 2>&1) || { echo "$message" >&2 && return 1; }
}

# Debian's Python makes no environments without a further package.
ensure_python() {
    if command -v apt-get >/dev/null && ! python3 -c 'import ensurepip' 2>/dev/null; then
        echo "Installing Python with its environments (python3, python3-venv)." >&2
        install_packages python3 python3-venv
    fi
}

# Scripts that build with the same features share one build.
export LANEWORK_FEATURES=${LANEWORK_FEATURES:-}

# Mesa prints a harmless error when this is unset, as it is in containers.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
