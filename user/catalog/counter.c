// SPDX-License-Identifier: GPL-2.0
#include "catalog/counter.h"

/* Not a round number, so that samples do not fall into step with timers. */
#define DEFAULT_FREQUENCY 99

#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config
#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config

static const struct {
	struct counter counter;
	const char *alias;
} named[] = {
	{ { "cpu-clock", SOFTWARE(CPU_CLOCK) }, NULL },
	{ { "task-clock", SOFTWARE(TASK_CLOCK) }, NULL },
	{ { "page-faults", SOFTWARE(PAGE_FAULTS) }, "faults" },
	{ { "minor-faults", SOFTWARE(PAGE_FAULTS_MIN) }, NULL },
	{ { "major-faults", SOFTWARE(PAGE_FAULTS_MAJ) }, NULL },
	{ { "context-switches", SOFTWARE(CONTEXT_SWITCHES) }, "cs" },
	{ { "cpu-migrations", SOFTWARE(CPU_MIGRATIONS) }, "migrations" },
	{ { "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS) }, NULL },
	{ { "emulation-faults", SOFTWARE(EMULATION_FAULTS) }, NULL },
	{ { "cycles", HARDWARE(CPU_CYCLES) }, "cpu-cycles" },
	{ { "instructions", HARDWARE(INSTRUCTIONS) }, NULL },
	{ { "cache-references", HARDWARE(CACHE_REFERENCES) }, NULL },
	{ { "cache-misses", HARDWARE(CACHE_MISSES) }, NULL },
	{ { "branches", HARDWARE(BRANCH_INSTRUCTIONS) }, "branch-instructions" },
	{ { "branch-misses", HARDWARE(BRANCH_MISSES) }, NULL },
	{ { "bus-cycles", HARDWARE(BUS_CYCLES) }, NULL },
	{ { "ref-cycles", HARDWARE(REF_CPU_CYCLES) }, NULL },
	{ { "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	  "idle-cycles-frontend" },
	{ { "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) }, "idle-cycles-backend" },
};

static bool find_named(const char *name, struct counter *ret)
{
	for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
		*ret = named[i].counter;
		if (g_str_equal(name, ret->name) || g_strcmp0(name, named[i].alias) == 0)
			return true;
	}
	return false;
}

static bool find_cache_event(const char *name, struct counter *ret)
{
	/* In the order of enum perf_hw_cache_id, and of its operations with both results. */
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads",	"load-misses", "stores",
						"store-misses", "prefetches",  "prefetch-misses" };

	for (size_t cache = 0; cache < G_N_ELEMENTS(caches); cache++) {
		if (g_ascii_strncasecmp(name, caches[cache], strlen(caches[cache])) != 0)
			continue;
		for (size_t i = 0; i < G_N_ELEMENTS(accesses); i++) {
			g_snprintf(ret->name, sizeof(ret->name), "%s-%s", caches[cache],
				   accesses[i]);
			ret->type = PERF_TYPE_HW_CACHE;
			ret->config = cache | (i / 2) << 8 | (i % 2) << 16;
			if (g_ascii_strcasecmp(name, ret->name) == 0)
				return true;
		}
	}
	return false;
}

static bool find_raw_code(const char *name, struct counter *ret)
{
	guint64 code;

	if (*name != 'r' || strlen(name) > 1 + 2 * sizeof(code) ||
	    !g_ascii_string_to_unsigned(name + 1, 16, 0, G_MAXUINT64, &code, NULL))
		return false;
	*ret = (struct counter){ .type = PERF_TYPE_RAW, .config = code };
	g_strlcpy(ret->name, name, sizeof(ret->name));
	return true;
}

bool counter_find(const char *name, struct counter *ret)
{
	struct counter unused;

	ret = ret ?: &unused;
	return find_named(name, ret) || find_cache_event(name, ret) || find_raw_code(name, ret);
}

const char *counter_name_at(size_t index)
{
	return index < G_N_ELEMENTS(named) ? named[index].counter.name : NULL;
}

bool counter_needs_mapping(const char *name)
{
	return !strchr(name, ':') &&
	       (g_str_equal(name, "intel_pt") || g_str_equal(name, "intel_bts") ||
		g_str_equal(name, "cs_etm") || g_str_has_prefix(name, "arm_spe"));
}

static bool names_levels(const struct terms *terms)
{
	return terms->user || terms->kernel || terms->hypervisor;
}

char *counter__event_name(const struct counter *counter, const struct terms *terms)
{
	return g_strconcat(counter->name, names_levels(terms) ? ":" : "", terms->user ? "u" : "",
			   terms->kernel ? "k" : "", terms->hypervisor ? "h" : "", NULL);
}

struct perf_event_attr counter__attr(const struct counter *counter, const struct terms *terms)
{
	bool is_discrete = counter->type == PERF_TYPE_SOFTWARE &&
			   counter->config != PERF_COUNT_SW_CPU_CLOCK &&
			   counter->config != PERF_COUNT_SW_TASK_CLOCK;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->type,
		.config = counter->config,
		.exclude_user = names_levels(terms) && !terms->user,
		.exclude_kernel = names_levels(terms) && !terms->kernel,
		.exclude_hv = names_levels(terms) && !terms->hypervisor,
		.exclude_host = terms->guest && !terms->host,
		.exclude_guest = terms->host && !terms->guest,
		.exclude_idle = terms->not_idle,
		.precise_ip = terms->precise,
		.pinned = terms->pinned,
		.exclusive = terms->exclusive,
	};

	attr.freq = terms->frequency || (!terms->period && !is_discrete);
	if (attr.freq)
		attr.sample_freq = terms->frequency ?: DEFAULT_FREQUENCY;
	else
		attr.sample_period = terms->period ?: 1;
	return attr;
}
