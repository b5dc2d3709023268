#!/usr/bin/env bash
# Keeps a Debian 13 folder for the tests that need newer programs than the host
# has. It lives in the user's cache folder and changes no package of the host
# but debootstrap. Needs root.
#
#   debian13.sh install PACKAGE...   make the folder and add what it lacks
#   debian13.sh run COMMAND...       run in it, with /tmp and this checkout in place
set -euo pipefail

root=${DESKHAND_DEBIAN13:-${XDG_CACHE_HOME:-$HOME/.cache}/deskhand-test/debian13}
checkout=$(cd "$(dirname "$0")/.." && pwd)

# mirror prints where this machine's apt gets Debian from.
mirror() {
  # shellcheck disable=SC2016 # apt expands the fields.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

bootstrap() {
  if ! command -v debootstrap >/dev/null || [ -z "$(mirror)" ]; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends debootstrap
  fi
  rm -rf --one-file-system "$root"
  unshare -m debootstrap --variant=minbase trixie "$root" "$(mirror)"
  # Packages must start no services in here.
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
  chmod +x "$root/usr/sbin/policy-rc.d"
  touch "$root/.complete"
}

# enter replaces this shell with a command in the folder. The mounts end with it.
enter() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  exec unshare -m sh -ec '
    root=$1 checkout=$2
    shift 2
    for dir in /proc /dev /sys/fs/cgroup /tmp "$checkout"; do
      [ -d "$dir" ] || continue
      mkdir -p "$root$dir"
      mount --rbind "$dir" "$root$dir"
    done
    [ -d "$root$PWD" ] || cd /
    exec chroot "$root" env -C "$PWD" PATH=/usr/sbin:/usr/bin "$@"' sh "$root" "$checkout" "$@"
}

install() {
  mkdir -p "$(dirname "$root")"
  exec 9>"$root.lock"
  flock 9
  [ -e "$root/.complete" ] || bootstrap
  if chroot "$root" dpkg -s "$@" >/dev/null 2>&1; then
    return
  fi
  (enter apt-get update -qq -o Acquire::Check-Valid-Until=false)
  enter env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o Dpkg::Options::=--force-unsafe-io "$@"
}

case ${1:-} in
install) install "${@:2}" ;;
run) enter "${@:2}" ;;
*)
  echo "usage: $0 install PACKAGE... | run COMMAND..." >&2
  exit 2
  ;;
esac
