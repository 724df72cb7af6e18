// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random ioctls from several tasks at once, and a failure of each allocation in turn.
 */
#include <stdio.h>
#include <sys/syscall.h>

#include "device.h"

#define TASKS		3
#define PATIENCE	3600
#define FAIL_NTH	"/proc/thread-self/fail-nth"

static __u32 awkward(void)
{
	static const __u32 values[] = { 0, 1, 2, 3, 4, 5, 1024, 1025, 1 << 30, 1U << 31, ~0U };

	return values[random() % ARRAY_SIZE(values)];
}

/* Spoils a few words of a valid request. Most are then refused, and some still run. */
static void spoil(void *request, size_t size)
{
	for (int count = random() % 64 ? 3 : 0; count; count--)
		((__u32 *)request)[2 + random() % (size / 4 - 2)] = awkward();
}

static int random_call(int fd)
{
	struct sched_test_run run = ring_of(3);
	struct sched_test_join join = seat();

	switch (random() % 8) {
	case 0 ... 2:
		spoil(&run, sizeof(run));
		run.timeout_ms = random() % 4;
		return call(fd, SCHED_TEST_RUN, &run);
	case 3 ... 4:
		spoil(&join, sizeof(join));
		join.timeout_ms = random() % 16 ? 0 : 10;
		return call(fd, SCHED_TEST_JOIN, &join);
	case 5:
		return call(fd, SCHED_TEST_STOP, &run.key);
	case 6:
		return call(fd, SCHED_TEST_RUN + random() % 3, (void *)(uintptr_t)awkward());
	default:
		return call(fd, _IOC(random() % 4, 0xBE, random() % 256, random() % 128), &run);
	}
}

static bool is_documented(int error)
{
	switch (error) {
	case 0: case EINVAL: case EFAULT: case ENOTTY: case ENXIO: case EBUSY:
	case ETIMEDOUT: case ECANCELED: case EUSERS: case ESRCH:
		return true;
	default:
		return false;
	}
}

TEST_F_TIMEOUT(device, random_sequences, PATIENCE)
{
	int sequences = atoi(getenv("SCHED_TEST_SEQUENCES") ?: "100000");
	pid_t tasks[TASKS];

	for (int task = 0; task < TASKS; task++) {
		tasks[task] = fork();
		if (tasks[task])
			continue;

		pin(0);
		for (int seed = task; seed < sequences; seed += TASKS) {
			srandom(seed);
			for (int length = 1 + random() % 4; length; length--) {
				int error = random_call(self->fd);

				if (!is_documented(error)) {
					printf("# seed %d: %s\n", seed, strerror(error));
					_exit(error);
				}
			}
		}
		_exit(0);
	}
	for (int task = 0; task < TASKS; task++)
		EXPECT_EQ(0, reap(tasks[task]));
	TH_LOG("%d sequences", sequences);
}

static void write_file(const char *path, int value)
{
	int fd = open(path, O_WRONLY);

	dprintf(fd, "%d", value);
	close(fd);
}

/* Runs @action again and again, failing its allocations @stride apart. Returns how many failed. */
static int fail_allocations(struct __test_metadata *_metadata, int (*action)(int), int fd,
			    int stride)
{
	int control = open(FAIL_NTH, O_RDWR), tries = 0, refusals = 0;
	char text[16];

	write_file("/sys/kernel/debug/failslab/ignore-gfp-wait", 0);
	write_file("/sys/kernel/debug/failslab/verbose", 0);
	do {
		int length = sprintf(text, "%d", 1 + stride * tries++), error;

		ASSERT_EQ(length, pwrite(control, text, length, 0));
		error = action(fd);
		ASSERT_GT(pread(control, text, sizeof(text), 0), 0);
		ASSERT_EQ(1, pwrite(control, "0", 1, 0));
		refusals += error == ENOMEM;
	} while (text[0] == '0');
	close(control);

	EXPECT_GT(refusals, 0);
	return tries - 1;
}

static int lead_kernel_thread(int fd)
{
	struct sched_test_run run = ring_of(3);

	run.workload = SCHED_TEST_KTHREAD;
	run.timeout_ms = 1;
	return call(fd, SCHED_TEST_RUN, &run);
}

static int open_status(int unused)
{
	int fd = open(STATUS, O_RDONLY);

	return fd < 0 ? errno : close(fd);
}

static int reload(int module)
{
	syscall(SYS_delete_module, "sched_test", 0);
	return syscall(SYS_finit_module, module, "", 0) ? errno : 0;
}

TEST_F_TIMEOUT(device, allocation_failures, PATIENCE)
{
	int module = open(getenv("SCHED_TEST_KO") ?: "/sched_test.ko", O_RDONLY), count;
	int stride = atoi(getenv("SCHED_TEST_STRIDE") ?: "1");

	if (access(FAIL_NTH, F_OK) || module < 0)
		SKIP(return, "needs CONFIG_FAILSLAB, and the module in SCHED_TEST_KO");

	count = fail_allocations(_metadata, lead_kernel_thread, self->fd, 1);
	count += fail_allocations(_metadata, open_status, -1, 1);
	close(self->fd);
	count += fail_allocations(_metadata, reload, module, stride);
	self->fd = open_device();
	TH_LOG("%d allocations failed in turn", count);
}

TEST_HARNESS_MAIN
