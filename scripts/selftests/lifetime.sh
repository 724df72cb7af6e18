#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Unloading is safe at any moment.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

CYCLES=${SCHED_TEST_CYCLES:-1000}

needs_unloading() {
	needs -e /sys/module/sched_test/refcnt
}

open_files_keep_the_module_loaded() {
	needs_unloading
	for file in /dev/sched_test "$DEBUGFS/summary"; do
		load
		exec 3<"$file"
		fails sched_test rmmod sched_test
		exec 3<&-
		rmmod sched_test
		is ! -e "$file"
	done
}

a_run_keeps_the_module_loaded() {
	needs_unloading
	start_long_run --workload kthread
	fails sched_test rmmod sched_test
	kill "$leader"
	long_run_ends cancelled
	# Its members hold the device until they have exited.
	until rmmod sched_test 2>/dev/null; do sleep 0.01; done
	load
	still_works
}

loading_races_with_opens() {
	needs_unloading
	for file in /dev/sched_test "$DEBUGFS/status"; do
		(while :; do read -r _ <"$file" || :; sleep 0.05; done) 2>/dev/null &
		openers="${openers:-} $!"
	done
	cycle=0
	while [ $((cycle += 1)) -le "$CYCLES" ]; do
		until rmmod sched_test 2>/dev/null; do :; done
		load
	done
	# shellcheck disable=SC2086
	kill $openers
	echo "$CYCLES cycles"
	still_works
}

run_tests open_files_keep_the_module_loaded a_run_keeps_the_module_loaded loading_races_with_opens
