/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which threads of a scoped trace are within its scope. The others appear only now and then, in a
 * switch or wakeup of an insider, so their waits would come out wrong.
 */
#pragma once

#include "views/pass.h"

struct membership;

/* Keeps each thread's is_insider, was_insider and is_outsider current. NULL without a scope. */
struct membership *membership__of(struct pass *pass);

/* `expected` is the thread that the CPU's last recorded switch went to. */
void membership__see_switch(struct membership *membership, u32 cpu, struct thread *expected,
			    struct thread *prev, struct thread *next);
