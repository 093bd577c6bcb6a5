// SPDX-License-Identifier: GPL-2.0
#include "pinned/clock.h"

#include <bpf/bpf.h>
#include <stdlib.h>
#include <time.h>

int trace__read_clock(const struct trace *trace, struct clock_reading *ret)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = ret, .ctx_size_in = sizeof(*ret));

	*ret = (struct clock_reading){ 0 };
	if (bpf_prog_test_run_opts(trace->clock_fd, &run))
		return fail_errno("cannot read the trace's clock");
	return 0;
}

int trace__now(const struct trace *trace, u64 *ret)
{
	struct clock_reading reading;
	int err = trace__read_clock(trace, &reading);

	*ret = reading.now;
	return err;
}

int trace__measure_wall_offset(const struct trace *trace, s64 *ret)
{
	u64 narrowest = G_MAXUINT64;

	/* Any one reading may be interrupted. */
	for (int i = 0; i < 5; i++) {
		struct timespec wall;
		u64 before, after;
		int err = trace__now(trace, &before);

		clock_gettime(CLOCK_REALTIME, &wall);
		err = err ?: trace__now(trace, &after);
		if (err)
			return err;
		if (after - before >= narrowest)
			continue;
		narrowest = after - before;
		*ret = (s64)(wall.tv_sec * NSEC_PER_SEC + wall.tv_nsec - before - narrowest / 2);
	}
	return 0;
}

int trace__wall_offset(const struct trace *trace, s64 *ret)
{
	const s64 unit = NSEC_PER_MSEC;
	s64 step;
	int err = trace__measure_wall_offset(trace, &step);

	if (err)
		return err;
	/* Slewing moves both clocks alike. Rounding hides the noise of the measurement. */
	step -= trace->manifest->wall_offset;
	*ret = trace->manifest->wall_offset + (step + (step < 0 ? -unit : unit) / 2) / unit * unit;
	return 0;
}

/* An update of a map of maps waits for an RCU grace period, also where membarrier() refuses. */
int wait_for_writers(void)
{
	const u32 key = 0;
	OWNED(fd) int inner = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(key), 1, 1, NULL);
	LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = inner);
	OWNED(fd)
	int outer = inner < 0 ? inner
			      : bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, sizeof(key),
					       sizeof(inner), 1, &options);

	if (outer < 0 || bpf_map_update_elem(outer, &key, &inner, BPF_ANY))
		return fail_errno("cannot wait for the running programs");
	return 0;
}
