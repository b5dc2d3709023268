#!/usr/bin/env bash
# Runs Windows programs under Wine 10 on a private display. Needs root.
#
#   wine.sh setup            install Wine and mingw-w64, and make Wine's C: drive
#   wine.sh run EXE [ARG...] run one program; fit for go test -exec
#   wine.sh cc ARG...        run mingw-w64's C compiler
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
debian13=$scripts/debian13.sh
prefix=/var/lib/deskhand-wine

# session runs inside the Debian 13 folder. Runs take turns, since they share
# the prefix, and whatever a run started ends with it.
session() {
  exec 9>"$prefix.lock"
  flock 9
  export WINEPREFIX=$prefix WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=' WINEDEBUG=${WINEDEBUG:--all} LANG=C.UTF-8
  unset XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS WAYLAND_DISPLAY XAUTHORITY
  coproc XVFB { exec Xvfb -displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset 2>/dev/null 9>&-; }
  # shellcheck disable=SC2064 # The pid is wanted now.
  trap "wineserver -k || true; wineserver -w; kill $XVFB_PID" EXIT
  read -r number <&"${XVFB[0]}"
  export DISPLAY=:$number
  if [ ! -e "$prefix/.complete" ]; then
    rm -rf "$prefix"
    wineboot -i
    # On a desktop of its own Wine stacks, decorates and focuses windows as
    # Windows does, instead of leaving that to an X window manager.
    wine reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d Default /f
    wine reg add 'HKCU\Software\Wine\Explorer\Desktops' /v Default /d 1280x800 /f
    wineserver -w
    touch "$prefix/.complete"
  fi
  wine "$@" 9>&-
}

setup() {
  "$debian13" install wine wine64 xvfb fonts-dejavu-core gcc-mingw-w64-x86-64-win32
  "$debian13" run "$scripts/wine.sh" session cmd /c exit
}

case ${1:-} in
setup) setup ;;
run) exec "$debian13" run "$scripts/wine.sh" session "${@:2}" ;;
cc) exec "$debian13" run x86_64-w64-mingw32-gcc "${@:2}" ;;
session) session "${@:2}" ;;
*)
  echo "usage: $0 setup | run EXE [ARG...] | cc ARG..." >&2
  exit 2
  ;;
esac
