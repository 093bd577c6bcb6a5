// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "output/status.h"

static gboolean all;
static gboolean json;
static char *format;

static const GOptionEntry options[] = {
	{ "all", 0, 0, G_OPTION_ARG_NONE, &all, "List every trace", NULL },
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &format, "The output's format (default: text)",
	  "text|json|prometheus" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "The same as --format json", NULL },
	{ 0 },
};

static const struct renderer {
	void (*write_one)(const struct status *status, FILE *out);
	void (*write_all)(GPtrArray *statuses, FILE *out);
} renderers[] = {
	{ status__write_text, statuses_write_text },
	{ status__write_json, statuses_write_json },
	{ status__write_prometheus, statuses_write_prometheus },
};

static int gather(const char *bpffs, const char *name, struct status **ret)
{
	struct trace *trace;

	return trace__open(bpffs, name, &trace) ?: status__gather(trace, ret);
}

/* One trace that cannot be read does not hide the others. */
static int list_all(const char *bpffs, const struct renderer *renderer)
{
	g_autoptr(GPtrArray) statuses =
		g_ptr_array_new_with_free_func((GDestroyNotify)status__free);
	g_auto(GStrv) names = NULL;
	int result = pins_list_traces(bpffs, &names);

	if (result)
		return result;
	for (char **name = names; *name; name++) {
		struct status *status;
		int err = gather(bpffs, *name, &status);

		if (!err) {
			g_ptr_array_add(statuses, status);
		} else if (err != -ENOENT) {
			tell("%s", error_message());
			result = 1;
		}
	}
	if (!statuses->len && !result && renderer == renderers)
		tell("there are no traces");
	renderer->write_all(statuses, stdout);
	return result;
}

static int run(const struct arguments *arguments)
{
	OWNED(status) struct status *status = NULL;
	int choice = option_choice(options, "format", format ?: json ? "json" : "text");
	int err;

	if (choice < 0)
		return choice;
	if (all)
		return list_all(arguments->bpffs, &renderers[choice]);
	err = gather(arguments->bpffs, arguments->name, &status);
	if (!err)
		renderers[choice].write_one(status, stdout);
	return err;
}

const struct command status_command = {
	.name = "status",
	.summary = "Show a trace's state, how much it holds, and what it has lost",
	.description =
		"For each event, fired = held + overwritten + dropped. Lost is the part of the last\n"
		"two that no drain wrote. Skipped counts runs that the kernel refused, as when an\n"
		"event interrupts its own program; it is '-' where the kernel does not tell.",
	.example = "  bpfpersist status\n  bpfpersist status --all",
	.options = { options },
	.run = run,
};
