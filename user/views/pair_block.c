// SPDX-License-Identifier: GPL-2.0
/*
 * Block events into requests. The events carry no request id, so a request is known by its
 * device, operation and sector. It belongs to the task of its first event: completions run in
 * unrelated tasks.
 */
#include "views/pairing.h"
#include "views/tally.h"

#define SECTOR_SIZE 512
/* More than any device queues; reached only if a filter hides the later events of requests. */
#define REQUEST_LIMIT 65536
#define DIRTIER_SLOTS 65536

struct request {
	struct interval interval;
	u64 sector;
	u64 sectors;
	u64 serial; /* orders requests for the same sector */
};

struct disk {
	struct tally_key key;
	GTree *queued; /* of struct request, as keys */
	GTree *issued;
	struct thread *wants_flush;
};

struct dirtier {
	u64 inode;
	struct thread *thread;
};

struct flusher {
	bool is_writing_back;
	struct thread *works_for;
};

struct block_pairing {
	struct pass *pass;
	struct threads *threads;
	struct tally *disks;
	u64 serial;
	struct dirtier *dirtiers; /* by inode number; the latest wins a slot */
	struct slots *flushers;
};

struct block_event {
	struct block_pairing *block;
	struct field dev, sector, nr_sector, rwbs, error, ino;
};

static int compare_requests(const void *left, const void *right, void *)
{
	const struct request *a = left, *b = right;

	return COMPARE(a->interval.io.operation, b->interval.io.operation)
		       ?: COMPARE(a->sector, b->sector)
		       ?: COMPARE(a->serial, b->serial);
}

static void clear_disk(void *item)
{
	struct disk *disk = item;

	g_tree_unref(disk->queued);
	g_tree_unref(disk->issued);
}

static struct disk *disk_of(struct block_pairing *block, u32 device)
{
	struct disk *disk = tally__get(block->disks, NULL, device);

	if (!disk->queued) {
		disk->queued = g_tree_new_full(compare_requests, NULL, g_free, NULL);
		disk->issued = g_tree_new_full(compare_requests, NULL, g_free, NULL);
	}
	return disk;
}

/* An F in front of another operation asks for a flush before it. */
static char operation_of(const char *rwbs, size_t size)
{
	if (size > 1 && rwbs[0] == 'F' && rwbs[1] && strchr("RWDFN", rwbs[1]))
		return rwbs[1];
	return size && rwbs[0] && strchr("RWDF", rwbs[0]) ? rwbs[0] : 'N';
}

/* Reads the event as a request that begins now. */
static struct disk *read_request(const struct block_event *fields, const struct event *event,
				 struct request *ret)
{
	struct interval *interval = &ret->interval;
	size_t size;
	const char *rwbs = field__bytes(&fields->rwbs, event, &size);

	interval__init(interval, INTERVAL_IO, NULL, event->cpu, event->time, event->time);
	interval->io.device = field__number(&fields->dev, event);
	interval->io.operation = operation_of(rwbs, size);
	ret->sectors = field__number(&fields->nr_sector, event);
	/* A flush is issued for sector 0, and completes for sector 2^64-1. */
	ret->sector = ret->sectors ? field__number(&fields->sector, event) : 0;
	ret->serial = 0;
	return disk_of(fields->block, interval->io.device);
}

/* The flush machinery turns such a write into a flush of its own, and never issues it. */
static bool is_empty_write(const struct request *request)
{
	return !request->sectors && request->interval.io.operation == 'W';
}

/* Removes the oldest request that begins within the first `sectors` of `wanted`. */
static struct request *take(GTree *tree, const struct request *wanted, u64 sectors)
{
	GTreeNode *node = g_tree_lower_bound(tree, wanted);
	struct request *found = node ? g_tree_node_key(node) : NULL;

	if (!found || found->interval.io.operation != wanted->interval.io.operation ||
	    found->sector - wanted->sector >= MAX(sectors, 1))
		return NULL;
	g_tree_steal(tree, found);
	return found;
}

