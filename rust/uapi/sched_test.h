/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctl interface of /dev/sched_test.
 */
#ifndef _UAPI_LINUX_SCHED_TEST_H
#define _UAPI_LINUX_SCHED_TEST_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define SCHED_TEST_ABI_VERSION		1

#define SCHED_TEST_MAX_MEMBERS		1024
/* Bounds the ring's length times its rounds, and times its warm-up. */
#define SCHED_TEST_MAX_HANDOFFS		0x40000000
#define SCHED_TEST_MAX_TIMEOUT_MS	600000
#define SCHED_TEST_MAX_WORKING_SET	0x1000000

/* Stamp with a bare counter read, which does not wait for earlier instructions. */
#define SCHED_TEST_RAW			0x1

/**
 * enum sched_test_workload - what is timed
 * @SCHED_TEST_RING: on each CPU, 2 or more members wake each other in turn
 * @SCHED_TEST_KTHREAD: likewise, with 1 or more members and a kernel thread
 * @SCHED_TEST_IDLE: one ring across 2 or more CPUs, with 1 member on each
 * @SCHED_TEST_WATCH: whatever the CPUs do; members, rounds and warmup are 0
 */
enum sched_test_workload {
	SCHED_TEST_RING,
	SCHED_TEST_KTHREAD,
	SCHED_TEST_IDLE,
	SCHED_TEST_WATCH,
};

/**
 * enum sched_test_window - the code between the two stamps
 * @SCHED_TEST_FINISH: finish_task_switch()
 * @SCHED_TEST_MM: the address space step of context_switch()
 * @SCHED_TEST_REGS: switch_to()
 * @SCHED_TEST_SCHEDULE: from the top of __schedule() through finish_task_switch()
 * @SCHED_TEST_UNMAP: unmap_vmas(); only with SCHED_TEST_WATCH
 */
enum sched_test_window {
	SCHED_TEST_FINISH,
	SCHED_TEST_MM,
	SCHED_TEST_REGS,
	SCHED_TEST_SCHEDULE,
	SCHED_TEST_UNMAP,
};

/**
 * struct sched_test_run - argument of SCHED_TEST_RUN
 * @key: names the run; its members pass the same value
 * @cpus: address of @nr_cpus __u32 CPU numbers, in rising order
 * @nr_cpus: at least 1
 * @workload: an enum sched_test_workload
 * @window: an enum sched_test_window
 * @members: tasks that will join on each CPU
 * @rounds: recorded trips of the token around a ring, at least 1
 * @warmup: trips before those, at least 1
 * @timeout_ms: deadline for the whole run, joining included, at least 1
 * @flags: SCHED_TEST_RAW or 0
 * @reserved: must be zero
 */
struct sched_test_run {
	__u64 key;
	__u64 cpus;
	__u32 nr_cpus;
	__u32 workload;
	__u32 window;
	__u32 members;
	__u32 rounds;
	__u32 warmup;
	__u32 timeout_ms;
	__u32 flags;
	__u32 reserved[4];
};

/**
 * struct sched_test_join - argument of SCHED_TEST_JOIN
 * @key: the run to join, on the one CPU that the caller is pinned to
 * @working_set: address of memory to read each time the token arrives
 * @working_set_size: its length in bytes, or 0
 * @timeout_ms: how long to wait for the run to be announced, at least 1
 * @reserved: must be zero
 */
struct sched_test_join {
	__u64 key;
	__u64 working_set;
	__u32 working_set_size;
	__u32 timeout_ms;
	__u32 reserved[2];
};

/*
 * RUN and JOIN block until the run has ended. STOP ends the run with that key.
 * This is an enum because bindgen cannot expand _IOW().
 */
enum {
	SCHED_TEST_RUN	= _IOW(0xBE, 0x40, struct sched_test_run),
	SCHED_TEST_JOIN	= _IOW(0xBE, 0x41, struct sched_test_join),
	SCHED_TEST_STOP	= _IOW(0xBE, 0x42, __u64),
};

#endif /* _UAPI_LINUX_SCHED_TEST_H */
