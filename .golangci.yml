version: "2"
linters:
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll: {line-length: 130, tab-width: 4}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    rules:
      - {path: _test\.go, linters: [lll]} # a table of cases reads best with one case a line
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
