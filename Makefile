# Placeholders. Pass your own to `make push`, or write them into every file with `make set-repository`.
OCI_REPOSITORY ?= registry.example/change-me/pod-placement
SOURCE_URL ?= https://source.example/change-me/pod-placement

SETTINGS ?= examples/demo.yaml
MANIFESTS ?= examples/manifests
FUZZ_SECONDS ?= 600
# Other people's manifests, if there are any. Tests that want them say when they are skipped.
CORPUS ?= ../shared/corpus
override CORPUS := $(abspath $(CORPUS))
override POLICY_SERVER := $(abspath $(POLICY_SERVER))
export OCI_REPOSITORY SOURCE_URL SETTINGS CORPUS POLICY_SERVER

# Through a shell, so that older makes also find the tools on the PATH below.
SHELL := bash
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/rust/bin:$(TOOLS)/kubernetes/bin:$(TOOLS)/linters/bin:$(TOOLS)/cargo-fuzz/bin:$(PATH)

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
WASM_DIR := $(TARGET_DIR)/wasm32-unknown-unknown
RUST := .tools/rust.installed
# Always the whole workspace in one profile, so that wasmtime is compiled once.
NATIVE := --locked --workspace --release
WASM := --locked --target wasm32-unknown-unknown

.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: always demo test lint lint-more golden accept-cost test-cluster e2e-tests fuzz bench bench-placement \
	push set-repository artifacthub kwctl clean

# Cargo knows best whether anything has changed. The linker flag writes each address in as few bytes as it needs.
policy.wasm: $(RUST) always
	cargo rustc $(WASM) --profile module --lib --crate-type cdylib -- -C link-arg=--compress-relocations
	@cmp -s $(WASM_DIR)/module/pod_placement.wasm $@ || cp $(WASM_DIR)/module/pod_placement.wasm $@

demo: policy.wasm
	cargo build --locked --profile demo -p pod-placement-demo
	@$(TARGET_DIR)/demo/pod-placement-demo policy.wasm --settings "$$SETTINGS" $(MANIFESTS)

test: lint policy.wasm
	cargo test $(NATIVE)

lint: $(RUST)
	cargo fmt --all --check
	cargo clippy $(NATIVE) --all-targets -- -D warnings
	cargo clippy $(WASM) --profile module -p pod-placement -p pod-placement-baselines --lib --examples -- -D warnings

# What needs more than Rust and a C compiler.
lint-more: $(RUST) .tools/linters.installed
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --release --manifest-path fuzz/Cargo.toml --target-dir $(TARGET_DIR) -- -D warnings
	actionlint
	shellcheck --external-sources .ci/run scripts/*
	cargo deny --locked --workspace check licenses sources

# Renews the expected answers. Read the diff before you commit it.
golden: policy.wasm
	UPDATE_EXPECT=1 cargo test $(NATIVE) --no-fail-fast

# Records today's size and fuel, which a later change may not exceed.
accept-cost: policy.wasm
	ACCEPT_COST=1 cargo test $(NATIVE) --test cost

test-cluster: policy.wasm .tools/kubernetes.installed
	cargo test $(NATIVE) --test cluster -- --include-ignored --nocapture --test-threads=1 $(FILTER)

e2e-tests: annotated-policy.wasm
	cargo test $(NATIVE) --test cases -- --ignored --nocapture

# The policy has no unsafe code for a sanitizer to check, so stable Rust will do.
fuzz: $(RUST) .tools/cargo-fuzz.installed
	set -e; for target in $(or $(FILTER),$$(cargo fuzz list)); do \
	  mkdir -p fuzz/corpus/$$target; \
	  cargo fuzz run --sanitizer none --debug-assertions $$target fuzz/corpus/$$target $$(find fuzz/seeds -name $$target) \
	    -- -max_total_time=$(FUZZ_SECONDS) -timeout=2 -len_control=0; \
	done

bench: policy.wasm .tools/kubernetes.installed
	cargo build $(WASM) --profile baseline -p pod-placement-baselines --examples
	cargo build $(NATIVE) --all-targets
	BASELINES=$(WASM_DIR)/baseline/examples COMMAND=$(TARGET_DIR)/release/pod-placement \
	  cargo bench --locked --workspace --bench cost -- $(FILTER)

bench-placement: policy.wasm .tools/kubernetes.installed
	cargo bench --locked --workspace --bench placement -- $(FILTER)

annotated-policy.wasm: kwctl policy.wasm
	scripts/with-repository metadata.yml > $(WASM_DIR)/metadata.yml
	kwctl annotate --metadata-path $(WASM_DIR)/metadata.yml --usage-path docs/settings.md --output-path $@ policy.wasm

push: annotated-policy.wasm
	@[[ $$OCI_REPOSITORY != *.example/* ]] || { echo "Say where: make push OCI_REPOSITORY=REGISTRY/OWNER/pod-placement" >&2; exit 1; }
	kwctl push $(KWCTL_PUSH_FLAGS) $< "registry://$$OCI_REPOSITORY:v$(VERSION)"

set-repository:
	scripts/with-repository --in-place artifacthub-pkg.yml deploy/*.yaml Makefile metadata.yml

artifacthub: kwctl
	scripts/write-artifacthub

kwctl:
	@command -v kwctl >/dev/null || { echo "This needs kwctl on PATH: https://docs.kubewarden.io/howtos/install-kwctl" >&2; exit 1; }

clean:
	rm -rf $(TARGET_DIR) fuzz/target .tools *.wasm

.PRECIOUS: .tools/%.installed
.tools/%.installed: tools.env
	scripts/install-tool $*
	@touch $@
