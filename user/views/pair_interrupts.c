// SPDX-License-Identifier: GPL-2.0
/* Interrupt handlers and softirqs, which begin and end on one CPU. */
#include "views/pairing.h"
#include "views/tally.h"

static const char *const softirq_names[] = {
	"softirq HI",	    "softirq TIMER",   "softirq NET_TX", "softirq NET_RX",  "softirq BLOCK",
	"softirq IRQ_POLL", "softirq TASKLET", "softirq SCHED",	 "softirq HRTIMER", "softirq RCU",
};

#define SOFTIRQS G_N_ELEMENTS(softirq_names)

struct interrupt_cpu {
	/* Open while they have a thread. An interrupt may come within a softirq. */
	struct interval hard;
	struct interval soft;
	u64 raised[SOFTIRQS];
};

struct handler_name {
	struct tally_key key;
	const char *action; /* a shared interrupt has several */
	const char *label;
};

struct interrupt_pairing {
	struct pass *pass;
	struct interrupt_cpu *cpus;
	struct tally *names;
	bool has_hard;
	bool has_soft;
	struct field irq, name, entry_vector, raise_vector;
};

/* An entry of irq_vectors, such as the local timer. */
struct vector_event {
	struct interrupt_pairing *interrupts;
	const char *label;
};

static void open_handler(struct interrupt_pairing *interrupts, struct interval *interval,
			 enum interval_kind kind, const char *name, const struct event *event)
{
	interval__init(interval, kind,
		       threads__current(pass__threads(interrupts->pass), event->task), event->cpu,
		       event->time, 0);
	interval->irq.name = name;
}

static void close_handler(struct interrupt_pairing *interrupts, struct interval *interval, u64 time)
{
	interval->end = time;
	if (interval->thread)
		pass__emit(interrupts->pass, interval);
	interval->thread = NULL;
}

static void on_irq_entry(void *data, const struct event *event)
{
	struct interrupt_pairing *interrupts = data;
	int irq = (int)field__number(&interrupts->irq, event);
	struct handler_name *known = tally__get(interrupts->names, NULL, irq);
	size_t size;
	const char *action = field__bytes(&interrupts->name, event, &size);

	if (!known->action || strncmp(known->action, action, size) != 0) {
		known->action = pass__intern(interrupts->pass, action, size);
		known->label = pass__format(interrupts->pass, "irq %d %s", irq, known->action);
	}
	open_handler(interrupts, &interrupts->cpus[event->cpu].hard, INTERVAL_IRQ, known->label,
		     event);
}

static void on_vector_entry(void *data, const struct event *event)
{
	const struct vector_event *vector = data;

	open_handler(vector->interrupts, &vector->interrupts->cpus[event->cpu].hard, INTERVAL_IRQ,
		     vector->label, event);
}

static void on_irq_exit(void *data, const struct event *event)
{
	struct interrupt_pairing *interrupts = data;
	struct interrupt_cpu *cpu = &interrupts->cpus[event->cpu];

	if (cpu->hard.thread)
		cpu->soft.irq.nested += event->time - cpu->hard.start;
	close_handler(interrupts, &cpu->hard, event->time);
}

static void on_softirq_raise(void *data, const struct event *event)
{
	struct interrupt_pairing *interrupts = data;
	u64 *raised = interrupts->cpus[event->cpu].raised;
	u64 vector = field__number(&interrupts->raise_vector, event);

	if (vector < SOFTIRQS && !raised[vector])
		raised[vector] = event->time;
}

static void on_softirq_entry(void *data, const struct event *event)
{
	struct interrupt_pairing *interrupts = data;
	struct interrupt_cpu *cpu = &interrupts->cpus[event->cpu];
	u64 vector = field__number(&interrupts->entry_vector, event);

	open_handler(interrupts, &cpu->soft, INTERVAL_SOFTIRQ,
		     vector < SOFTIRQS ? softirq_names[vector] : "softirq", event);
	if (vector < SOFTIRQS) {
		cpu->soft.irq.raised = cpu->raised[vector];
		cpu->raised[vector] = 0;
	}
}

