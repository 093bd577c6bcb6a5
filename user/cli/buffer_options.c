// SPDX-License-Identifier: GPL-2.0
#include "cli/buffer_options.h"

#include "base/units.h"

static char *size;
static char *tracking_size;
static char *kind;
static char *when_full;

const GOptionEntry buffer_options[] = {
	{ "size", 0, 0, G_OPTION_ARG_FILENAME, &size,
	  "The whole buffer, as in 256M (default: by memory and CPUs)", "SIZE" },
	{ "tracking-size", 0, 0, G_OPTION_ARG_FILENAME, &tracking_size,
	  "The buffer for forks, execs, exits and mappings (default: a 16th)", "SIZE" },
	{ "buffer", 0, 0, G_OPTION_ARG_FILENAME, &kind, "The kind of buffer (default: percpu)",
	  "percpu|ringbuf" },
	{ "when-full", 0, 0, G_OPTION_ARG_FILENAME, &when_full,
	  "Lose the oldest events, or the newest (default: overwrite)", "overwrite|stop" },
	{ 0 },
};

static int parse_given_size(const char *text, u64 *ret)
{
	int err = text ? parse_size(text, ret) : 0;

	/* So that it is refused as too small, not taken as left out. */
	if (text && !*ret)
		*ret = 1;
	return err;
}

int buffer_options_parse(struct buffer_plan *ret)
{
	int ringbuf = option_choice(buffer_options, "buffer", kind ?: "percpu");
	int stops = ringbuf < 0 ? ringbuf
				: option_choice(buffer_options, "when-full",
						when_full
							?: ringbuf ? "stop"
								   : "overwrite");

	if (stops < 0)
		return stops;
	if (ringbuf && !stops)
		return fail_usage(
			"a ringbuf cannot overwrite; leave out --when-full, or use --buffer percpu");
	*ret = (struct buffer_plan){ .ringbuf = ringbuf, .stops_when_full = stops };
	return parse_given_size(size, &ret->size)
		       ?: parse_given_size(tracking_size, &ret->tracking_size);
}

int buffer_options_check(const struct buffer_plan *plan, const struct trace *trace)
{
	const struct manifest *manifest = trace->manifest;
	bool stops = trace->geometry.pools[POOL_EVENTS].stops_when_full;
	bool ringbuf = trace->geometry.ringbuf_size;

	if (size && plan->size != manifest->size)
		return trace__fail_as_fixed(trace, "--size", format_size(manifest->size).text);
	if (tracking_size && plan->tracking_size != manifest->tracking_size)
		return trace__fail_as_fixed(trace, "--tracking-size",
					    format_size(manifest->tracking_size).text);
	if (kind && plan->ringbuf != ringbuf)
		return trace__fail_as_fixed(trace, "--buffer", ringbuf ? "ringbuf" : "percpu");
	if (when_full && plan->stops_when_full != stops)
		return trace__fail_as_fixed(trace, "--when-full", stops ? "stop" : "overwrite");
	return 0;
}
