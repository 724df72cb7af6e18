#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Runs some of the kernel's own selftests, and prints for each its exit status and how many of its
# checks passed and failed.

try() {
	(cd "/kselftest/${1%/*}" && program=${1##*/} && shift && LD_LIBRARY_PATH=. "./$program" "$@") >/tmp/log 2>&1
	echo "$* $? $(grep -cE '^(ok|.OK)' /tmp/log) $(grep -cE '^(not ok|.FAIL)' /tmp/log)"
}

cd /kselftest || exit
for program in x86/fsgsbase* x86/ldt_gdt* x86/sigreturn* x86/iopl* x86/ioperm* x86/sysret_ss_attrs* \
	membarrier/membarrier_test_* rseq/basic_test \
	futex/functional/futex_wait* futex/functional/futex_requeue*; do
	try "$program"
done
for structure in s l b i; do
	try rseq/param_test -T $structure -t 8 -r 200
	try rseq/param_test_mm_cid -T $structure -t 8 -r 200
done
