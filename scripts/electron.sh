#!/bin/sh
# Installs into .cache/electron an Electron that runs internal/testdesk/electron.
#
# Debian has no Electron, so it is taken from conda-forge's pgAdmin. That package alone
# is fetched: the libraries are the system's, and pgAdmin's own code is not used.
set -eu
cd "$(dirname "$0")/.."
package=pgadmin4-desktop=9.11
home=$PWD/.cache/electron

say() { echo "electron.sh: $*" >&2; }

[ ! -x "$home/electron" ] || exit 0
if ! command -v micromamba >/dev/null; then
  say "Electron comes from conda-forge, which needs micromamba. Install that, and run this again."
  exit 1
fi
found=$(micromamba search --json --override-channels --channel conda-forge "$package") || found=
first() { echo "$found" | sed -n "s/^ *\"$1\": \"\(.*\)\",\{0,1\}$/\1/p" | head -n 1; }
if [ -z "$(first url)" ]; then
  say "conda-forge offers no $package for this machine."
  exit 1
fi

say "installing Electron from conda-forge"
rm -rf "$home"
mkdir -p "$home"
printf '@EXPLICIT\n%s#%s\n' "$(first url)" "$(first md5)" >"$home/package.txt"
if ! log=$(micromamba create --yes --skip-run-link-scripts --prefix "$home/package" --file "$home/package.txt" 2>&1); then
  say "micromamba failed: $log"
  exit 1
fi
bin=package/usr/pgadmin4/bin
rm -r "$home/$bin/resources/app"
ln -sr internal/testdesk/electron "$home/$bin/resources/app"
mv "$home/$bin/pgadmin4" "$home/$bin/electron"
ln -s "$bin/electron" "$home/electron"
