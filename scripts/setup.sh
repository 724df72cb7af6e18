#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs what is missing. Only system packages go outside the cache.
# Usage: setup.sh [build|lint|stress|arm64|full|bench]...
set -euo pipefail

scripts=$(dirname "$(readlink -f "$0")")
cache=${SCHED_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sched-test}
toolchain=$cache/toolchain

say() { echo "set-up: $*" >&2; }

# Each argument is PACKAGE:PROOF, where PROOF is a command or an absolute path.
system_packages() {
	local entry proof missing=() root=()

	for entry; do
		proof=${entry#*:}
		[[ $proof = /* && -e $proof ]] || command -v "$proof" >/dev/null ||
			missing+=("${entry%%:*}")
	done
	((${#missing[@]})) || return 0

	if ! command -v apt-get >/dev/null; then
		say "install what Debian calls: ${missing[*]}"
		exit 1
	fi
	if ((EUID)); then
		say "using sudo to install system packages, and for nothing else"
		root=(sudo)
	fi
	say "installing ${missing[*]}"
	"${root[@]}" apt-get -qq update >&2
	"${root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# Runs a command unless the same one has succeeded before.
once() {
	local stamp

	stamp=$toolchain/.done-$(echo "$*" | sha256sum | cut -c1-16)
	[[ -e $stamp ]] && return
	say "$*"
	"$@" >&2
	mkdir -p "$toolchain"
	touch "$stamp"
}

pip_install() {
	python3 -c 'import ensurepip' 2>/dev/null || system_packages python3-venv:/absent
	python3 -m venv "$cache/python"
	"$cache/python/bin/pip" -q install "$@"
}

# Installs packages into the folder given first.
conda_install_at() {
	local prefix=$1 action=install log=$cache/micromamba.log

	shift
	PATH=$PATH:$cache/micromamba/bin
	if ! command -v micromamba >/dev/null; then
		pip_install "$rattler"
		"$cache/python/bin/python" "$scripts/get-micromamba.py" "$cache/micromamba"
	fi
	if [[ ! -e $prefix/conda-meta/history ]]; then
		action=create
		rm -rf "$prefix"
	fi
	MAMBA_ROOT_PREFIX=$cache/mamba micromamba "$action" -y -p "$prefix" \
		-c conda-forge --override-channels "$@" >"$log" 2>&1 || { tail "$log"; exit 1; }
}

conda_install() {
	conda_install_at "$toolchain" "$@"
}

cargo_install() {
	PATH=$toolchain/bin:$PATH CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc \
		cargo install -q --locked --force --root "$toolchain" "$@"
}

# Unpacks packages into the folder given first. Arguments with = are options of apt.
unpack_packages() (
	local apt=(apt-get -qq -o APT::Sandbox::User=root) package

	mkdir -p "$1/apt/lists/partial"
	cd "$1/apt"
	shift
	apt+=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
	while [[ $1 = *=* ]]; do
		apt+=(-o "$1")
		shift
	done
	"${apt[@]}" update
	"${apt[@]}" download "$@"
	for package in *.deb; do
		dpkg-deb -x "$package" ../root
	done
	rm -rf "$PWD"
)

foreign_busybox() {
	local guest=$cache/guest/$1

	unpack_packages "$guest" "APT::Architecture=$1" "APT::Architectures::=$1" "busybox-static:$1"
	find "$guest/root" -type f -path '*bin/busybox' -exec cp {} "$guest/busybox" \;
}

# From the same mirror as the release itself.
backported_qemu() {
	mkdir -p "$cache/qemu"
	# shellcheck disable=SC2016
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE)-backports main' \
		'Origin: Debian' "Codename: $1" | sort -u >"$cache/qemu/sources.list"
	unpack_packages "$cache/qemu" "Dir::Etc::SourceList=$cache/qemu/sources.list" \
		Dir::Etc::SourceParts=/dev/null qemu-system-x86 qemu-system-data seabios
}

rattler=py-rattler

step_build() {
	system_packages make:make gcc:gcc libc6-dev:/usr/include/stdio.h git:git curl:curl \
		ca-certificates:/etc/ssl/certs xz-utils:xz zstd:zstd flex:flex bison:bison bc:bc \
		perl:prove openssl:openssl python3:python3 libelf-dev:/usr/include/gelf.h \
		libssl-dev:/usr/include/openssl/ssl.h qemu-system-x86:qemu-system-x86_64 \
		busybox-static:busybox
	once conda_install clang=21.1 lld=21.1 llvm-tools=21.1 libclang=21.1 \
		gcc_impl_linux-64=15.2 rust=1.91.1 rust-src=1.91.1
	once cargo_install bindgen-cli@0.73.2
}

step_lint() {
	system_packages rsync:rsync
	once conda_install shellcheck
	once pip_install "$rattler" mypy sphinx ply GitPython
}

# With CPUs in parallel, Debian 12's QEMU runs stale code while a kernel flips a static key.
step_stress() {
	if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
		once backported_qemu bookworm
	fi
}

step_arm64() {
	system_packages qemu-system-arm:qemu-system-aarch64
	once conda_install gcc_impl_linux-aarch64=15.2
	# For the guest's sched-test only: the kernel's rustc has no such package.
	once conda_install_at "$cache/cross-rust" rust=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0
	once foreign_busybox arm64
}

step_full() {
	system_packages gcc-sparc64-linux-gnu:sparc64-linux-gnu-gcc libnuma-dev:/usr/include/numa.h
}

step_bench() {
	system_packages linux-perf:perf
	once pip_install virtme-ng
}

case $cache in
*[!A-Za-z0-9/._+@-]*)
	say "Kbuild cannot work in '$cache': set SCHED_TEST_CACHE to a path without spaces"
	exit 1
	;;
esac
mkdir -p "$cache"
exec 9>"$cache/setup.lock"
flock 9
for step; do
	"step_$step"
done
