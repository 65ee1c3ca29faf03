VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Building, vetting and testing with the same settings compiles each package once.
export CGO_ENABLED = 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
BUILD = go build -ldflags '-s -w -X main.version=$(VERSION)'
# Property tests draw the same cases every time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
# Other systems are only vetted, so the compiler need not optimise.
OTHER_SYSTEMS = $(filter-out $(shell go env GOOS),linux darwin windows)
# Vetting is left to make lint.
TEST = go test -vet=off
# Packages wait on browsers and disks, so one more runs than there are cores.
AT_ONCE = $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

# Tests that drive a real npm package keep it in a testdata/npm folder.
NPM = $(shell find . -name node_modules -prune -o -path '*/testdata/npm/package.json' -print)
NPM_INSTALLED = $(NPM:package.json=node_modules/.package-lock.json)

.PHONY: run build dist test race bench live lint generate test-tools

# Starts the server. ARGS adds flags, as in: make run ARGS='--dir ~/project'
run: build
	@.ci/need bwrap || echo 'Starting anyway: commands are refused until the sandbox works.'
	./reasonix serve $(ARGS)

build:
	$(BUILD) -o reasonix ./cmd/reasonix

# Builds a release in dist/. ARGS adds flags; see docs/install.md.
dist:
	$(TEST) ./cmd/reasonix/internal/notices/gather
	go run ./cmd/reasonix/internal/dist -version '$(VERSION)' $(ARGS)

# The end-to-end packages all drive the one binary that REASONIX_BIN names. GOGC speeds up
# the linker and the tests, and does not reach that binary.
test: build test-tools $(NPM_INSTALLED)
	REASONIX_BIN='$(CURDIR)/reasonix' GOGC=400 $(TEST) -p $(AT_ONCE) ./...

# The end-to-end suites that drive a browser take too long under the race detector
# for every change. RACE=./... includes them.
RACE ?= $(shell go list ./... | grep -Ev '/e2e/(automation|page|remote|review|settings|workday)$$')
RACE_FLAGS = -race -gcflags=all=-dwarf=false
race: test-tools $(NPM_INSTALLED)
	@.ci/need cc
	CGO_ENABLED=1 go build $(RACE_FLAGS) -ldflags=-w -o .cache/race/reasonix ./cmd/reasonix
	REASONIX_BIN='$(CURDIR)/.cache/race/reasonix' CGO_ENABLED=1 $(TEST) $(RACE_FLAGS) -short $(RACE)

bench: build test-tools
	REASONIX_BIN='$(CURDIR)/reasonix' $(TEST) -p 1 -run '^$$' -bench . -benchmem ./...

# Tries real models, and spends money; see docs/models.md.
live: build
	go run ./cmd/reasonix/internal/live ./reasonix

lint:
	@unformatted=$$(go list -f '{{.Dir}}' ./... | while read -r dir; do gofmt -l "$$dir"/*.go; done); \
	test -z "$$unformatted" || { echo "Run gofmt -w on:"; echo "$$unformatted"; exit 1; }
	go tool templ generate -check
	go build ./...
	go vet ./...
	for system in $(OTHER_SYSTEMS); do GOOS=$$system go vet -gcflags='all=-N -l -dwarf=false' ./... || exit 1; done
	go tool staticcheck ./...

generate:
	go tool templ generate
	go generate ./...
	@# The notices are gathered from what the others wrote.
	go generate ./cmd/reasonix/internal/notices

test-tools:
	@.ci/need bwrap git node npm chromium nginx caddy sshd zsh fish curl python3 minisign gopls gh glab uv pre-commit gpg git-lfs
	@.ci/need venv mvn javac maven-plugins clangd || echo 'The tests of projects that need these are skipped.'
	@.ci/need chromium-headless-shell || echo 'The tests of the page take longer without it.'

%/node_modules/.package-lock.json: %/package.json %/package-lock.json | test-tools
	cd $* && npm ci --no-audit --no-fund