static void on_softirq_exit(void *data, const struct event *event)
{
	struct interrupt_pairing *interrupts = data;

	close_handler(interrupts, &interrupts->cpus[event->cpu].soft, event->time);
}

static void on_tracking(void *data, const struct event *event)
{
	struct interrupt_pairing *interrupts = data;

	for (u32 cpu = 0; event->kind == EVENT_GAP && cpu < pass__cpus(interrupts->pass); cpu++)
		if (gap__covers(event, cpu))
			interrupts->cpus[cpu] = (struct interrupt_cpu){ 0 };
}

static void on_end(void *data, u64 time)
{
	struct interrupt_pairing *interrupts = data;

	for (u32 i = 0; i < pass__cpus(interrupts->pass); i++) {
		struct interrupt_cpu *cpu = &interrupts->cpus[i];

		cpu->hard.is_unfinished = cpu->soft.is_unfinished = true;
		close_handler(interrupts, &cpu->hard, time);
		close_handler(interrupts, &cpu->soft, time);
	}
}

static void watch_vectors(struct interrupt_pairing *interrupts)
{
	struct pass *pass = interrupts->pass;

	for_each_item(struct event_type, type, pass__info(pass)->types) {
		int stem = (int)strlen(type->name) - (int)strlen("_entry");
		int system = (int)strlen("irq_vectors:");
		struct vector_event *vector;

		if (!g_pattern_match_simple("irq_vectors:*_entry", type->name) ||
		    !pass__on_event(pass, pass__format(pass, "%.*s_exit", stem, type->name),
				    on_irq_exit, interrupts))
			continue;
		vector = pass__alloc(pass, sizeof(*vector));
		vector->interrupts = interrupts;
		vector->label = pass__format(pass, "irq %.*s", stem - system, type->name + system);
		pass__on_type(pass, type, on_vector_entry, vector);
		interrupts->has_hard = true;
	}
}

static void *start(struct pass *pass)
{
	struct interrupt_pairing *interrupts = pass__alloc(pass, sizeof(*interrupts));
	const struct event_type *type;

	interrupts->pass = pass;
	interrupts->cpus = pass__alloc(pass, pass__cpus(pass) * sizeof(*interrupts->cpus));
	interrupts->names = tally__new(pass, sizeof(struct handler_name), NULL);
	if (pass__on_event(pass, "irq:irq_handler_exit", on_irq_exit, interrupts)) {
		type = pass__on_event(pass, "irq:irq_handler_entry", on_irq_entry, interrupts);
		interrupts->has_hard = type;
		interrupts->irq = field__find(type, "irq");
		interrupts->name = field__find(type, "name");
	}
	if (pass__on_event(pass, "irq:softirq_exit", on_softirq_exit, interrupts)) {
		type = pass__on_event(pass, "irq:softirq_entry", on_softirq_entry, interrupts);
		interrupts->has_soft = type;
		interrupts->entry_vector = field__find(type, "vec");
		type = pass__on_event(pass, "irq:softirq_raise", on_softirq_raise, interrupts);
		interrupts->raise_vector = field__find(type, "vec");
	}
	watch_vectors(interrupts);
	pass__on_tracking(pass, on_tracking, interrupts);
	pass__on_end(pass, on_end, interrupts);
	return interrupts->has_hard || interrupts->has_soft ? interrupts : NULL;
}

struct interrupt_pairing *interrupt_pairing__of(struct pass *pass)
{
	return pass__share(pass, start);
}

bool pair_interrupts(struct pass *pass, enum interval_kind kind)
{
	const struct interrupt_pairing *interrupts = interrupt_pairing__of(pass);

	return interrupts && (kind == INTERVAL_IRQ ? interrupts->has_hard : interrupts->has_soft);
}

const char *interrupt_pairing__current(const struct interrupt_pairing *interrupts, u32 cpu,
				       enum interval_kind kind)
{
	const struct interval *open =
		kind == INTERVAL_IRQ ? &interrupts->cpus[cpu].hard : &interrupts->cpus[cpu].soft;

	return open->thread ? open->irq.name : NULL;
}
