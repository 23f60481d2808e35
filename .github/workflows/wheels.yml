# This has never run.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        if: runner.os != 'Linux'
        shell: bash
        run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - name: Build the wheel, install it, and solve with the package and with the command
        run: pipx run "cibuildwheel==3.*" --output-dir wheels
        env:
          # One abi3 wheel serves every later Python.
          CIBW_BUILD: cp311-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: native
          # Linux builds in a container, which needs Rust and a software adapter.
          CIBW_BEFORE_ALL_LINUX: >-
            curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal &&
            dnf install -y mesa-vulkan-drivers vulkan-loader
          CIBW_ENVIRONMENT_LINUX: PATH=$HOME/.cargo/bin:$PATH
          CIBW_ENVIRONMENT_MACOS: MACOSX_DEPLOYMENT_TARGET=11.0
          CIBW_TEST_REQUIRES: scikit-fem
          CIBW_TEST_COMMAND: python {project}/examples/skfem_cantilever.py 1 && lanework solve poisson2d:16
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheels/*.whl
