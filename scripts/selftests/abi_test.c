// SPDX-License-Identifier: GPL-2.0
/*
 * Each way to misuse or interrupt /dev/sched_test gets its errno.
 */
#include <signal.h>

#include "fixture.h"

#define LONG	100000000
#define PATIENCE	300

static int try_run(int fd, struct sched_test_run run)
{
	return call(fd, SCHED_TEST_RUN, &run);
}

/* A valid request but for the assignments given. */
#define RUN_WITH(...) ({				\
	struct sched_test_run run = ring_of(10);	\
							\
	__VA_ARGS__;					\
	try_run(self->fd, run);				\
})

#define JOIN_WITH(...) ({				\
	struct sched_test_join join = seat();		\
							\
	__VA_ARGS__;					\
	reap(spawn(self->fd, SCHED_TEST_JOIN, &join));	\
})

TEST_F(device, bad_arguments)
{
	static const __u32 twice[] = { 0, 0 }, absent = ~0U;
	__u64 key = KEY;

	EXPECT_EQ(ENOTTY, call(self->fd, _IOW(0xBE, 0x40, __u32), &key));
	EXPECT_EQ(EFAULT, call(self->fd, SCHED_TEST_RUN, NULL));
	EXPECT_EQ(EFAULT, call(self->fd, SCHED_TEST_JOIN, (void *)-4096L));
	EXPECT_EQ(ESRCH, call(self->fd, SCHED_TEST_STOP, &key));
	EXPECT_EQ(EFAULT, RUN_WITH(run.cpus = 8));
	EXPECT_EQ(ENXIO, RUN_WITH(run.cpus = (uintptr_t)&absent));
	EXPECT_EQ(EINVAL, RUN_WITH(run.cpus = (uintptr_t)twice, run.nr_cpus = 2));
	EXPECT_EQ(EINVAL, RUN_WITH(run.nr_cpus = 0));
	EXPECT_EQ(EINVAL, RUN_WITH(run.nr_cpus = ~0U));
	EXPECT_EQ(EINVAL, RUN_WITH(run.members = 1));
	EXPECT_EQ(EINVAL, RUN_WITH(run.members = SCHED_TEST_MAX_MEMBERS + 1));
	EXPECT_EQ(EINVAL, RUN_WITH(run.rounds = 0));
	EXPECT_EQ(EINVAL, RUN_WITH(run.rounds = SCHED_TEST_MAX_HANDOFFS / 2 + 1));
	EXPECT_EQ(EINVAL, RUN_WITH(run.warmup = 0));
	EXPECT_EQ(EINVAL, RUN_WITH(run.timeout_ms = SCHED_TEST_MAX_TIMEOUT_MS + 1));
	EXPECT_EQ(EINVAL, RUN_WITH(run.flags = 2));
	EXPECT_EQ(EINVAL, RUN_WITH(run.window = SCHED_TEST_UNMAP + 1));
	EXPECT_EQ(EINVAL, RUN_WITH(run.workload = SCHED_TEST_WATCH + 1));
	EXPECT_EQ(EINVAL, RUN_WITH(run.reserved[3] = 1));
	EXPECT_EQ(EINVAL, JOIN_WITH(join.reserved[1] = 1));
	EXPECT_EQ(EINVAL, JOIN_WITH(join.working_set_size = SCHED_TEST_MAX_WORKING_SET + 1));
}

TEST_F(device, member_must_be_pinned)
{
	struct sched_test_join join = seat();

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");

	EXPECT_EQ(EINVAL, call(self->fd, SCHED_TEST_JOIN, &join));
}

TEST_F(device, no_privilege)
{
	pid_t pid = fork();

	if (!pid) {
		bool refused = !setuid(65534) && open(DEVICE, O_RDONLY) < 0 && errno == EACCES;

		_exit(refused ? try_run(self->fd, ring_of(10)) : 255);
	}
	EXPECT_EQ(EPERM, reap(pid));
}

