# deskhand builds with Go alone. The other targets install what they need, on
# Debian and Ubuntu.

export CGO_ENABLED := 0

# Narrow a run: make test PKG=./internal/driver RUN=Click, make bench RUN=Read/mousepad
PKG ?= ./...
RUN ?= .

# Property tests draw the same cases in every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

SYSTEMS := linux windows darwin
LINT_VERSION := v2.16.0
LINT := .cache/golangci-lint-$(LINT_VERSION)/golangci-lint
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := .cache/actionlint-$(ACTIONLINT_VERSION)/actionlint

# Tests start whole desktops and browsers, so only one runs for each core.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# make install puts the program in $(DESTDIR)$(PREFIX)/bin.
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
BINDIR = $(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin

.PHONY: build install uninstall dist deps demo test test-long fuzz lint lint-go lint-js lint-workflows bench docs clean

build:
	go build -trimpath -o bin/ ./cmd/deskhand

install: build
	mkdir -p "$(DESTDIR)$(BINDIR)"
	install -m 755 bin/deskhand "$(DESTDIR)$(BINDIR)/deskhand"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/deskhand"

dist:
	GOFLAGS=-trimpath scripts/dist.sh

deps:
	@scripts/deps.sh demo test

demo: build
	@scripts/deps.sh demo
	@bin/deskhand demo --picture bin/demo.png

test: deps
	go test -count=1 -p $(JOBS) -parallel 2 -timeout 20m -run '$(RUN)' $(PKG)

test-long: deps lint-workflows
	@scripts/deps.sh long
	go test -tags long -count=1 -p 1 -parallel 2 -timeout 90m -run '$(RUN)' $(PKG)

fuzz:
	@scripts/fuzz.sh '$(PKG)' '$(RUN)'

lint: lint-go lint-js

lint-go: $(LINT)
	@set -e; for os in $(SYSTEMS); do \
		echo "vet and lint for $$os"; \
		GOOS=$$os go vet -tags long $(PKG); \
		GOOS=$$os $(LINT) run --allow-parallel-runners $(PKG); \
	done
	GOOS=darwin GOARCH=arm64 go vet ./internal/desktop/macos/... ./cmd/...
	GOOS=darwin GOARCH=arm64 $(LINT) run --allow-parallel-runners ./internal/desktop/macos/...

$(LINT):
	GOBIN='$(abspath $(@D))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

lint-workflows: $(ACTIONLINT)
	$(ACTIONLINT)

$(ACTIONLINT):
	GOBIN='$(abspath $(@D))' go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

lint-js: node_modules/.package-lock.json
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

bench: deps
	@scripts/deps.sh bench
	go test -run '^$$' -bench '$(RUN)' -benchtime 1x -timeout 60m ./bench

docs:
	go generate ./...

clean:
	rm -rf bin dist .cache node_modules
