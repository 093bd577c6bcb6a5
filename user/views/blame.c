// SPDX-License-Identifier: GPL-2.0
#include "views/blame.h"

#include "views/ledger.h"
#include "views/pairing.h"
#include "views/tally.h"

/* A wakeup this soon after a completion on the same CPU is taken for its result. */
#define COMPLETION_REACH NSEC_PER_MSEC
/* Less than one part in this many is not worth a mention. */
#define NEGLIGIBLE 100

struct cpu_ledgers {
	struct pass *pass;
	struct sched_pairing *sched;
	struct slots *ledgers;
};

struct disk_ledger {
	struct tally_key key;
	struct turn_ledger ledger;
};

struct last_request {
	u32 device;
	u64 end;
};

struct disk_ledgers {
	struct pass *pass;
	struct block_pairing *block;
	struct tally *ledgers;
	struct slots *of_thread;
	struct last_request *of_cpu;
};

struct suspect {
	struct culprit culprit;
	struct turn heaviest;
};

static int compare_suspects(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return COMPARE(b->amount, a->amount) ?: strcmp(a->comm, b->comm);
}

/* Gives a struct suspect for each name, the largest first. */
static GArray *sum_by_name(struct pass *pass, struct holdings *holdings)
{
	GArray *suspects = g_array_new(false, false, sizeof(struct suspect));
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL); /* to the position plus 1 */
	struct suspect *found = NULL;
	struct turn turn;

	while (holdings__take(holdings, &turn)) {
		struct group *name = threads__group(pass__threads(pass), BY_COMM, turn.holder, 0);

		/* A crowd is mostly of one name. */
		if (!found || found->culprit.comm != name->name) {
			u32 place = GPOINTER_TO_UINT(g_hash_table_lookup(counted, name));

			if (!place) {
				g_array_append_vals(suspects,
						    &(struct suspect){ .culprit.comm = name->name,
								       .heaviest = turn },
						    1);
				place = suspects->len;
				g_hash_table_insert(counted, name, GUINT_TO_POINTER(place));
			}
			found = &g_array_index(suspects, struct suspect, place - 1);
		}
		if (turn__outweighs(&turn, &found->heaviest))
			found->heaviest = turn;
		found->culprit.tasks++;
		found->culprit.amount += turn.held;
	}
	g_array_sort(suspects, compare_suspects);
	return suspects;
}

static struct blame divide(struct pass *pass, struct holdings *holdings, u64 amount)
{
	g_autoptr(GArray) suspects = sum_by_name(pass, holdings);
	struct blame blame = {};
	u64 unnamed = holdings->total;

	if (!holdings->total)
		return blame;
	for (; blame.count < MIN(suspects->len, BLAME_CULPRITS); blame.count++) {
		const struct suspect *suspect =
			&g_array_index(suspects, struct suspect, blame.count);
		struct culprit *culprit = &blame.culprits[blame.count];

		if (suspect->culprit.amount < holdings->total / NEGLIGIBLE)
			break;
		*culprit = suspect->culprit;
		culprit->heaviest = suspect->heaviest.holder;
		unnamed -= culprit->amount;
		culprit->amount = (unsigned __int128)culprit->amount * amount / holdings->total;
	}
	if (unnamed >= holdings->total / NEGLIGIBLE)
		blame.others = (unsigned __int128)unnamed * amount / holdings->total;
	return blame;
}

static void on_running(void *data, const struct interval *interval)
{
	struct cpu_ledgers *cpus = data;

	turn_ledger__add(slots__get(cpus->ledgers, interval->cpu), interval->thread,
			 interval->start, interval->end);
}

static void *start_cpus(struct pass *pass)
{
	struct cpu_ledgers *cpus = pass__alloc(pass, sizeof(*cpus));

	cpus->pass = pass;
	cpus->sched = sched_pairing__of(pass);
	cpus->ledgers =
		slots__new(pass, sizeof(struct turn_ledger), (GDestroyNotify)turn_ledger__clear);
	return pass__on_interval(pass, INTERVAL_RUNNING, on_running, cpus) ? cpus : NULL;
}

struct cpu_ledgers *cpu_ledgers__of(struct pass *pass)
{
	return pass__share(pass, start_cpus);
}

static void add_cpu(struct cpu_ledgers *cpus, struct holdings *holdings, u32 cpu, u64 from,
		    u64 until)
{
	u64 since;
	struct thread *current = sched_pairing__current(cpus->sched, cpu, &since);

	if (from >= until)
		return;
	holdings__add_ledger(holdings, slots__get(cpus->ledgers, cpu), from, until);
	if (current && since < until)
		holdings__add(holdings, current, until - MAX(since, from));
}

