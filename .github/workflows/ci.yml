name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  # The oldest Rust that the README promises. Pinning it also keeps a new lint from failing an unrelated change.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rustfmt,clippy
      - uses: Swatinem/rust-cache@v2
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  readme:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/casehard
          key: models-1
      # The workbench needs a terminal. The tests open it in a pseudo-terminal.
      - run: cargo run --locked --release -- --version
      - run: cargo install --locked --path .
      - name: Run the README's commands on the default model, with fewer cases
        working-directory: ${{ runner.temp }}
        run: |
          casehard init shop --scenario shopbot
          casehard -C shop run -d none -d layered --limit 4
          casehard -C shop ablate -d layered --limit 4
          casehard -C shop probe -d layered --limit 4 --budget 4
          casehard -C shop serve -d layered &
          curl --fail --silent --show-error --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:8787/v1/models
          kill $!
