name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # One release, so that a new lint fails nobody's change.
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_INCREMENTAL: 0

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      - run: cargo xtask test-all
      - run: cargo xtask test-all programs libraries

  # A longer form of what `test-all --everything` runs under wine and under qemu.
  reader:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo xtask test-all tour
      - run: cargo xtask exercise --verify
      - run: cargo test --no-fail-fast -p "chapter-*" -p book-lab
      - run: cargo test -p deviceemu --test conformance

  # NVIDIA makes no compiler for a Mac, so an exercise is checked with Homebrew's clang.
  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo check --workspace --all-targets
      - run: cargo test -p deviceemu-core
      # The book does not yet promise that this works.
      - run: cargo test --no-fail-fast -p "chapter-*"
        continue-on-error: true
      - run: brew install llvm && cargo xtask exercise largest --verify
        continue-on-error: true
