# Tree-sitter needs a C compiler for each target: zig for Linux and Windows, and Apple's
# own for macOS. So a whole release is built on macOS, and elsewhere those builds are left out.
version: 2
project_name: lensgate

before:
  hooks:
    - sh -c 'mkdir -p completions && for shell in bash zsh fish powershell; do go run ./cmd/lensgate completion $shell >completions/lensgate.$shell; done'
    - sh -c 'scripts/list-licences >THIRD-PARTY-LICENCES'

builds:
  - &zig
    id: lensgate
    main: ./cmd/lensgate
    binary: lensgate
    targets: [linux_amd64, linux_arm64, windows_amd64]
    flags: [-trimpath, -buildvcs=true] # the version is the tag, as Go stamps it
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    env:
      - CGO_ENABLED=1
      - CC=zig cc -target {{ if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}-{{ if eq .Os "linux" }}linux-musl{{ else }}windows-gnu{{ end }}
  - &apple
    <<: *zig
    id: lensgate-macos
    targets: [darwin_amd64, darwin_arm64]
    env: [CGO_ENABLED=1]
    skip: '{{ ne .Runtime.Goos "darwin" }}'
  - {<<: *zig, id: action, main: ./cmd/action, binary: action, targets: [linux_amd64, linux_arm64]}
  - {<<: *apple, id: action-macos, main: ./cmd/action, binary: action}
  - {<<: *zig, id: lambda, main: ./cmd/lambda, binary: bootstrap, targets: [linux_arm64]}

archives:
  - id: lensgate
    ids: [lensgate, lensgate-macos]
    name_template: lensgate_{{ .Os }}_{{ .Arch }}
    format_overrides: [{goos: windows, formats: [zip]}]
    files: [LICENSE, THIRD-PARTY-LICENCES, README.md, CONTRIBUTING.md, SECURITY.md, docs/*, completions/*]
  - id: action # scripts/action-binary downloads these by name
    ids: [action, action-macos]
    name_template: lensgate-action_{{ .Os }}_{{ .Arch }}
    formats: [binary]
  - id: lambda
    ids: [lambda]
    name_template: lensgate-lambda_{{ .Os }}_{{ .Arch }}
    formats: [zip]
    files: [LICENSE, THIRD-PARTY-LICENCES]

checksum: {name_template: checksums.txt}
