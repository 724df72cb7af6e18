// SPDX-License-Identifier: GPL-2.0
/*
 * Loading and unloading, against opens of the module's files and against failing allocations.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "device.h"

#define PATIENCE	3600
#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define FAILSLAB	"/sys/kernel/debug/failslab/"

FIXTURE(module) {
	int file, complaints;
};

static void unload(void)
{
	while (syscall(SYS_delete_module, "sched_test", 0) && errno == EWOULDBLOCK)
		sched_yield();
}

static int reload(int file)
{
	unload();
	return syscall(SYS_finit_module, file, "", 0) ? errno : 0;
}

FIXTURE_SETUP(module)
{
	self->file = open(getenv("SCHED_TEST_KO") ?: "/sched_test.ko", O_RDONLY);
	if (geteuid() || self->file < 0)
		SKIP(return, "needs root, and the module in SCHED_TEST_KO");

	self->complaints = complaints();
	ASSERT_EQ(0, reload(self->file));
}

FIXTURE_TEARDOWN(module)
{
	EXPECT_TRUE(still_works(open_device()));
	EXPECT_EQ(self->complaints, complaints());
}

/* debugfs reads the operations of a file that was never opened, even after its removal. */
TEST_F(module, path_descriptor_outlives_the_module)
{
	int path = open(STATUS, O_PATH);
	char name[32];

	ASSERT_GE(path, 0);
	unload();
	sprintf(name, "/proc/self/fd/%d", path);
	EXPECT_EQ(-1, open(name, O_RDONLY));
	EXPECT_EQ(ENOENT, errno);
}

static pid_t keep_opening(const char *path, int *opens)
{
	pid_t pid = fork();

	while (!pid) {
		*opens += !close(open(path, O_RDONLY));
		usleep(random() % 20000);
	}
	return pid;
}

TEST_F_TIMEOUT(module, cycles_race_with_opens, PATIENCE)
{
	int wanted = setting("SCHED_TEST_CYCLES", 1000), cycles = 0, error = 0;
	int *opens = mmap(NULL, 2 * sizeof(int), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t openers[] = { keep_opening(DEVICE, &opens[0]), keep_opening(STATUS, &opens[1]) };

	for (; !error && (cycles < wanted || !opens[0] || !opens[1]); cycles++)
		error = reload(self->file);

	EXPECT_EQ(0, error);
	for (int i = 0; i < 2; i++) {
		kill(openers[i], SIGKILL);
		EXPECT_EQ(-SIGKILL, reap(openers[i]));
	}
	TH_LOG("%d cycles, %d opens", cycles, opens[0] + opens[1]);
}

static void write_file(const char *path, unsigned long value)
{
	int fd = open(path, O_WRONLY);

	dprintf(fd, "%lu", value);
	close(fd);
}

/* Lets allocations fail only in what the kernel's @function calls, or anywhere for NULL. */
static void fail_only_below(const char *function)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	unsigned long address, start = 0, end = ~0UL;
	char name[512];

	while (function && fscanf(symbols, "%lx %*c %511[^\n]", &address, name) == 2) {
		if (start && address > start) {
			end = address;
			break;
		}
		if (!strcmp(name, function))
			start = address;
	}
	fclose(symbols);
	write_file(FAILSLAB "require-start", start);
	write_file(FAILSLAB "require-end", end);
}

/* Runs @action again and again, failing its allocations @stride apart. Returns how many failed. */
static int fail_allocations(struct __test_metadata *_metadata, int (*action)(int), int fd,
			    int stride)
{
	int control = open(FAIL_NTH, O_RDWR), tries = 0, refusals = 0;
	char text[16];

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

TEST_F_TIMEOUT(module, allocation_failures, PATIENCE)
{
	int device = open_device(), count;

	if (access(FAILSLAB "require-start", F_OK))
		SKIP(return, "needs CONFIG_FAILSLAB and CONFIG_FAULT_INJECTION_STACKTRACE_FILTER");

	write_file(FAILSLAB "ignore-gfp-wait", 0);
	write_file(FAILSLAB "verbose", 0);
	count = fail_allocations(_metadata, lead_kernel_thread, device, 1);
	count += fail_allocations(_metadata, open_status, -1, 1);
	close(device);

	/* The loader warns when one of its own fails, whatever the module. */
	fail_only_below("do_one_initcall");
	count += fail_allocations(_metadata, reload, self->file, setting("SCHED_TEST_STRIDE", 1));
	fail_only_below(NULL);
	TH_LOG("%d allocations failed in turn", count);
}

TEST_HARNESS_MAIN
