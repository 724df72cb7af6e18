#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What the scripts share. They need root, and sched-test on PATH.

HERE=$(dirname "$(readlink -f "$0")")
# shellcheck source=/dev/null
. "$HERE/../kselftest/ktap_helpers.sh"

DEBUGFS=/sys/kernel/debug/sched_test
CPUS=/sys/devices/system/cpu
KO=${SCHED_TEST_KO:-/sched_test.ko}
SKIP=4

load() {
	[ -e /dev/sched_test ] || if [ -e "$KO" ]; then insmod "$KO"; else modprobe sched_test; fi
}

# Usage: is VALUE OPERATOR VALUE, as for test(1)
is() {
	test "$@" || { echo "expected: $*"; return 1; }
}

# Usage: fails TEXT COMMAND...
fails() {
	text=$1
	shift
	if said=$("$@" 2>&1); then
		echo "should have failed: $*"
		return 1
	fi
	echo "$said" | grep -q "$text" || { echo "no '$text' in: $said"; return 1; }
}

needs() {
	test "$@" || { echo "needs: $*"; exit "$SKIP"; }
}

status() {
	awk -v key="$1" '$1 == key { print $2 }' "$DEBUGFS/status"
}

# Prints the whole part of a column of the summary, for each CPU.
column() {
	awk -v name="$1" '
		$2 == "cpu" { for (i = 2; i <= NF; i++) if ($i == name) at = i - 1 }
		!/^#/ { printf "%s%d", gap, $at; gap = " " }' "$DEBUGFS/summary"
}

run() {
	sched-test run "$@" >/dev/null
}

# Starts a run that lasts until it is disturbed. Sets $leader, and its errors go to $ERRORS.
start_long_run() {
	sched-test run --policy fair --rounds 100000000 --warmup 1 "$@" >/dev/null 2>"$ERRORS" &
	leader=$!
	while [ "$(status state)" != running ]; do
		kill -0 "$leader"
		sleep 0.01
	done
}

# Usage: long_run_ends RESULT
long_run_ends() {
	if wait "$leader"; then
		echo "the run should have failed"
		return 1
	fi
	is "$(status state) $(status result)" = "idle $1"
}

a_member() {
	awk -v parent="$leader" '$4 == parent { print $1; exit }' /proc/[0-9]*/stat 2>/dev/null
}

still_works() {
	run --rounds 20
	is "$(column expected)" -eq 40
}

kernel_complaints() {
	dmesg | grep -cE 'WARNING:|BUG:|Oops|INFO: .*(stall|blocked)|CFI failure'
}

# Runs each function named as a test, which also fails if the kernel complains meanwhile.
run_tests() {
	ktap_print_header
	if [ "$(id -u)" != 0 ] || ! command -v sched-test >/dev/null; then
		ktap_skip_all "needs root, and sched-test on PATH"
		exit "$SKIP"
	fi
	ktap_set_plan $#
	ERRORS=$(mktemp)
	log=$(mktemp)
	for name; do
		before=$(kernel_complaints)
		(set -e; load; "$name") >"$log" 2>&1
		result=$?
		is "$(kernel_complaints)" -le "$before" >>"$log" || result=1
		sed 's/^/# /' "$log"
		case $result in
		0) ktap_test_pass "$name" ;;
		"$SKIP") ktap_test_skip "$name" ;;
		*) ktap_test_fail "$name" ;;
		esac
	done
	rm -f "$ERRORS" "$log"
	ktap_finished
}

needs_cpus() {
	needs -e "$CPUS/cpu$(($1 - 1))"
}
