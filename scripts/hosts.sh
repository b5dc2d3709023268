#!/bin/sh
# Installs into .cache/hosts the agent hosts of e2e/hosts/programs, and a Node
# that is new enough for them. .cache/hosts/bin then holds node, npm and pnpm.
set -eu
cd "$(dirname "$0")/.."
programs=$PWD/e2e/hosts/programs
hosts=$PWD/.cache/hosts

say() { echo "hosts.sh: $*" >&2; }

# new_enough reports whether a node is one that DSH supports.
new_enough() {
  "$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a >= 24 || (a === 22 && b >= 19) ? 0 : 1)' 2>/dev/null
}

wanted=$(cat "$programs/package.json" "$programs/pnpm-workspace.yaml" scripts/hosts.sh | cksum)
if [ "$(cat "$hosts/installed" 2>/dev/null)" = "$wanted" ] && new_enough "$hosts/bin/node"; then exit 0; fi

if new_enough node && command -v npm >/dev/null; then
  node=$(command -v node) npm=$(command -v npm)
else
  node=$hosts/node/bin/node npm=$hosts/node/bin/npm
  if ! new_enough "$node"; then
    if ! command -v micromamba >/dev/null; then
      say "the hosts need Node 22.19 or later (not 23) with npm, and PATH has $(node --version 2>/dev/null || echo none)."
      say "Put such a Node first on PATH, or install micromamba, with which this script fetches conda-forge's. Then run this again."
      exit 1
    fi
    say "installing Node from conda-forge"
    micromamba create --quiet --yes --prefix "$hosts/node" --override-channels --channel conda-forge nodejs=24 >/dev/null
  fi
fi
mkdir -p "$hosts/bin"
ln -sf "$node" "$hosts/bin/node"
ln -sf "$npm" "$hosts/bin/npm"
PATH=$hosts/bin:$PATH

# npm does not finish resolving DSH's peers, and DSH installs plugins with pnpm.
say "installing the hosts"
npm install --silent --no-audit --no-fund --no-update-notifier --prefix "$hosts/pnpm" pnpm@10
ln -sf "$hosts/pnpm/node_modules/.bin/pnpm" "$hosts/bin/pnpm"
cp "$programs/package.json" "$programs/pnpm-workspace.yaml" "$hosts"
pnpm --dir "$hosts" install --ignore-scripts --no-frozen-lockfile --loglevel error
echo "$wanted" >"$hosts/installed"
