/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An open device for each test.
 */
#ifndef SELFTESTS_SCHED_TEST_FIXTURE_H
#define SELFTESTS_SCHED_TEST_FIXTURE_H

#include "device.h"

FIXTURE(device) {
	int fd, complaints;
};

FIXTURE_SETUP(device)
{
	if (geteuid())
		SKIP(return, "needs root");

	self->complaints = complaints();
	self->fd = open_device();
	ASSERT_GE(self->fd, 0);
}

/* Whatever a test did, the module must be usable afterwards. */
FIXTURE_TEARDOWN(device)
{
	EXPECT_TRUE(still_works(self->fd));
	EXPECT_EQ(self->complaints, complaints());
	close(self->fd);
}

#endif /* SELFTESTS_SCHED_TEST_FIXTURE_H */
