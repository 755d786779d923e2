# `make demo` needs Rust and a C compiler. `make test` also needs Go and Node, and fetches the rest into .tools.

export CARGO_TARGET_DIR := $(CURDIR)/target

# Each build has long stretches on one core, so a few run side by side. Cargo and Go count their own jobs.
MAKEFLAGS += --jobs=3
unexport MAKEFLAGS MFLAGS

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
PLATFORM := $(shell uname -sm | tr 'A-Z ' 'a-z-')
SHARED := $(if $(findstring darwin,$(PLATFORM)),dylib,so)
PREFIX ?= /usr/local

FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= call cron duration jq manifests prometheus quantity shoot usage version

QUICK_TESTS := commands header $(filter-out limits,$(patsubst tests/tests/%/main.rs,%,$(wildcard tests/tests/*/main.rs)))

CFLAGS ?= -O2
C_CHECKS := -std=c11 -Wall -Wextra -Wpedantic -Werror
# What Rust's standard library needs from the system when it is linked statically.
SYSTEM_LIBS := -lpthread -ldl -lm

GO_MODULES := bindings/go bindings/go/reckontest tests/go
# With these tags, one build of the Kubernetes libraries serves with cgo and without. -race would take another.
KUBERNETES_MODULES := bindings/go/controller examples/controller
KUBERNETES_TAGS := -tags netgo,osusergo
# Unoptimised, and with a compiler that seldom collects garbage, that build takes a third less time.
go_with_kubernetes = GOGC=400 go $(1) $(KUBERNETES_TAGS) -gcflags='k8s.io/...=-N -l -dwarf=false'
GO_NATIVE := bindings/go/internal/native
GO_WASM := bindings/go/internal/wasm/module
JS := bindings/js
JS_TOOLS := $(JS)/node_modules/.package-lock.json

# The policy's tests are a workspace of their own, since they build Wasmtime.
POLICY_HOST := --manifest-path tests/policy/Cargo.toml
in_policy_host = CARGO_TARGET_DIR=$(CURDIR)/target/policy-host cargo $(1) --locked $(POLICY_HOST)

# Always all modules: each by itself would ask for other features, and so get a build of the core of its own.
build_wasm = wasm/with-toolchain cargo build --locked --profile wasm --target wasm32-unknown-unknown \
	-p reckon-wasm -p reckon-js -p reckon-policy

# With the whole workspace's features, so that a tool shares its dependencies' builds with the tests.
run_tool = cargo build --locked --workspace --bin $(1) && target/debug/$(1)

# Runs a command in each of some folders.
in_each = for folder in $(1); do (cd $$folder && $(2)) || exit; done

.PHONY: build wasm policy policy-host go-libraries js demo drivers header generate go-api clean dist install
.PHONY: check check-clippy check-tests
.PHONY: test test-rust test-c test-go test-controller test-js test-policy test-install test-limits memcheck lint fuzz bench bench-policy
.PHONY: webhook bench-webhook

## Building. Cargo and Go know what is stale, so these targets always ask them.

# The command and the C libraries, in target/release. One invocation, so that the core is compiled once.
build:
	cargo build --locked --release -p reckon-cli -p reckon-ffi
	cp target/release/libreckon.a $(GO_NATIVE)/
	@# Go's build cache sees a package's headers but not its libraries, so the header carries the library's checksum.
	{ cat ffi/include/reckon.h; echo "/* $$(cksum < target/release/libreckon.a) */"; } > $(GO_NATIVE)/reckon.h

wasm:
	$(build_wasm)
	mkdir -p dist
	cp target/wasm32-unknown-unknown/wasm/reckon_wasm.wasm dist/reckon.wasm
	$(call run_tool,reckon-count-loops) dist/reckon.wasm $(GO_WASM)/reckon.wasm

policy: wasm
	$(build_wasm) --lib --examples
	cp target/wasm32-unknown-unknown/wasm/reckon_policy.wasm dist/reckon-policy.wasm

# Both back ends of the Go module.
go-libraries: build wasm

# reckon-webhook as one static program for Linux, beside its Dockerfile. GOARCH names another processor.
webhook: wasm
	mkdir -p dist/webhook
	CGO_ENABLED=0 GOOS=linux go build -C bindings/go/controller $(KUBERNETES_TAGS) -ldflags '-s -w' \
		-o $(CURDIR)/dist/webhook/reckon-webhook ./cmd/reckon-webhook
	cp bindings/go/controller/cmd/reckon-webhook/Dockerfile dist/webhook/

# The JavaScript package.
js: wasm $(JS_TOOLS)
	$(call run_tool,reckon-glue) target/wasm32-unknown-unknown/wasm/reckon_js.wasm $(JS)/build/src
	npm run --silent --prefix $(JS) build

$(JS_TOOLS): $(JS)/package-lock.json
	npm ci --prefix $(JS) --no-audit --no-fund

demo:
	cargo run --locked -p reckon-cli -- plan -f examples/worker --now 2027-01-05T21:00:00Z

# One program for each surface, all speaking the line protocol of `reckon call --lines`.
drivers: go-libraries js
	mkdir -p target/drivers
	$(CC) $(CFLAGS) $(C_CHECKS) -Iffi/include -o target/drivers/c tests/drivers/driver.c \
		target/release/libreckon.a $(SYSTEM_LIBS)
	CGO_ENABLED=1 go build -C tests/go -o ../../target/drivers/go-cgo ./driver
	CGO_ENABLED=0 go build -C tests/go -o ../../target/drivers/go-wasm ./driver
	printf '#!/bin/sh\nexec node "$$(dirname "$$0")/../../$(JS)/build/test/driver.js"\n' > target/drivers/js
	chmod +x target/drivers/js

header:
	RECKON_UPDATE=1 cargo test --locked -p reckon-ffi --test header

# The typed Go and TypeScript APIs, and the reference pages.
generate:
	$(call run_tool,reckon-generator)

# Accepts a change of what the Go packages export.
go-api:
	RECKON_UPDATE=1 go test -C tests/go -count=1 ./api

clean:
	rm -rf target dist $(JS)/build $(GO_NATIVE)/libreckon.a $(GO_NATIVE)/reckon.h $(GO_WASM)/reckon.wasm

## Packaging

install_into = \
	install -d "$(1)/bin" "$(1)/include" "$(1)/lib/pkgconfig" "$(1)/share/doc/reckon" && \
	install -m 755 target/release/reckon "$(1)/bin" && \
	ln -sf reckon "$(1)/bin/kubectl-reckon" && \
	install -m 644 ffi/include/reckon.h "$(1)/include" && \
	install -m 644 target/release/libreckon.a target/release/libreckon.$(SHARED) "$(1)/lib" && \
	install -m 644 LICENSE "$(1)/share/doc/reckon" && \
	sed 's/@VERSION@/$(VERSION)/; s/@SYSTEM_LIBS@/$(SYSTEM_LIBS)/' ffi/reckon.pc.in > "$(1)/lib/pkgconfig/reckon.pc"

install: build
	$(call install_into,$(DESTDIR)$(PREFIX))

dist: NATIVE := reckon-$(VERSION)-$(PLATFORM)
dist: go-libraries js policy
	rm -rf target/package dist/*.tar.gz dist/*.tgz
	$(call install_into,target/package/$(NATIVE))
	tar -czf dist/$(NATIVE).tar.gz -C target/package $(NATIVE)
	cp -R bindings/go target/package/reckon-go
	cp LICENSE target/package/reckon-go
	tar -czf dist/reckon-go-$(VERSION)-$(PLATFORM).tar.gz -C target/package reckon-go
	npm pack --silent --pack-destination dist ./$(JS)
	cd dist && shasum -a 256 *.wasm *.tar.gz *.tgz > SHA256SUMS

# Tags this version in the git repository REMOTE, so that `go get` needs no Rust. MODULE replaces the path `reckon`.
.PHONY: go-release
go-release: $(if $(REMOTE),wasm)
	$(if $(REMOTE),,$(error usage: make go-release REMOTE=<git URL or path> [MODULE=<module path>]))
	go build -C bindings/go -o ../../target/go-release ./internal/release
	target/go-release v$(VERSION) "$$REMOTE" "$${MODULE:-reckon}"

## Checking

# The quick round: Rust alone, from one debug build. The tests that are left out run the drivers, a server or gofmt.
check:
	cargo fmt --all --check
	$(MAKE) check-clippy check-tests

check-clippy:
	CARGO_TARGET_DIR=$(CURDIR)/target/clippy cargo clippy --locked --workspace --all-targets -- -D warnings

check-tests:
	cargo test --locked --workspace --no-fail-fast --lib $(addprefix --test=,$(QUICK_TESTS))

test: test-policy test-controller test-rust test-c test-go test-js test-install

# Before the tests that share it, so that it is not fetched twice at once.
.PHONY: api-server
api-server:
	tests/tools/find-api-server

test-rust: drivers api-server
	cargo test --locked --workspace --no-fail-fast

test-c: build
	$(CC) $(CFLAGS) $(C_CHECKS) -Iffi/include -o target/abi-test ffi/tests/abi.c \
		-Ltarget/release -lreckon -Wl,-rpath,"$(CURDIR)/target/release" -lpthread
	target/abi-test

test-go: go-libraries
	$(call in_each,$(GO_MODULES),go test -race ./...)
	go test -C bindings/go -race -tags reckon_wasm .

# Go's cache of results does not see the example controller, which a test builds.
test-controller: go-libraries api-server
	$(call go_with_kubernetes,test -C bindings/go/controller) -count=1 -timeout 20m ./...

test-js: js
	npm test --silent --prefix $(JS)

policy-host:
	$(call in_policy_host,test) --no-run

test-policy: policy-host policy
	$(call in_policy_host,test)

test-install: dist
	tests/install/run

# Every limit on every surface, which takes minutes and gigabytes.
test-limits: drivers
	RECKON_EVERY_SURFACE=1 cargo test --locked --workspace --test limits

fuzz:
	tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# Needs valgrind. A line of the corpus is also a line of the drivers' protocol.
memcheck: VALGRIND := valgrind --quiet --error-exitcode=1 --leak-check=full
memcheck: test-c drivers
	$(VALGRIND) target/abi-test
	gzip -dc tests/corpus/*.jsonl.gz > target/corpus.jsonl
	$(VALGRIND) target/drivers/c < target/corpus.jsonl > /dev/null

lint: $(JS_TOOLS)
	cargo fmt --all --check
	cargo fmt $(POLICY_HOST) --check
	cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	@unformatted=$$(gofmt -l bindings tests/go tests/go-rules examples) && [ -z "$$unformatted" ] || { echo "run gofmt on: $$unformatted"; exit 1; }
	$(call in_each,$(GO_MODULES),go vet ./...)
	$(call in_each,$(KUBERNETES_MODULES),$(call go_with_kubernetes,vet) ./...)
	go vet -C bindings/go -tags reckon_wasm .
	npm run --silent --prefix $(JS) lint

bench-policy: policy
	$(call in_policy_host,run) --profile measured --bin bench

# Beside Rego and CEL. Nothing else compiles their libraries, so this is also where that module is vetted.
.PHONY: bench-rules
bench-rules: build
	go vet -C tests/go-rules .
	CGO_ENABLED=1 go run -C tests/go-rules .

# Unlike the tests, with the Kubernetes libraries optimised.
bench-webhook: go-libraries
	for cgo in 1 0; do \
		CGO_ENABLED=$$cgo go test -C bindings/go/controller $(KUBERNETES_TAGS) -run '^$$' -bench Webhook -benchtime 1x . || exit; \
	done

# Beside kubectl, on the API server of the tests.
.PHONY: bench-live
bench-live: build
	cargo test --locked --workspace --bench live

# `make bench ONLY=worker` measures the rows whose name holds that text.
bench: go-libraries
	$(if $(filter-out policy,$(ONLY)),,$(MAKE) bench-policy)
	$(if $(filter-out rules,$(ONLY)),,$(MAKE) bench-rules)
	CGO_ENABLED=1 go run -C tests/go ./bench -only '$(ONLY)'
	CGO_ENABLED=0 go run -C tests/go ./bench -only '$(ONLY)'
	$(if $(filter-out live,$(ONLY)),,$(MAKE) bench-live)
	$(if $(filter-out webhook,$(ONLY)),,$(MAKE) bench-webhook)
ifeq ($(filter-out memory,$(ONLY)),)
	for tags in '' reckon_wasm; do \
		go test -C bindings/go -race -tags "$$tags" -timeout 1h -v -run TestMemoryStaysFlat . -calls 1000000 || exit; \
	done
endif