static void keep(GTree *tree, struct request *request)
{
	if (g_tree_nnodes(tree) >= REQUEST_LIMIT)
		g_tree_remove_all(tree);
	g_tree_insert(tree, request, request);
}

static void find_owner(struct block_pairing *block, struct disk *disk, const struct event *event,
		       struct interval *interval)
{
	struct thread *thread = threads__current(block->threads, event->task);
	const struct flusher *flusher = slots__find(block->flushers, thread->index);

	interval->thread = thread;
	interval->stack = pass__stack(block->pass, event);
	if (interval->io.operation == 'F' && disk->wants_flush) {
		interval->thread = g_steal_pointer(&disk->wants_flush);
	} else if (interval->io.operation == 'W' && flusher && flusher->works_for) {
		interval->thread = flusher->works_for;
		interval->io.flusher = thread;
	}
}

/* The queued requests that `seen` covers have been merged into it, and the oldest lives on. */
static struct request *absorb(struct block_pairing *block, struct disk *disk,
			      const struct request *seen, const struct event *event)
{
	struct request *request = NULL, *merged;

	while ((merged = take(disk->queued, seen, seen->sectors))) {
		if (!request || merged->serial < request->serial) {
			g_free(request);
			request = merged;
		} else {
			g_free(merged);
		}
	}
	if (request) {
		request->interval.io.has_queue_time = true;
	} else {
		request = g_memdup2(seen, sizeof(*seen));
		request->serial = ++block->serial;
		find_owner(block, disk, event, &request->interval);
	}
	request->sector = seen->sector;
	request->sectors = seen->sectors;
	request->interval.io.bytes = seen->sectors * SECTOR_SIZE;
	return request;
}

static void on_queue(void *data, const struct event *event)
{
	const struct block_event *fields = data;
	struct request seen;
	struct disk *disk = read_request(fields, event, &seen);

	if (is_empty_write(&seen))
		disk->wants_flush = threads__current(fields->block->threads, event->task);
	else
		keep(disk->queued, absorb(fields->block, disk, &seen, event));
}

static void on_issue(void *data, const struct event *event)
{
	const struct block_event *fields = data;
	struct request seen, *request;
	struct disk *disk = read_request(fields, event, &seen);

	if (is_empty_write(&seen))
		return;
	request = absorb(fields->block, disk, &seen, event);
	request->interval.io.issued = event->time;
	keep(disk->issued, request);
}

static void on_requeue(void *data, const struct event *event)
{
	struct request seen;
	struct disk *disk = read_request(data, event, &seen);
	struct request *request = take(disk->issued, &seen, 1);

	if (request)
		keep(disk->queued, request);
}

static void on_complete(void *data, const struct event *event)
{
	const struct block_event *fields = data;
	struct request seen;
	struct disk *disk = read_request(fields, event, &seen);
	struct request *request = is_empty_write(&seen) ? NULL : take(disk->issued, &seen, 1);
	int error = (int)field__number(&fields->error, event);

	if (!request)
		return;
	if (error)
		request->interval.io.error = error;
	if (seen.sectors && seen.sectors < request->sectors) {
		request->sector += seen.sectors;
		request->sectors -= seen.sectors;
		keep(disk->issued, request);
		return;
	}
	request->interval.end = event->time;
	request->interval.io.completion_cpu = event->cpu;
	pass__emit(fields->block->pass, &request->interval);
	g_free(request);
}

static struct dirtier *dirtier_slot(const struct block_event *fields, u64 inode)
{
	return &fields->block->dirtiers[inode % DIRTIER_SLOTS];
}

static struct flusher *current_flusher(struct block_pairing *block, const struct event *event)
{
	return slots__get(block->flushers, threads__current(block->threads, event->task)->index);
}

static void on_dirty(void *data, const struct event *event)
{
	const struct block_event *fields = data;
	struct block_pairing *block = fields->block;
	u64 inode = field__number(&fields->ino, event);

	if (!current_flusher(block, event)->is_writing_back)
		*dirtier_slot(fields, inode) =
			(struct dirtier){ inode, threads__current(block->threads, event->task) };
}

