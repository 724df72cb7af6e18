#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Every window is armed and disarmed while tasks and CPUs come and go.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

LAPS=${SCHED_TEST_LAPS:-10}

until_stopped() {
	while [ ! -e "$stop" ]; do "$@"; done
}

fork_and_exit() {
	(sh -c : & /bin/true; wait)
}

replug() {
	echo 0 >"$CPUS/cpu$1/online"
	echo 1 >"$CPUS/cpu$1/online"
}

# A reader sees the whole of one run, or the whole of another.
read_results() {
	awk '/^# run/ { runs++ } !/^#/ && NF != 11 { exit 1 } END { exit runs > 1 }' "$DEBUGFS/summary"
	cat "$DEBUGFS/histogram" >/dev/null
}

arming_in_a_fork_exit_and_hotplug_storm() {
	needs_cpus 3
	stop=$(mktemp -u)
	for job in fork_and_exit fork_and_exit read_results "replug 2"; do
		# shellcheck disable=SC2086
		until_stopped $job &
		jobs="${jobs:-} $!"
	done
	trap 'touch "$stop"' EXIT

	lap=0
	while [ $((lap += 1)) -le "$LAPS" ]; do
		run --cpus 0,1 --rounds 20 --breakdown --policy fair
		run --cpus 0,1 --rounds 20 --raw --workload kthread
		for window in schedule unmap; do
			sched-test watch --cpus 0,1 --window $window -- sh -c /bin/true >/dev/null
			is "$(column count)" != "0 0"
		done
	done
	touch "$stop"
	for job in $jobs; do wait "$job"; done
	echo "$((LAPS * 7)) armings"
}

run_tests arming_in_a_fork_exit_and_hotplug_storm
