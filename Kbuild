# SPDX-License-Identifier: GPL-2.0
# The entry point of an out-of-tree build: "make modules KDIR=...".

ifneq ($(MAKECMDGOALS),clean)
ifndef CONFIG_SCHED_PROBE
# "sched-test trace" follows the ring in kernels that have no probe.
ifndef SCHED_TEST_RING_ONLY
$(error this kernel lacks the probe: run "sched-test apply TREE", set CONFIG_SCHED_PROBE=y and rebuild it)
endif
endif
ifndef CONFIG_RUST
$(error this kernel was built without CONFIG_RUST)
endif
ifeq ($(wildcard $(objtree)/rust/libkernel.rmeta),)
$(error this kernel has no Rust metadata (rust/libkernel.rmeta): KDIR must be a built tree, not a headers package)
endif
ifneq ($(CONFIG_RUSTC_VERSION_TEXT),$(shell $(RUSTC) --version))
$(error this kernel was built with $(CONFIG_RUSTC_VERSION_TEXT), not $(shell $(RUSTC) --version): pass RUSTC=)
endif
endif

obj-m := rust/module/