static void on_writeback_start(void *data, const struct event *event)
{
	const struct block_event *fields = data;

	*current_flusher(fields->block, event) = (struct flusher){ .is_writing_back = true };
}

static void on_writeback_inode(void *data, const struct event *event)
{
	const struct block_event *fields = data;
	struct flusher *flusher = current_flusher(fields->block, event);
	u64 inode = field__number(&fields->ino, event);
	const struct dirtier *dirtier = dirtier_slot(fields, inode);

	if (flusher->is_writing_back)
		flusher->works_for = dirtier->inode == inode ? dirtier->thread : NULL;
}

static void on_writeback_end(void *data, const struct event *event)
{
	const struct block_event *fields = data;

	*current_flusher(fields->block, event) = (struct flusher){ 0 };
}

/* A request whose completion was lost would take that of the next one for its sector. */
static void on_tracking(void *data, const struct event *event)
{
	struct block_pairing *block = data;

	if (event->kind != EVENT_GAP)
		return;
	for_each_tallied(struct disk, disk, block->disks) {
		g_tree_remove_all(disk->queued);
		g_tree_remove_all(disk->issued);
	}
}

void block_pairing__in_flight(struct block_pairing *block, u32 device, u64 time,
			      interval_handler *handler, void *state)
{
	GTreeNode *node = g_tree_node_first(disk_of(block, device)->issued);

	for (; node; node = g_tree_node_next(node)) {
		struct interval interval = ((struct request *)g_tree_node_key(node))->interval;

		interval.end = time;
		interval.is_unfinished = true;
		handler(state, &interval);
	}
}

static void emit(void *pass, const struct interval *interval)
{
	pass__emit(pass, interval);
}

static void on_end(void *data, u64 time)
{
	struct block_pairing *block = data;

	for_each_tallied(struct disk, disk, block->disks)
		block_pairing__in_flight(block, disk->key.detail, time, emit, block->pass);
}

static const struct {
	const char *name;
	event_handler *handler;
} handlers[] = {
	{ "block:block_io_start", on_queue },
	{ "block:block_getrq", on_queue },
	{ "block:block_rq_insert", on_queue },
	{ "block:block_rq_issue", on_issue },
	{ "block:block_rq_requeue", on_requeue },
	{ "block:block_rq_complete", on_complete },
	{ "writeback:writeback_dirty_inode_enqueue", on_dirty },
	{ "writeback:writeback_dirty_inode", on_dirty },
	{ "writeback:writeback_start", on_writeback_start },
	{ "writeback:writeback_single_inode_start", on_writeback_inode },
	{ "writeback:writeback_written", on_writeback_end },
};

static void *start(struct pass *pass)
{
	const struct trace_info *info = pass__info(pass);
	struct block_pairing *block;

	if (!trace_info__find_type(info, "block:block_rq_issue") ||
	    !trace_info__find_type(info, "block:block_rq_complete"))
		return NULL;
	block = pass__alloc(pass, sizeof(*block));
	block->pass = pass;
	block->threads = pass__threads(pass);
	block->disks = tally__new(pass, sizeof(struct disk), clear_disk);
	block->dirtiers = pass__alloc(pass, DIRTIER_SLOTS * sizeof(struct dirtier));
	block->flushers = slots__new(pass, sizeof(struct flusher), NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
		struct block_event *fields = pass__alloc(pass, sizeof(*fields));
		const struct event_type *type =
			pass__on_event(pass, handlers[i].name, handlers[i].handler, fields);

		*fields = (struct block_event){
			.block = block,
			.dev = field__find(type, "dev"),
			.sector = field__find(type, "sector"),
			.nr_sector = field__find(type, "nr_sector"),
			.rwbs = field__find(type, "rwbs"),
			.error = field__find(type, "error"),
			.ino = field__find(type, "ino"),
		};
	}
	pass__on_tracking(pass, on_tracking, block);
	pass__on_end(pass, on_end, block);
	return block;
}

struct block_pairing *block_pairing__of(struct pass *pass)
{
	return pass__share(pass, start);
}

bool pair_block(struct pass *pass, enum interval_kind)
{
	return block_pairing__of(pass);
}
