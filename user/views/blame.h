/* SPDX-License-Identifier: GPL-2.0 */
/* Who held the CPU or the disk while somebody waited for it. */
#pragma once

#include "views/pass.h"
#include "views/table.h"

#define BLAME_CULPRITS 4

/* The tasks of one name. */
struct culprit {
	const struct thread *heaviest;
	const char *comm;
	u32 tasks;
	u64 amount; /* its part of the wait, in ns */
};

struct blame {
	u32 count;
	struct culprit culprits[BLAME_CULPRITS]; /* largest first */
	u64 others;
};

/* Call before subscribing to the intervals that will be asked about. NULL without the events. */
struct cpu_ledgers *cpu_ledgers__of(struct pass *pass);
struct disk_ledgers *disk_ledgers__of(struct pass *pass);

/* For an INTERVAL_RUNQ that ended a short while ago at most. */
struct blame cpu_ledgers__blame(struct cpu_ledgers *cpus, const struct interval *wait);
/* Divides `amount` by the time that each task's requests spent in the device meanwhile. */
struct blame disk_ledgers__blame(struct disk_ledgers *disks, u32 device, u64 from, u64 until,
				 u64 amount);
/* The device of the thread's last request, if that ended at `since` or later; or 0. */
u32 disk_ledgers__used_by(const struct disk_ledgers *disks, const struct thread *thread, u64 since);
/* The device whose completion the CPU handled just before `time`, or 0. */
u32 disk_ledgers__completed_on(const struct disk_ledgers *disks, u32 cpu, u64 time);
/* The device that has had a request in flight the longest, or 0. */
u32 disk_ledgers__most_stuck(struct disk_ledgers *disks, u64 time);

/* Puts a CELL_PARTS of durations. */
void table__put_blame(struct table *table, const struct blame *blame);
