#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Checks a kprobe on finish_task_switch against the sched_switch tracepoint. Each switch must be
# followed by one hit, and the hit's first argument must stand for the task that left, one to one.
set -e
cd /sys/kernel/tracing
echo 0 >tracing_on
# shellcheck disable=SC2016
echo 'p:finish finish_task_switch prev=$arg1' >kprobe_events
echo 1 >events/kprobes/finish/enable
echo 1 >events/sched/sched_switch/enable
echo 2 >tracing_cpumask
echo 1 >tracing_on
sched-test run --workload yield --cpus 1 --rounds 200 >/dev/null
echo 0 >tracing_on

awk '
/ sched_switch: / {
	if (pending) wrong++
	match($0, /prev_pid=[0-9]+/)
	pending = substr($0, RSTART, RLENGTH)
	dead = /prev_state=[XZ]/
	switches++
}
/ finish: / && switches {
	if (!pending) wrong++
	if ((pending in task && task[pending] != $NF) || ($NF in pid && pid[$NF] != pending)) wrong++
	task[pending] = $NF
	pid[$NF] = pending
	if (dead) delete pid[$NF]
	pending = ""
}
END {
	print switches, "switches,", wrong + 0, "wrong"
	if (switches >= 400 && !wrong) print "every switch seen"
}' trace