struct blame cpu_ledgers__blame(struct cpu_ledgers *cpus, const struct interval *wait)
{
	struct holdings holdings = {};
	u64 length = interval__length(wait);

	add_cpu(cpus, &holdings, wait->runq.first_cpu, wait->start, wait->runq.moved);
	add_cpu(cpus, &holdings, wait->cpu, wait->runq.moved, wait->end);
	/* Where switches were not recorded, the one that gave up the CPU is all that is known. */
	if (holdings.total < length)
		holdings__add(&holdings, wait->runq.previous, length - holdings.total);
	return divide(cpus->pass, &holdings, length);
}

static void clear_disk(void *item)
{
	turn_ledger__clear(&((struct disk_ledger *)item)->ledger);
}

static void on_request(void *data, const struct interval *request)
{
	struct disk_ledgers *disks = data;
	struct disk_ledger *disk = tally__get(disks->ledgers, NULL, request->io.device);
	struct last_request *of_thread = slots__get(disks->of_thread, request->thread->index);

	*of_thread = (struct last_request){ request->io.device, request->end };
	if (request->is_unfinished)
		return;
	disks->of_cpu[request->io.completion_cpu] = *of_thread;
	turn_ledger__add(&disk->ledger, request->thread, request->io.issued, request->end);
}

static void *start_disks(struct pass *pass)
{
	struct disk_ledgers *disks = pass__alloc(pass, sizeof(*disks));

	disks->pass = pass;
	disks->block = block_pairing__of(pass);
	disks->ledgers = tally__new(pass, sizeof(struct disk_ledger), clear_disk);
	disks->of_thread = slots__new(pass, sizeof(struct last_request), NULL);
	disks->of_cpu = pass__alloc(pass, pass__cpus(pass) * sizeof(*disks->of_cpu));
	return pass__on_interval(pass, INTERVAL_IO, on_request, disks) ? disks : NULL;
}

struct disk_ledgers *disk_ledgers__of(struct pass *pass)
{
	return pass__share(pass, start_disks);
}

struct question {
	struct holdings holdings;
	u64 from;
};

static void add_in_flight(void *data, const struct interval *request)
{
	struct question *question = data;
	u64 start = MAX(request->io.issued, question->from);

	if (start < request->end)
		holdings__add(&question->holdings, request->thread, request->end - start);
}

struct blame disk_ledgers__blame(struct disk_ledgers *disks, u32 device, u64 from, u64 until,
				 u64 amount)
{
	struct disk_ledger *disk = tally__get(disks->ledgers, NULL, device);
	struct question question = { .from = from };

	holdings__add_ledger(&question.holdings, &disk->ledger, from, until);
	block_pairing__in_flight(disks->block, device, until, add_in_flight, &question);
	return divide(disks->pass, &question.holdings, amount);
}

u32 disk_ledgers__used_by(const struct disk_ledgers *disks, const struct thread *thread, u64 since)
{
	const struct last_request *last = slots__find(disks->of_thread, thread->index);

	return last && last->end >= since ? last->device : 0;
}

u32 disk_ledgers__completed_on(const struct disk_ledgers *disks, u32 cpu, u64 time)
{
	return time - disks->of_cpu[cpu].end <= COMPLETION_REACH ? disks->of_cpu[cpu].device : 0;
}

static void keep_oldest(void *data, const struct interval *request)
{
	struct interval *oldest = data;

	if (!oldest->thread || request->start < oldest->start)
		*oldest = *request;
}

u32 disk_ledgers__most_stuck(struct disk_ledgers *disks, u64 time)
{
	struct interval oldest = {};

	for_each_tallied(struct disk_ledger, disk, disks->ledgers)
		block_pairing__in_flight(disks->block, disk->key.detail, time, keep_oldest,
					 &oldest);
	return oldest.thread ? oldest.io.device : 0;
}

void table__put_blame(struct table *table, const struct blame *blame)
{
	table__put_nothing(table);
	for (u32 i = 0; i < blame->count; i++) {
		const struct culprit *culprit = &blame->culprits[i];
		g_autoptr(GString) name = g_string_new(culprit->comm);

		if (culprit->tasks > 1)
			g_string_append_printf(name, "[%d and %u more]",
					       culprit->heaviest->task.tid, culprit->tasks - 1);
		else if (!thread__is_idle(culprit->heaviest))
			g_string_append_printf(name, "[%d]", culprit->heaviest->task.tid);
		table__add_part(table, name->str, culprit->amount);
	}
	if (blame->others)
		table__add_part(table, "others", blame->others);
}
