#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Each window and workload measures what it says. Needs a quiet machine.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

median() {
	case $* in *--rounds*) run "$@" ;; *) run --rounds 50 "$@" ;; esac
	column median
}

whole_switch_holds_its_parts() {
	parts=0
	for window in mm regs finish; do
		parts=$((parts + $(median --window $window)))
		is "$(column median)" -gt "$(column empty)"
	done
	is "$(median --window schedule)" -gt "$parts"
}

only_processes_change_address_space() {
	processes=$(median --window mm)
	is "$(median --window mm --threads)" -lt "$processes"
	is "$(median --window mm --workload kthread)" -lt "$processes"
}

leaving_a_kernel_thread_drops_the_lazy_mm() {
	ring=$(median --window finish)
	run --rounds 50 --window finish --workload kthread
	is "$(column p99)" -gt "$ring"
}

fair_tasks_take_the_longer_way() {
	is "$(median --window schedule --policy fair)" -gt "$(median --window schedule --policy fifo)"
}

working_set_is_read_in_each_round() {
	run --deadline 250ms --warmup 1 --rounds 5000
	run --deadline 250ms --warmup 1 --rounds 1 --working-set 4MiB
	# No CPU reads 40 GiB in that time.
	fails deadline run --deadline 250ms --warmup 1 --rounds 5000 --working-set 4MiB
}

teardown_grows_with_pages_and_tables() {
	for workload in munmap exit; do
		small=$(median --workload $workload --rounds 3 --pages 64)
		is "$(status window) $(column count)" = "unmap 3"
		large=$(median --workload $workload --rounds 3 --pages 1024)
		is "$large" -gt "$small"
		is "$(median --workload $workload --rounds 3 --pages 64 --stride 512)" -gt "$small"
	done
}

teardown_is_reported_for_each_page() {
	sched-test run --workload munmap --rounds 3 --statistic median --pages 8,64 --stride 1,512 >"$ERRORS"
	is "$(grep -c '^munmap (per page' "$ERRORS")" -eq 4
	grep -q "64 pages, stride 512, median): $(($(column median) / 64))\." "$ERRORS"
}

watching_sees_the_chosen_cpus() {
	needs_cpus 2
	sched-test watch --cpus 0,1 -- sched-test run -w yield --cpus 1 --rounds 1000 --warmup 1 >/dev/null
	is "$(status result)" = watched
	# shellcheck disable=SC2046
	set -- $(column count)
	is "$1" -lt 500
	is "$2" -ge 2000
	is "$2" -lt 2500
}

watching_is_live_and_ends_on_time() {
	sched-test watch --duration 200ms >/dev/null &
	until [ "$(status result)" = watching ]; do
		kill -0 $!
	done
	wait $!
	is "$(status result)" = watched
}

ibpb_is_read_back() {
	if grep -q "IBPB: [ac]" "$CPUS/vulnerabilities/spectre_v2"; then
		sched-test run --rounds 10 --ibpb | grep -q IBPB
	else
		fails "IBPB is not available" run --rounds 10 --ibpb
	fi
}

what_is_not_on_offer_is_refused() {
	before=$(status run)
	fails "unmap window" run --workload pipe,ring --window unmap
	fails "CPU 4000" run --cpus 0,4000
	is "$(status run)" = "$before"
}

run_tests whole_switch_holds_its_parts only_processes_change_address_space \
	leaving_a_kernel_thread_drops_the_lazy_mm fair_tasks_take_the_longer_way \
	working_set_is_read_in_each_round teardown_grows_with_pages_and_tables \
	teardown_is_reported_for_each_page watching_sees_the_chosen_cpus \
	watching_is_live_and_ends_on_time ibpb_is_read_back what_is_not_on_offer_is_refused
