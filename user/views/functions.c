// SPDX-License-Identifier: GPL-2.0
/* The functions behind each event that has an address or a stack. */
#include "stream/field.h"
#include "views/frames.h"
#include "views/grouper.h"
#include "views/tally.h"

struct sample_row {
	struct tally_key key; /* group, and the stack or its signature */
	const struct stack *stack;
	u64 samples;
	u64 weight;
};

struct function_row {
	struct tally_key key; /* group or NULL, symbol */
	const struct symbol *symbol;
	const struct sample_row *counted; /* so that recursion counts once */
	u64 samples;
	u64 self;
	u64 total;
	struct portion *callers;
};

struct profile {
	struct grouper grouper;
	const struct event_type *type;
	struct field ip; /* of a tracepoint without stacks that tells of an address */
	struct tally *rows;
	struct profile *next;
};

static void on_sample(void *data, const struct event *event)
{
	struct profile *profile = data;
	struct symbols *symbols = stream__symbols(pass__stream(profile->grouper.pass));
	struct group *group = grouper__event(&profile->grouper, event);
	const struct stack *stack;
	struct sample_row *row;
	struct event located;

	if (!group)
		return;
	if (profile->ip.size) {
		located = *event;
		located.ip = field__number(&profile->ip, event);
		located.user_mode = (s64)located.ip >= 0;
		event = &located;
	} else if (event->type->format && !event->stack_size) {
		return;
	}
	stack = symbols__stack(symbols, event);
	if (!stack || !stack->depth)
		return;
	row = tally__get(profile->rows, group, stack->index);
	row->stack = stack;
	row->samples++;
	row->weight += event->period ?: 1;
}

static struct field address_field(const struct event_type *type)
{
	static const char *const names[] = { "ip", "call_site", "caller_ip", "location" };
	struct field field = {};

	for (size_t i = 0; i < G_N_ELEMENTS(names) && field.size != sizeof(u64); i++)
		field = field__find(type, names[i]);
	return field.size == sizeof(u64) ? field : (struct field){ 0 };
}

/* Sampled events come first: they are what a flame graph is expected to show. */
static void *start(struct pass *pass, const struct view_options *options)
{
	struct profile *first = NULL, **last = &first;

	for (int tracepoints = 0; tracepoints < 2; tracepoints++) {
		for_each_item(struct event_type, type, pass__info(pass)->types) {
			bool has_stacks = type->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
			struct field ip = has_stacks ? (struct field){ 0 } : address_field(type);

			if (!!type->format != tracepoints ||
			    (tracepoints && !has_stacks && !ip.size) ||
			    !stream__selects_type(pass__stream(pass), type))
				continue;
			*last = pass__alloc(pass, sizeof(**last));
			**last = (struct profile){
				.grouper = grouper__of(pass, options, BY_COMM),
				.type = type,
				.ip = ip,
				.rows = tally__new(pass, sizeof(struct sample_row), NULL),
			};
			pass__on_type(pass, type, on_sample, *last);
			last = &(*last)->next;
		}
	}
	return first;
}

/* Every hit of a tracepoint is in the same function, so there the first telling one counts. */
static u32 own_frame(const struct profile *profile, const struct stack *stack)
{
	return profile->type->format ? MIN(stack__skip_plumbing(stack, 0), stack->depth - 1) : 0;
}

static void add_sample(const struct profile *profile, struct tally *functions,
		       struct tally *callers, const struct group *group,
		       const struct sample_row *sample)
{
	const struct stack *stack = sample->stack;
	u32 own = own_frame(profile, stack), caller = stack__skip_library(stack, own + 1);

	for (u32 i = own; i < stack->depth; i++) {
		const struct symbol *symbol = stack->frames[i].symbol;
		struct function_row *row = tally__get(functions, group, (uintptr_t)symbol);

		row->symbol = symbol;
		if (row->counted != sample)
			row->total += sample->weight;
		row->counted = sample;
		if (i != own)
			continue;
		row->samples += sample->samples;
		row->self += sample->weight;
		if (caller < stack->depth)
			portions__add(callers, &row->callers,
				      symbol__label(stack->frames[caller].symbol), sample->samples);
	}
}

