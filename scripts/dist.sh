#!/bin/sh
# Builds the packages of .goreleaser.yaml into dist/. Arguments go to GoReleaser.
set -eu
cd "$(dirname "$0")/.."

PATH=$PATH:$PWD/.cache/goreleaser/bin
if ! command -v goreleaser >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "dist.sh: put GoReleaser 2.11 or later on PATH, or install micromamba, with which this script fetches conda-forge's." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$PWD/.cache/goreleaser" --override-channels --channel conda-forge 'goreleaser>=2.11,<3' >/dev/null
fi

VERSION=$(sed -n 's/^var Version = "\(.*\)"$/\1/p' internal/cli/root.go)
export VERSION
exec goreleaser release --snapshot --clean "$@"
