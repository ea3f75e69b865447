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
