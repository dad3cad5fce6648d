name: release
on:
  push: {tags: ["v*"]}
permissions: {contents: write}
jobs:
  release:
    runs-on: macos-latest # the only place where every target has a C compiler
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version-file: go.mod, cache: false}
      - run: brew install zig goreleaser
      - run: goreleaser release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
