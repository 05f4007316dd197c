# A tag such as v0.3.0 builds fxbake for each system and publishes the archives, wheels and npm packages as a release.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # tools/release/linux.py installs its compiler with this.
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
        with:
          init-shell: none
      - name: Build and pack
        env:
          HOST_TRIPLE: ${{ matrix.target }}
          RUSTUP_TOOLCHAIN: stable
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          python -m tools.release --target "$HOST_TRIPLE"
      - name: Check that the wheel installs and has the tag's version
        run: |
          python -m pip install dist/*.whl
          test "$(fxbake --version)" = "fxbake ${GITHUB_REF_NAME#v}"
      - name: Check that the npm packages install and run
        run: |
          packages=("$PWD"/dist/*.tgz)
          cd "$(mktemp -d)"
          npm install --offline --no-audit "${packages[@]}"
          test "$(npx --no -- fxbake --version)" = "fxbake ${GITHUB_REF_NAME#v}"
      - name: Keep one copy of the package that every system shares
        if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm "dist/fxbake-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum fxbake-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes fxbake-* SHA256SUMS
