# SPDX-License-Identifier: GPL-2.0

export SCHED_TEST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sched-test
tools := $(SCHED_TEST_CACHE)/toolchain

# The pinned Rust by its paths: on PATH, the linker beside it would hide the system's.
rust_from = CARGO="$(1)/bin/cargo" RUSTC="$(1)/bin/rustc" RUSTFMT="$(1)/bin/rustfmt" \
	LIBCLANG_PATH="$(tools)/lib" CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc "$(1)/bin"/cargo
cargo := $(call rust_from,$(tools))
tool := target/release/sched-test
arm64_target := aarch64-unknown-linux-gnu
# One test at a time, because kernels are built one at a time.
run_tests = $(cargo) test --locked --release --no-fail-fast $(1) -- --test-threads=1

.PHONY: all tool arm64 modules lint test test-full bench clean

all: tool
	@$(tool) compare base inline fast --append spectre_v2=off --workload yield,ring

tool:
	@scripts/setup.sh build
	@$(cargo) build --locked --release
	@ln -sf $(tool) sched-test

# The programs that an arm64 guest runs.
arm64: tool
	@scripts/setup.sh arm64
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER="$(tools)/bin/aarch64-conda-linux-gnu-gcc" \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS=-Ctarget-feature=+crt-static \
		$(call rust_from,$(SCHED_TEST_CACHE)/cross-rust) build --locked --release \
		--target $(arm64_target) --target-dir target/arm64
	cp target/arm64/$(arm64_target)/release/sched-test "$(SCHED_TEST_CACHE)/guest/arm64/"

KDIR ?= /lib/modules/$(shell uname -r)/build
modules: tool
	@$(tool) module "$(KDIR)"

# checkpatch and the module's Clippy need a kernel, so they are among the guest tests.
lint: tool
	@scripts/setup.sh lint
	$(cargo)-fmt --check
	"$(tools)/bin/rustfmt" --check rust/module/sched_test_main.rs
	$(cargo)-clippy clippy --locked --release --all-targets -- -D warnings
	"$(tools)/bin/shellcheck" -x -P SCRIPTDIR .ci/run scripts/*.sh scripts/selftests/*.sh \
		rust/tool/tests/data/*.sh
	"$(SCHED_TEST_CACHE)/python/bin/mypy" --strict --cache-dir target/mypy scripts/*.py
	"$(SCHED_TEST_CACHE)/python/bin/sphinx-build" -q -W -C -D project=sched-test Documentation target/manual

test: lint
	@scripts/setup.sh stress
	$(call run_tests,--test host --test guest)

test-full: lint arm64
	@scripts/setup.sh stress full
	$(call run_tests,--test host --test guest --test full)

bench: tool
	@scripts/setup.sh bench
	$(cargo) bench --locked

clean:
	rm -rf target sched-test sched_test.ko
