version: 2
project_name: parallax

builds:
  - main: ./cmd/parallax
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/parallax/parallax/mcpconn.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [README.md, CHANGELOG.md, LICENSE, "docs/*"]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
