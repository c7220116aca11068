# Where `make push` publishes. This is a placeholder: set it to a repository of your own.
OCI_REPOSITORY ?= registry.example/change-me/pod-placement

SETTINGS ?= examples/demo.yaml
MANIFESTS ?= examples/manifests
FUZZ_SECONDS ?= 600
# Other people's manifests, if there are any. Tests that want them say that they were skipped.
CORPUS ?= ../shared/corpus
override CORPUS := $(abspath $(CORPUS))
export CORPUS

# Through a shell, so that older makes also find the tools on the PATH below.
SHELL := bash
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
export PATH := $(subst $() ,:,$(foreach tool,rust kubernetes linters cargo-fuzz,$(CURDIR)/.tools/$(tool)/bin)):$(PATH)

# Always the whole workspace in one profile, so that wasmtime is compiled once.
NATIVE := --locked --workspace --release
RUST := .tools/rust.installed
WASM := --locked --profile module --target wasm32-unknown-unknown
WASM_DIR := $(TARGET_DIR)/wasm32-unknown-unknown/module

.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: demo test test-cluster bench-placement lint clean always

# Cargo knows best whether anything has changed.
policy.wasm: $(RUST) always
	cargo rustc $(WASM) --lib --crate-type cdylib -- -C link-arg=--compress-relocations
	@cmp -s $(WASM_DIR)/pod_placement.wasm $@ || cp $(WASM_DIR)/pod_placement.wasm $@

demo: policy.wasm
	cargo build $(NATIVE) --example demo
	@$(TARGET_DIR)/release/examples/demo --settings "$$SETTINGS" $(MANIFESTS)
demo: export SETTINGS := $(SETTINGS)

test: lint policy.wasm
	cargo test $(NATIVE)

test-cluster: policy.wasm .tools/kubernetes.installed
	cargo test $(NATIVE) --test cluster -- --include-ignored --nocapture --test-threads=1 $(FILTER)

bench-placement: policy.wasm .tools/kubernetes.installed
	cargo bench --locked --workspace --bench placement

lint: $(RUST)
	cargo fmt --all --check
	cargo clippy $(NATIVE) --all-targets -- -D warnings
	cargo clippy $(WASM) -- -D warnings

clean:
	rm -rf $(TARGET_DIR) fuzz/target .tools *.wasm

.PRECIOUS: .tools/%.installed
.tools/%.installed: tools.env
	scripts/install-tool $*
	@touch $@
