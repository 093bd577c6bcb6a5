// SPDX-License-Identifier: GPL-2.0
#include "catalog/trigger.h"
#include "fuzz.h"

void make_seeds(void)
{
	static const char *const seeds[] = {
		"runq > 5ms",
		"io(/dev/sda) > 1.5s",
		"syscall(fsync) > 100ms",
		"signal:signal_generate if sig == 9",
	};

	add_text_seeds(seeds, G_N_ELEMENTS(seeds));
}

void try_input(const char *bytes, size_t size)
{
	OWNED(trigger_spec) struct trigger_spec *spec = NULL;

	if (!trigger_spec__parse(bytes, &spec) && spec->kind == TRIGGER_SYSCALL)
		trigger_spec__syscall(spec, NULL);
}
