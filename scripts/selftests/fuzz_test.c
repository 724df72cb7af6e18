// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random ioctls from several tasks at once.
 */
#include <stdio.h>

#include "fixture.h"

#define TASKS		3
#define PATIENCE	3600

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
	int sequences = setting("SCHED_TEST_SEQUENCES", 100000);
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

TEST_HARNESS_MAIN
