/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the C tests share: the ioctls as functions that return an errno, and debugfs.
 */
#ifndef SELFTESTS_SCHED_TEST_DEVICE_H
#define SELFTESTS_SCHED_TEST_DEVICE_H

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/sched_test.h>

#include "../kselftest_harness.h"

#define DEVICE	"/dev/sched_test"
#define STATUS	"/sys/kernel/debug/sched_test/status"
#define KEY	42

static const __u32 cpu_zero;

static inline int open_device(void)
{
	if (access(DEVICE, F_OK) &&
	    system("insmod ${SCHED_TEST_KO:-/sched_test.ko} || modprobe sched_test"))
		return -1;

	return open(DEVICE, O_RDONLY);
}

static inline int setting(const char *variable, int otherwise)
{
	return getenv(variable) ? atoi(getenv(variable)) : otherwise;
}

static inline int call(int fd, unsigned long command, const void *argument)
{
	return ioctl(fd, command, argument) ? errno : 0;
}

static inline int pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

/* Two members on CPU 0. */
static inline struct sched_test_run ring_of(__u32 rounds)
{
	return (struct sched_test_run){
		.key = KEY, .cpus = (uintptr_t)&cpu_zero, .nr_cpus = 1,
		.members = 2, .rounds = rounds, .warmup = 1, .timeout_ms = 20000,
	};
}

static inline struct sched_test_join seat(void)
{
	return (struct sched_test_join){ .key = KEY, .timeout_ms = 20000 };
}

/* Makes the call in a child on CPU 0, which exits with the errno. */
static inline pid_t spawn(int fd, unsigned long command, const void *argument)
{
	pid_t pid = fork();

	if (!pid)
		_exit(pin(0) ? 255 : call(fd, command, argument));

	return pid;
}

/* The child's errno, or the negated signal that killed it. */
static inline int reap(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid)
		return 255;

	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static inline bool status_has(const char *line)
{
	char text[512] = "";
	int fd = open(STATUS, O_RDONLY);
	bool found = read(fd, text, sizeof(text) - 1) > 0 && strstr(text, line);

	close(fd);
	return found;
}

static inline void await(const char *line)
{
	while (!status_has(line))
		usleep(1000);
}

static inline bool still_works(int fd)
{
	struct sched_test_run run = ring_of(10);
	struct sched_test_join join = seat();
	pid_t first = spawn(fd, SCHED_TEST_JOIN, &join);
	pid_t second = spawn(fd, SCHED_TEST_JOIN, &join);

	return !(call(fd, SCHED_TEST_RUN, &run) | reap(first) | reap(second));
}

/* The taints that a warning, an oops or a KASAN report leaves. */
static inline int complaints(void)
{
	char text[32] = "";
	int fd = open("/proc/sys/kernel/tainted", O_RDONLY);
	int taints = read(fd, text, sizeof(text) - 1) > 0 ? atoi(text) : 0;

	close(fd);
	return taints & (1 << 5 | 1 << 7 | 1 << 9);
}

#endif /* SELFTESTS_SCHED_TEST_DEVICE_H */
