version: "2"

run:
  build-tags: [long]
  timeout: 15m

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - containedctx
    - copyloopvar
    - dupl
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Nothing can be done about a terminal that takes no more output.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
      # A directive may be needed for one OS only.
      allow-unused: true
    usetesting:
      # Sockets need shorter paths than t.TempDir gives, and cleanups need a live context.
      os-mkdir-temp: false
      context-background: false
  exclusions:
    presets: [std-error-handling]
    rules:
      # A refusal gives its cause and the next step in whole sentences.
      - linters: [revive, staticcheck]
        text: "error-strings|ST1005"
      # Methods of unexported types are documented by the interface that they implement.
      - linters: [revive]
        text: "exported: exported method"
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [deskhand]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
