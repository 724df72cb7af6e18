# SPDX-License-Identifier: GPL-2.0

CFLAGS += -O2 -Wall $(KHDR_INCLUDES)

TEST_GEN_PROGS := abi_test fuzz_test load_test
TEST_PROGS := ring.sh windows.sh lifetime.sh cpus.sh storm.sh
TEST_FILES := lib.sh

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),)
TEST_GEN_FILES := client32
endif

include ../lib.mk

$(TEST_GEN_PROGS): device.h fixture.h

# Without a C library, so that it needs no 32-bit packages.
$(OUTPUT)/client32: client32.c
	$(CC) $(CFLAGS) -m32 -static -nostdlib -fno-pie -fno-stack-protector -o $@ $< \
		-idirafter /usr/include/x86_64-linux-gnu
