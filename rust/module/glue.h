/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What Rust cannot reach: macros, inline functions and the probe, whose header
 * is not in the kernel crate's bindings.
 */
#ifndef _SCHED_TEST_GLUE_H
#define _SCHED_TEST_GLUE_H

#include <linux/types.h>

typedef void (*sched_test_sink_t)(void *data, __u64 ticks, const void *prev, const void *next);

int sched_test_arm(__u32 window, sched_test_sink_t sink, void *const *cpu_data, _Bool fenced);
void sched_test_disarm(void);
__u64 sched_test_empty_window(void);

void sched_test_set_interruptible(void);
void sched_test_set_running(void);
unsigned long sched_test_jiffies(void);
unsigned int sched_test_this_cpu(void);
int sched_test_pinned_cpu(void);
_Bool sched_test_cpu_online(unsigned int cpu);
_Bool sched_test_is_admin(void);
_Bool sched_test_is_idle(const void *task);

void *sched_test_create_kthread(int (*fn)(void *), void *data, unsigned int cpu);
void sched_test_stop_kthread(void *task);

void sched_test_dget(void *dentry);
unsigned int sched_test_d_count(const void *dentry);
void sched_test_not_a_leak(const void *object);

#endif /* _SCHED_TEST_GLUE_H */