static const struct column function_columns[] = {
	{ "self", "self", .type = CELL_SHARE },
	{ "total", "total", .type = CELL_SHARE },
	{ "samples", "samples", .type = CELL_COUNT },
	{ "function", "function", .type = CELL_TEXT },
	{ "object", "object", .type = CELL_TEXT },
	{ "callers", "called from", CELL_PARTS, .part_type = CELL_COUNT },
	{ 0 },
};

static struct table *add_functions(const struct profile *profile, struct report *report)
{
	struct pass *pass = report->pass;
	struct tally *functions = tally__new(pass, sizeof(struct function_row), NULL);
	struct tally *callers = portions__new(pass);
	bool is_grouped = report->options.by;
	bool has_stacks = profile->type->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	u64 samples = 0, weight = 0, broken = 0;
	struct table *table;

	for_each_tallied(struct sample_row, sample, profile->rows) {
		add_sample(profile, functions, callers, is_grouped ? sample->key.owner : NULL,
			   sample);
		samples += sample->samples;
		weight += sample->weight;
		broken += sample->stack->is_broken ? sample->samples : 0;
	}
	table = report__add_table(report, pass__format(pass, "functions:%s", profile->type->name),
				  pass__format(pass, "Functions behind %s, %llu samples",
					       profile->type->name, samples));
	if (is_grouped)
		grouper__add_columns(&profile->grouper, table);
	table__add_columns(table, function_columns);
	table->order = "self";
	for_each_tallied(struct function_row, row, functions) {
		if (is_grouped)
			grouper__put(&profile->grouper, table, row->key.owner);
		table__put_share(table, row->self, weight);
		table__put_share(table, row->total, has_stacks ? weight : 0);
		table__put_number(table, row->samples);
		table__put_text(table, row->symbol->name);
		table__put_text(table, row->symbol->object->name);
		table__put_portions(table, row->callers, 2);
	}
	if (broken && has_stacks)
		table__add_footnote(
			table,
			"%.1f%% of the stacks break off early, as in code without frame pointers.",
			100.0 * (double)broken / (double)samples);
	return table;
}

static void add_stacks(const struct profile *profile, struct report *report)
{
	struct pass *pass = report->pass;
	struct tally *stacks = tally__new(pass, sizeof(struct sample_row), NULL);
	struct table *table =
		report__add_table(report, pass__format(pass, "stacks:%s", profile->type->name),
				  pass__format(pass, "Stacks of %s", profile->type->name));

	for_each_tallied(struct sample_row, sample, profile->rows) {
		struct sample_row *row =
			tally__get(stacks, sample->key.owner, stack__signature(sample->stack));

		row->stack = sample->stack;
		row->samples += sample->samples;
		row->weight += sample->weight;
	}
	grouper__add_columns(&profile->grouper, table);
	table__add_column(table, "samples", "samples", CELL_COUNT);
	table__add_column(table, "weight", "weight", CELL_COUNT);
	table__add_column(table, "stack", "stack", CELL_STACK);
	table->order = table->weight = "weight";
	table->is_minor = true;
	for_each_tallied(struct sample_row, row, stacks) {
		grouper__put(&profile->grouper, table, row->key.owner);
		table__put_number(table, row->samples);
		table__put_number(table, row->weight);
		table__put_frames(table, row->stack);
	}
}

static void finish(void *data, struct report *report)
{
	bool any = false;

	for (const struct profile *profile = data; profile; profile = profile->next) {
		if (!profile->rows->slots->items->len && (any || profile->next))
			continue;
		add_functions(profile, report)->is_minor = any && profile->type->format;
		add_stacks(profile, report);
		any = true;
	}
}

const struct view functions_view = {
	.name = "functions",
	.summary = "the functions behind each sampled event, or each event with stacks",
	.attach = "cpu",
	.start = start,
	.finish = finish,
};
