#!/bin/sh
# Installs the packages of scripts/packages/LIST.txt that this machine lacks.
#
#   deps.sh LIST...
#
# A line of a list is a Debian package. Programs may follow it: the package is
# then not needed if one of them is on PATH. The lists bench and long also
# bring Electron, where that can be had.
set -eu

say() { echo "deps.sh: $*" >&2; }

# usable reports whether a program exists and is no snap, which cannot run with
# the home folder of a private desktop.
usable() {
  path=$(command -v "$1") || return 1
  case $path in /snap/*) return 1 ;; esac
  ! head -c 4096 "$path" | grep -qa '/snap/bin/'
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    env "$@"
  elif command -v sudo >/dev/null; then
    sudo env "$@"
  else
    say "sudo is missing. As root, run: apt-get install$missing"
    exit 1
  fi
}

case " $* " in
*" bench "* | *" long "*) "$(dirname "$0")/electron.sh" || say "going on without Electron" ;;
esac

if ! command -v dpkg-query >/dev/null; then
  say "this is not Debian or Ubuntu: see scripts/packages/ for what to install"
  exit 0
fi

lines=
for list; do
  lines="$lines
$(sed 's/#.*//' "$(dirname "$0")/packages/$list.txt")"
done
# shellcheck disable=SC2016 # dpkg-query expands the fields.
installed=" $(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | tr '\n' ' ')"

missing=
while read -r package programs; do
  case "$installed$missing  " in *" $package "*) continue ;; esac
  for program in $programs; do
    if usable "$program"; then continue 2; fi
  done
  case $package in
  chromium* | firefox-esr*)
    if grep -qs '^ID.*ubuntu' /etc/os-release && ! apt-cache show "$package" 2>/dev/null | grep -q '^Package:'; then
      say "Ubuntu has $package only as a snap, so its tests will fail. Install its maker's .deb package, which gives one of: $programs"
      continue
    fi
    ;;
  esac
  missing="$missing $package"
done <<END
$lines
END
[ -n "$missing" ] || exit 0

say "installing$missing"
# One broken source is no reason to stop, as long as the packages are found.
as_root apt-get update -qq || true
# shellcheck disable=SC2086 # One argument for each package.
as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 $missing >/dev/null
