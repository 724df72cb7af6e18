#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A run ends cleanly when its CPUs or its tasks are taken from it.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# Makes a cgroup, in a hierarchy of its own, and sets $group.
new_cgroup() {
	root=$(mktemp -d)
	mount -t cgroup2 none "$root"
	echo +cpuset >"$root/cgroup.subtree_control"
	group=$root/sched_test
	mkdir "$group"
	trap 'until rmdir "$group"; do sleep 0.1; done; umount "$root"; rmdir "$root"' EXIT
}

cpu_goes_offline() {
	needs_cpus 2
	for workload in ring kthread idle; do
		start_long_run --workload $workload --cpus 0,1
		echo 0 >"$CPUS/cpu1/online"
		long_run_ends migrated
		fails "CPU 1 is offline" run --cpus 1
		still_works
		echo 1 >"$CPUS/cpu1/online"
	done
}

sparse_cpus() {
	needs_cpus 3
	echo 0 >"$CPUS/cpu1/online"
	run --cpus all --rounds 10
	echo 1 >"$CPUS/cpu1/online"
	is "$(column cpu | cut -c1-3)" = "0 2"
}

affinity_changes() {
	needs_cpus 2
	start_long_run --cpus 1
	taskset -p 1 "$(a_member)" >/dev/null
	long_run_ends migrated
	grep -q "moved off its CPU" "$ERRORS"
}

cpuset_changes() {
	needs_cpus 2
	new_cgroup
	start_long_run --cpus 1
	a_member >"$group/cgroup.procs"
	echo 0 >"$group/cpuset.cpus"
	long_run_ends migrated
	fails "CPU 1 is offline or outside this cpuset" \
		sh -c "echo 0 >'$group/cgroup.procs'; exec sched-test run --cpus 1"
}

leader_or_member_is_frozen() {
	new_cgroup
	for role in "echo \$leader" a_member; do
		start_long_run
		eval "$role" >"$group/cgroup.procs"
		echo 1 >"$group/cgroup.freeze"
		until [ "$(status state)" = idle ]; do sleep 0.01; done
		echo 0 >"$group/cgroup.freeze"
		long_run_ends cancelled
	done
	still_works
}

real_time_rings_on_every_cpu_end_by_their_deadline() {
	fails deadline run --cpus all --policy fifo --rounds 100000000 --deadline 300ms
	is "$(status result)" = timed-out
}

real_time_rings_on_every_cpu_end_on_ctrl_c() {
	# The sender is real-time too, or it would wait for the scheduler's mercy.
	fails "sh failed" run --cpus all --policy fifo -- sh -c "
		(until grep -q 'state running' $DEBUGFS/status; do sleep 0.1; done; kill -INT \$\$) &
		exec sched-test run --cpus all --policy fifo --rounds 100000000"
	is "$(status state) $(status result)" = "idle cancelled"
}

run_tests cpu_goes_offline sparse_cpus affinity_changes cpuset_changes leader_or_member_is_frozen \
	real_time_rings_on_every_cpu_end_by_their_deadline real_time_rings_on_every_cpu_end_on_ctrl_c
