# SPDX-License-Identifier: GPL-3.0-or-later
name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  debian:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - name: ./bootstrap test, then the sanitizers and linters
        run: .ci/run

  others:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        system: ["debian:13", "ubuntu:22.04", "ubuntu:24.04"]
    container: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: ./bootstrap run
      - run: ./bootstrap test
      - run: ./bootstrap deb
