// SPDX-License-Identifier: GPL-2.0
#include "catalog/spec.h"
#include "fuzz.h"

void make_seeds(void)
{
	static const char *const seeds[] = {
		"io,-block:block_rq_insert sched-all",
		"cpu-clock/freq=99/ page-faults/period=100,stacks/u",
		"{cycles,branches}:ppD r003c LLC-load-misses",
		"sched:sched_[sw]*/stacks=kernel/",
	};

	add_text_seeds(seeds, G_N_ELEMENTS(seeds));
}

void try_input(const char *bytes, size_t size)
{
	char *names[] = { "sched:sched_switch", "block:block_rq_insert", "cpu-clock", "cycles:u",
			  NULL };
	char *specs[] = { (char *)bytes, NULL };
	g_autoptr(GPtrArray) matched = NULL;

	specs_match(specs, names, &matched);
}
