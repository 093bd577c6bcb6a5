// SPDX-License-Identifier: GPL-2.0
/* Each line is an option: its first letter says which. */
#include "fuzz.h"
#include "tests/unit/streams.h"

static const char letters[] = "lsuawfepmgc";

void make_seeds(void)
{
	static const char *const seeds[] = {
		"l30s\nu2027-01-02T13:00:01.5+01:00\nesched,-sched:sched_waking\nc0,2-3",
		"s12:00:00.000001\nu@1798891300\np1,2\nm*name\ng/sys/fs/cgroup/system.slice",
		"s10m ago\nu5123.123456\nfnext_pid > 0 && comm ~ \"f*\"",
		"atrigger\nw5ms",
	};

	add_text_seeds(seeds, G_N_ELEMENTS(seeds));
}

void try_input(const char *bytes, size_t size)
{
	g_auto(GStrv) lines = g_strsplit(bytes, "\n", -1);
	g_autoptr(GString) description = g_string_new(NULL);
	OWNED(stream) struct stream *stream = NULL;
	struct script *script = script__new();
	struct task task = { 1, 1, "first", 1 };
	char *values[sizeof(letters)][2] = {};
	struct selection selection;

	for (char **line = lines; *line; line++)
		if (**line && strchr(letters, **line))
			values[strchr(letters, **line) - letters][0] = *line + 1;
	selection = (struct selection){
		.last = *values[0],
		.since = *values[1],
		.until = *values[2],
		.around = *values[3],
		.within = *values[4],
		.filter = *values[5],
		.events = *values[6] ? values[6] : NULL,
		.pids = *values[7] ? values[7] : NULL,
		.comms = *values[8] ? values[8] : NULL,
		.cgroups = *values[9] ? values[9] : NULL,
		.cpus = *values[10] ? values[10] : NULL,
	};
	trace_info__add_cgroup(script->source.info, 1, "/system.slice");
	trace_info__add_note(script->source.info, &(struct note){ 5, "io > 1s", true, 9, task, 0 });
	script__add_sample(script, script->switch_type, NSEC_PER_SEC, 0, task, &task);
	if (!stream__new(&script->source, &selection, STREAM_SELECTED, &stream))
		stream__describe(stream, description);
}
