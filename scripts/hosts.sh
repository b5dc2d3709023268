#!/bin/sh
# Installs into .cache/hosts the agent hosts of e2e/hosts/programs.
# .cache/hosts/bin then holds node, npm and pnpm.
set -eu
cd "$(dirname "$0")/.."
programs=$PWD/e2e/hosts/programs
hosts=$PWD/.cache/hosts

say() { echo "hosts.sh: $*" >&2; }

if ! node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)' 2>/dev/null || ! command -v npm >/dev/null; then
  say "the hosts' tests need Node.js 26 or later with npm, and PATH has $(node --version 2>/dev/null || echo none). Put such a Node.js first on PATH."
  exit 1
fi
node=$(command -v node) npm=$(command -v npm)

wanted=$({ cat "$programs/package.json" "$programs/pnpm-workspace.yaml" scripts/hosts.sh; node --version; } | cksum)
if [ "$(cat "$hosts/installed" 2>/dev/null)" = "$wanted" ]; then exit 0; fi

# One release of pnpm may refuse the lock file of another.
rm -rf "$hosts"
mkdir -p "$hosts/bin"
ln -s "$node" "$hosts/bin/node"
ln -s "$npm" "$hosts/bin/npm"
PATH=$hosts/bin:$PATH

# npm does not finish resolving DSH's peers, and DSH installs plugins with pnpm.
say "installing the hosts"
npm install --silent --no-audit --no-fund --no-update-notifier --prefix "$hosts/pnpm" pnpm@12
ln -s "$hosts/pnpm/node_modules/.bin/pnpm" "$hosts/bin/pnpm"
cp "$programs/package.json" "$programs/pnpm-workspace.yaml" "$hosts"
pnpm --dir "$hosts" install --ignore-scripts --no-frozen-lockfile --loglevel error
echo "$wanted" >"$hosts/installed"
