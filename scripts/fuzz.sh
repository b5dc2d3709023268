#!/usr/bin/env bash
# Usage: fuzz.sh PACKAGES PATTERN
# Runs each Fuzz function that matches PATTERN for FUZZ_SECONDS, with at most
# FUZZ_MEMORY_MB in each process. Go keeps an input that fails in the package's
# testdata/fuzz, where it becomes a test.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${FUZZ_SECONDS:-15}
megabytes=${FUZZ_MEMORY_MB:-1024}
failed=()

for dir in $(go list -f '{{.Dir}}' "$1"); do
	grep -qs '^func Fuzz' "$dir"/*_test.go || continue
	for name in $(go test -list '^Fuzz' "$dir" | grep '^Fuzz' | grep -E "$2"); do
		echo "${dir#"$PWD"/} $name"
		# The limit binds the test and its workers, and leaves the compiler alone.
		go test -run '^$' -fuzz "^$name\$" -fuzztime "${seconds}s" -fuzzminimizetime 50x -parallel "${JOBS:-2}" \
			-exec "bash -c 'ulimit -d $((megabytes * 1024)) && exec \"\$@\"' -" "$dir" | tail -n 20 ||
			failed+=("$name")
	done
done

if ((${#failed[@]})); then
	echo "failed: ${failed[*]}" >&2
	exit 1
fi
