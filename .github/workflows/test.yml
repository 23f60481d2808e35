name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Linux (lavapipe), os: ubuntu-latest, backend: vulkan }
          - { name: macOS (Metal), os: macos-latest, backend: metal }
          # With no GPU, DX12's only adapter is WARP.
          - { name: Windows (WARP), os: windows-latest, backend: dx12 }
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - name: Test the native tier
        run: scripts/test
      - name: Test the baseline tier
        run: scripts/test --test gpu
        env:
          LANEWORK_TIER: baseline
