GO_SOURCES := go.mod go.sum $(shell find engine wasm scenarios server/cmd/record server/wire -type f -not -name '*_test.go' -not -path '*/testdata/*')
UI_SOURCES := $(wildcard ui/*.json ui/*.ts static/*.html static/*.js static/*.svg) $(shell find ui/src -type f -not -path 'ui/src/generated/*')
GENERATED  := ui/src/generated/protocol.ts ui/src/generated/readers.ts ui/src/generated/wasm_exec.js ui/src/generated/engine.wasm \
              ui/src/generated/logs.wasm ui/src/generated/recordings/catalogue.gz
PACKAGES   := ui/node_modules/.package-lock.json
SITE       := static/site/index.html
LINTER     := .tools/golangci-lint-2.15.0/golangci-lint
REAL_ETCD  := .tools/etcd

WASM_BUILD := GOOS=js GOARCH=wasm go build -trimpath -ldflags='-s -w'

.PHONY: run build site test test-go test-ui test-browser lint format bench clean
.DELETE_ON_ERROR:

run: build
	bin/raftarium serve

build: $(SITE)
	go build -trimpath -o bin/raftarium ./server/cmd/raftarium

site: $(SITE)

test: test-go test-ui test-browser test-clients

test-go: $(SITE) $(REAL_ETCD)
	RAPID_SEED=$${RAPID_SEED:-1} go test -timeout 30m ./...

test-ui: $(PACKAGES) $(GENERATED)
	cd ui && npx vitest run

test-browser: build
	cd ui && node e2e/ensure-chromium.mjs && npx playwright test

lint: $(LINTER) $(PACKAGES) $(GENERATED)
	go vet ./...
	GOOS=js GOARCH=wasm go vet ./wasm/... ./engine/...
	$(LINTER) run
	GOOS=js GOARCH=wasm $(LINTER) run ./wasm ./wasm/logs
	cd tools/clients && ../../$(LINTER) run
	cd ui && npx biome ci --error-on-warnings && npx tsc

format: $(LINTER) $(PACKAGES)
	$(LINTER) fmt
	cd tools/clients && ../../$(LINTER) fmt
	cd ui && npx biome check --write

bench: build
	node ui/bench/main.mjs $(ONLY)

clean:
	rm -rf bin dist static/site ui/src/generated ui/test-results

# The type check is part of the build, so that the page cannot drift from the engine's types.
$(SITE): $(PACKAGES) $(GENERATED) $(UI_SOURCES)
	rm -rf $(@D)
	cd ui && npx tsc && for part in offline inspection player page; do npx vite build --mode $$part --logLevel warn || exit; done

$(PACKAGES): ui/package.json ui/package-lock.json
	cd ui && npm ci --no-audit --no-fund

ui/src/generated/protocol.ts ui/src/generated/readers.ts: $(GO_SOURCES)
	mkdir -p $(@D)
	go run ./wasm/internal/typescript $(basename $(@F)) > $@

ui/src/generated/engine.wasm: $(GO_SOURCES) Makefile
	@echo building $@
	@$(WASM_BUILD) -o $@ ./wasm
	touch $@

ui/src/generated/logs.wasm: $(GO_SOURCES) Makefile
	@echo building $@
	@$(WASM_BUILD) -o $@ ./wasm/logs
	touch $@

bin/%.wasm: $(GO_SOURCES) Makefile $(wildcard tools/baseline/*.go tools/speed/*.go)
	@$(WASM_BUILD) -o $@ ./tools/$*

ui/src/generated/recordings/catalogue.gz: $(GO_SOURCES)
	rm -rf $(@D) && mkdir -p $(@D)
	go run ./server/cmd/record $(@D)

ui/src/generated/wasm_exec.js: ui/src/generated/engine.wasm
	cat "$$(go env GOROOT)/lib/wasm/wasm_exec.js" > $@

$(LINTER):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(REAL_ETCD): tools/etcd/go.mod tools/etcd/go.sum
	go build -C tools/etcd -o "$(abspath $@)" go.etcd.io/etcd/server/v3
	touch $@

include tools/dist.mk
include tools/real.mk
