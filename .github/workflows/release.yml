# A tag such as v0.1.0 builds fxbake for each system and publishes the archives as a release.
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
          # A binary needs a glibc as new as the one it was built on, hence an old Ubuntu.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: fxbake-${{ github.ref_name }}-${{ matrix.target }}
      HOST_TRIPLE: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable install --locked --path . --target "$HOST_TRIPLE" --root installed
      - name: Check that the binary runs and has the tag's version
        run: test "$(installed/bin/fxbake --version)" = "fxbake ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir "$ARCHIVE" archives
          cp -R installed/bin/* README.md LICENSE-APACHE LICENSE-MIT docs "$ARCHIVE"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/$ARCHIVE.zip" "$ARCHIVE"
          else
            tar -czf "archives/$ARCHIVE.tar.gz" "$ARCHIVE"
          fi
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: archives
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum fxbake-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes fxbake-* SHA256SUMS
