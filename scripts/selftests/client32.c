// SPDX-License-Identifier: GPL-2.0
/*
 * A 32-bit program that watches CPU 0 for a moment, and exits with the errno.
 */
#include <asm/unistd.h>
#include <linux/sched_test.h>

static long call(long number, long first, long second, long third)
{
	asm volatile("int $0x80" : "+a" (number) : "b" (first), "c" (second), "d" (third) : "memory");
	return number;
}

void _start(void)
{
	static __u32 cpu;
	static struct sched_test_run run = {
		.key = 3232, .nr_cpus = 1, .workload = SCHED_TEST_WATCH, .timeout_ms = 10,
	};
	long fd = call(__NR_open, (long)"/dev/sched_test", 0, 0);

	run.cpus = (unsigned long)&cpu;
	call(__NR_exit, -call(__NR_ioctl, fd, SCHED_TEST_RUN, (long)&run), 0, 0);
}
