#!/usr/bin/env bash
# Runs the tests of the Windows build. On Linux it sets Wine up, which needs root.
# On Windows it needs Git's bash and mingw-w64's gcc, and takes over the desktop.
#
#   test-windows.sh [ARGUMENT OF GO TEST...]
set -euo pipefail
cd "$(dirname "$0")/.."

cc=(gcc) runner=()
if [ "$(uname)" = Linux ]; then
  scripts/wine.sh setup
  cc=(scripts/wine.sh cc) runner=(-exec "'$PWD/scripts/wine.sh' run")
  # Wine reports a link as made, and makes none.
  runner+=(-skip TestEveryHostIsSetUpOnceAndLeftAsItWas/dsh)
fi
export GOOS=windows GOARCH=amd64 CGO_ENABLED=0 RAPID_SEED=${RAPID_SEED:-1}

# compile OUTPUT SOURCES FLAG... builds from a C file, or from a folder of them.
compile() {
  local output=.cache/windows/$1 sources=("$2")
  [ -d "$2" ] && sources=("$2"/*.c)
  if [ ! -e "$output" ] || [ -n "$(find "$2" -newer "$output")" ]; then
    "${cc[@]}" -Wall -Werror -o "$output" "${sources[@]}" "${@:3}"
  fi
}

mkdir -p .cache/windows
compile probe.exe internal/testdesk/probe/on_windows.c -municode -mwindows -lcomctl32 -lole32 -luuid
compile fake.dll internal/desktop/win32/testdata/fake -shared -lole32 -loleaut32 -lgdi32 -lruntimeobject
go build -buildvcs=false -o .cache/windows/ ./cmd/deskhand

[ $# -gt 0 ] || set -- ./...
# The packages share one desktop, so they take turns.
go test -tags long -count=1 -p 1 -timeout 20m "${runner[@]}" "$@"
