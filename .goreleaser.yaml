# `make dist` runs this through scripts/dist.sh. Nothing is published.
version: 2
project_name: deskhand

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/deskhand
    env: [CGO_ENABLED=0]
    goos: [linux, windows, darwin]
    goarch: [amd64, arm64]
    ldflags: ["-s -w -X deskhand/internal/cli.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: program
    name_template: "deskhand_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files: [LICENSE, "README*", docs]
    format_overrides:
      - goos: windows
        formats: [zip]
  # An npm tarball is the package's files in a folder named package.
  - id: dsh-plugin
    meta: true
    name_template: "dsh-deskhand-{{ .Version }}"
    formats: [tgz]
    wrap_in_directory: package
    files:
      - LICENSE
      - src: integrations/dsh
        dst: .

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The deskhand authors
    license: MIT
    section: utils
    description: |-
      Lets AI agents see and operate desktop windows in the background
      An MCP server and command with an off switch and an opt-in screen memory.
    # The first reads apps; the others are the private desktop and its demo.
    recommends: [at-spi2-core, dbus, xvfb, openbox, mousepad]
    suggests: [adwaita-icon-theme, fonts-dejavu-core, fonts-noto-cjk, fonts-noto-color-emoji]
    contents:
      - src: LICENSE
        dst: /usr/share/doc/deskhand/copyright
      - src: docs
        dst: /usr/share/doc/deskhand/docs

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
