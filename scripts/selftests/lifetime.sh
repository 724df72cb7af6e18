#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The module cannot be unloaded while it is in use.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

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

run_tests open_files_keep_the_module_loaded a_run_keeps_the_module_loaded
