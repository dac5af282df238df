# The steps are scripts, so that they can be run by hand. docs/testing.md describes them.
name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: node:20-bookworm
      # The lab makes namespaces and device files.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/linux

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/macos

  archives:
    if: github.ref_type == 'tag'
    needs: linux
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: node:20-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/linux archives
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: build/dist/
          if-no-files-found: error
