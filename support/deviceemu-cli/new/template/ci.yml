# Runs the tests on the emulator. The machine needs no GPU, driver or toolkit.
name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      # If Cargo.toml takes the emulator from a folder of yours, GitHub does not have that folder.
      # Set the repository's variable DEVICEEMU_GIT to a public git URL of the emulator
      # (Settings, Secrets and variables, Actions), and this step takes it from there.
      - name: Find the emulator
        env:
          URL: ${{ vars.DEVICEEMU_GIT }}
        run: |
          local='^(deviceemu-[a-z]+) = \{ (path = "(/|.:)|git = "file:).*'
          if grep -Eq "$local" Cargo.toml; then
            : "${URL:?set the variable DEVICEEMU_GIT, since Cargo.toml names a folder that is not here}"
            sed -i -E "s,$local,\1 = { git = \"$URL\" }," Cargo.toml
          fi

      - run: cargo test
        env:
          RUN_ON: emu
