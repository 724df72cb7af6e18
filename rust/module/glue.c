// SPDX-License-Identifier: GPL-2.0

#include <linux/capability.h>
#include <linux/cpumask.h>
#include <linux/dcache.h>
#include <linux/jiffies.h>
#include <linux/kmemleak.h>
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/sched/rt.h>
#include <linux/smp.h>

#include "glue.h"

#ifdef CONFIG_SCHED_PROBE
#include <linux/sched/probe.h>
#else
/* A ring-only build: hand-offs are made, and none is timed. */
#define sched_probe_arm(...)		0
#define sched_probe_disarm()
#define sched_probe_empty_window()	0
#endif

int sched_test_arm(u32 window, sched_test_sink_t sink, void *const *cpu_data, bool fenced)
{
	return sched_probe_arm(window, sink, cpu_data, fenced);
}

void sched_test_disarm(void)
{
	sched_probe_disarm();
}

u64 sched_test_empty_window(void)
{
	return sched_probe_empty_window();
}

void sched_test_set_interruptible(void)
{
	set_current_state(TASK_INTERRUPTIBLE);
}

void sched_test_set_running(void)
{
	__set_current_state(TASK_RUNNING);
}

unsigned long sched_test_jiffies(void)
{
	return jiffies;
}

unsigned int sched_test_this_cpu(void)
{
	return raw_smp_processor_id();
}

int sched_test_pinned_cpu(void)
{
	return READ_ONCE(current->nr_cpus_allowed) == 1 ? raw_smp_processor_id() : -1;
}

bool sched_test_cpu_online(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu_online(cpu);
}

bool sched_test_is_admin(void)
{
	return capable(CAP_SYS_ADMIN);
}

bool sched_test_is_idle(const void *task)
{
	return is_idle_task(task);
}

/* Returns a thread that has not run yet, and is real-time if its creator is. */
void *sched_test_create_kthread(int (*fn)(void *), void *data, unsigned int cpu)
{
	struct task_struct *task = kthread_create(fn, data, "sched_test/%u", cpu);

	if (!IS_ERR(task)) {
		kthread_bind(task, cpu);
		if (rt_task(current))
			sched_set_fifo(task);
	}

	return task;
}

void sched_test_stop_kthread(void *task)
{
	kthread_stop(task);
}

void sched_test_dget(void *dentry)
{
	dget(dentry);
}

unsigned int sched_test_d_count(const void *dentry)
{
	return d_count(dentry);
}

void sched_test_not_a_leak(const void *object)
{
	kmemleak_not_leak(object);
}
