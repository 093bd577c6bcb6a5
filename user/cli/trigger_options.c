// SPDX-License-Identifier: GPL-2.0
#include "cli/trigger_options.h"

#include "base/units.h"
#include "catalog/trigger.h"
#include "pinned/trigger.h"

/* Longer than any machine stays up, and short enough that no deadline overflows. */
#define LONGEST_DAYS 3650

static char **stop_on;
static char *post_trigger;
static char *duration;

const GOptionEntry trigger_options[] = {
	{ "stop-on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &stop_on,
	  "Freeze on 'EVENT [if FILTER]', 'runq > 5ms', 'io > 200ms', 'blocked > 1s' or "
	  "'syscall(fsync) > 100ms'",
	  "TRIGGER" },
	{ "post-trigger", 0, 0, G_OPTION_ARG_FILENAME, &post_trigger,
	  "Go on for this long after a trigger (default: 0)", "DURATION" },
	{ "duration", 0, 0, G_OPTION_ARG_FILENAME, &duration, "Stop recording after this long",
	  "DURATION" },
	{ 0 },
};

static int parse_given(const char *option, const char *text, u64 *ret)
{
	int err = text ? parse_duration(text, ret) : 0;

	if (err)
		return fail_within(err, "%s", option);
	if (*ret > LONGEST_DAYS * 86400 * NSEC_PER_SEC)
		return fail_usage("%s is at most %dd", option, LONGEST_DAYS);
	return 0;
}

int trigger_options_parse(const struct trigger_request **ret)
{
	static struct trigger_request request;
	int err = parse_given("--post-trigger", post_trigger, &request.post_trigger)
			  ?: parse_given("--duration", duration, &request.duration);

	if (!err && duration && !request.duration)
		return fail_usage("--duration 0 would record nothing; leave it out for no limit");
	request.has_post_trigger = post_trigger;
	*ret = &request;
	return err ?: trigger_specs_parse(stop_on, &request.specs);
}

gboolean discards_trigger;

const GOptionEntry discard_options[] = {
	{ "discard", 0, 0, G_OPTION_ARG_NONE, &discards_trigger,
	  "Even if a trigger was not drained", NULL },
	{ 0 },
};

int guard_trigger(const struct trace *trace, const char *command)
{
	int result = trace__has_undrained_trigger(trace);
	struct firing firing;

	if (result <= 0)
		return result;
	trace__read_firing(trace, &firing);
	return fail(EBUSY,
		    "trace '%s' holds the trigger '%s', which was not drained; save it with "
		    "'%sdrain -o FILE', or give it up with '%s --discard'",
		    trace->pins->name, firing.text, firing.is_frozen ? "" : "wait' and '", command);
}
