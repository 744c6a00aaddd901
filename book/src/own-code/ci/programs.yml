name: CI

on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        id: tools
        with:
          key: deviceemu-1
          path: |
            ~/.cargo/bin/deviceemu
            ~/.cache/deviceemu
      - if: steps.tools.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$URL" deviceemu-cli
        env:
          URL: ${{ vars.DEVICEEMU_GIT }}

      - run: deviceemu run histogram.cu -- small-input.txt
      - run: deviceemu emulate -- make test
