#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Rings make the hand-offs asked for, and debugfs shows them. Needs a quiet machine.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

switches() {
	awk '$1 == "ctxt" { print $2 }' /proc/stat
}

samples_match_handoffs_on_each_cpu() {
	needs_cpus 2
	before=$(switches)
	run --cpus 0,1 --members 3 --rounds 1000 --warmup 1
	is "$(status result) / $(column cpu) / $(column count)" = "clean / 0 1 / 3000 3000"
	# The kernel's own count, which starting the tasks adds a little to.
	made=$(($(switches) - before))
	is "$made" -ge 6000
	is "$made" -lt 6500
}

histogram_agrees_with_summary() {
	run --rounds 500 --window schedule
	totals=$(awk '!/^#/ { n += $4; if (!low) low = $2; high = $3 } END { print n, low, high }' \
		"$DEBUGFS/histogram")
	is "$totals" = "$(column count) $(column min) $(column max)"
}

every_kind_of_ring_is_timed() {
	for options in --threads "--policy fair" --raw "--workload kthread" "--working-set 64KiB"; do
		# shellcheck disable=SC2086
		run --rounds 100 $options
		is "$(status result) $(column count)" = "clean 200"
	done
}

raw_stamps_are_marked() {
	run --rounds 10 --raw
	is "$(status stamps)" = raw
	run --rounds 10
	is "$(status stamps)" = fenced
}

largest_ring() {
	run --members 1024 --rounds 2 --threads
	is "$(status result) $(column count)" = "clean 2048"
	fails "2 to 1024 members" run --members 1025
}

handoff_through_idle_is_two_switches() {
	needs_cpus 2
	run --workload idle --cpus 0,1 --rounds 100
	is "$(column count)" = "200 200"
	fails "two or more CPUs" run --workload idle --cpus 0
}

bystander_marks_the_run_disturbed() {
	sched-test nap 0 fifo &
	sched-test run --cpus 0 --rounds 2000 >"$ERRORS"
	kill $!
	is "$(status result)" = disturbed
	is "$(column others)" -gt 0
	grep -q DISTURBED "$ERRORS"
}

open_file_keeps_its_snapshot() {
	run --rounds 11
	exec 3<"$DEBUGFS/status"
	run --rounds 22
	grep -qx "rounds 11" <&3
	is "$(status rounds)" -eq 22
}

files_are_private_or_read_only() {
	is "$(stat -c %a /dev/sched_test "$DEBUGFS"/* | xargs)" = "600 444 444 444 444"
}

memory_is_within_64_kib_a_cpu() {
	# The last run's and the current one's, each rounded up to a power of two.
	is "$(awk '$1 == "bytes_per_cpu" { print $2 }' "$DEBUGFS/info")" -le 32768
}

run_tests samples_match_handoffs_on_each_cpu histogram_agrees_with_summary \
	every_kind_of_ring_is_timed raw_stamps_are_marked largest_ring \
	handoff_through_idle_is_two_switches bystander_marks_the_run_disturbed \
	open_file_keeps_its_snapshot files_are_private_or_read_only memory_is_within_64_kib_a_cpu