TEST_F(device, root_of_a_user_namespace)
{
	pid_t pid = fork();
	int result;

	if (!pid)
		_exit(unshare(CLONE_NEWUSER) ? 255 : try_run(self->fd, ring_of(10)));

	result = reap(pid);
	if (result == 255)
		SKIP(return, "needs CONFIG_USER_NS");
	EXPECT_EQ(EPERM, result);
}

TEST_F(device, member_never_joins)
{
	struct sched_test_join join = seat();
	pid_t member = spawn(self->fd, SCHED_TEST_JOIN, &join);

	EXPECT_EQ(ETIMEDOUT, RUN_WITH(run.timeout_ms = 1000));
	EXPECT_EQ(ETIMEDOUT, reap(member));
	EXPECT_TRUE(status_has("result timed-out"));
}

TEST_F(device, stale_run_cannot_be_joined)
{
	ASSERT_TRUE(still_works(self->fd));
	EXPECT_EQ(ETIMEDOUT, JOIN_WITH(join.timeout_ms = 20));
}

TEST_F(device, working_set_is_read)
{
	struct sched_test_join good = seat(), bad = seat();
	pid_t first, second;

	bad.working_set_size = 1;
	first = spawn(self->fd, SCHED_TEST_JOIN, &good);
	second = spawn(self->fd, SCHED_TEST_JOIN, &bad);
	EXPECT_EQ(ECANCELED, try_run(self->fd, ring_of(10)));
	EXPECT_EQ(ECANCELED, reap(first));
	EXPECT_EQ(EFAULT, reap(second));
}

TEST_F(device, intruders_leave_a_run_alone)
{
	struct sched_test_run ours = ring_of(LONG);
	struct sched_test_join member = seat();
	pid_t tasks[] = {
		spawn(self->fd, SCHED_TEST_RUN, &ours),
		spawn(self->fd, SCHED_TEST_JOIN, &member),
		spawn(self->fd, SCHED_TEST_JOIN, &member),
	};
	int copy = dup(self->fd);

	await("state running");
	EXPECT_EQ(EBUSY, RUN_WITH(run.key++));
	EXPECT_EQ(EUSERS, JOIN_WITH());
	EXPECT_EQ(ETIMEDOUT, JOIN_WITH(join.key++, join.timeout_ms = 20));
	close(self->fd);
	self->fd = copy;
	EXPECT_TRUE(status_has("state running"));

	EXPECT_EQ(0, call(self->fd, SCHED_TEST_STOP, &ours.key));
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(ECANCELED, reap(tasks[i]));
}

static void ignore(int signal) { }

TEST_F_TIMEOUT(device, signal_to_each_role_in_each_state, PATIENCE)
{
	static const int signals[] = { SIGKILL, SIGSTOP, SIGUSR1 };
	struct sigaction action = { .sa_handler = ignore, .sa_flags = SA_RESTART };
	struct sched_test_run run = ring_of(LONG);
	struct sched_test_join join = seat();

	sigaction(SIGUSR1, &action, NULL);
	for (int scenario = 0; scenario < 12; scenario++) {
		int signal = signals[scenario / 4], victim = scenario % 2;
		int count = scenario & 2 ? 3 : 2;
		pid_t tasks[3] = { spawn(self->fd, SCHED_TEST_RUN, &run) };

		for (int i = 1; i < count; i++)
			tasks[i] = spawn(self->fd, SCHED_TEST_JOIN, &join);
		await(count == 3 ? "state running" : "vacant 1");

		kill(tasks[victim], signal);
		for (int i = 0; i < count; i++) {
			if (i != victim)
				EXPECT_EQ(ECANCELED, reap(tasks[i]));
		}
		kill(tasks[victim], SIGCONT);
		EXPECT_EQ(signal == SIGKILL ? -SIGKILL : EINTR, reap(tasks[victim]));
		EXPECT_TRUE(status_has("result cancelled"));
	}
}

TEST_F(device, client_of_32_bits)
{
	int status;

	if (access("client32", X_OK))
		SKIP(return, "needs x86-64");

	status = system("./client32");
	EXPECT_EQ(0, status);
	EXPECT_TRUE(status_has("key 3232"));
}

TEST_HARNESS_MAIN
