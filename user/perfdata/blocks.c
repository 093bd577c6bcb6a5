// SPDX-License-Identifier: GPL-2.0
#include "perfdata/blocks.h"

#include "base/errand.h"

/* One that crosses cores must outlast a thread's wakeup; one that does not should stay cached. */
#define SHARED_BLOCK_SIZE MIB
#define LOCAL_BLOCK_SIZE (256 * KIB)
/* A short file needs no thread, and after this much the output has started its own. */
#define READ_ALONE (4 * LOCAL_BLOCK_SIZE)
/* Before each block, for the start of a record that the last one cut. */
#define HEADROOM (64 * KIB)

struct perf_blocks {
	int fd;
	u64 start;
	u8 *taken;
	GThreadPool *errands;

	struct errand reading; /* of the start of `untaken` into `next` */
	struct perf_section untaken;
	u8 *next;
};

static size_t next_size(const struct perf_blocks *blocks)
{
	return MIN(blocks->errands ? SHARED_BLOCK_SIZE : LOCAL_BLOCK_SIZE, blocks->untaken.size);
}

static int read_block(void *state)
{
	const struct perf_blocks *blocks = state;

	return read_exactly(blocks->fd, blocks->untaken.offset, blocks->next + HEADROOM,
			    next_size(blocks), "its records");
}

struct perf_blocks *perf_blocks__new(int fd, struct perf_section section)
{
	struct perf_blocks *blocks = g_new(struct perf_blocks, 1);

	*blocks = (struct perf_blocks){
		.fd = fd,
		.start = section.offset,
		.taken = g_malloc(HEADROOM + SHARED_BLOCK_SIZE),
		.reading = { .run = read_block, .state = blocks },
		.untaken = section,
		.next = g_malloc(HEADROOM + SHARED_BLOCK_SIZE),
	};
	errand__order(&blocks->reading, NULL);
	return blocks;
}

void perf_blocks__free(struct perf_blocks *blocks)
{
	thread_pool_stop(blocks->errands);
	errand__clear(&blocks->reading);
	g_free(blocks->taken);
	g_free(blocks->next);
	g_free(blocks);
}

int perf_blocks__next(struct perf_blocks *blocks, struct cursor *bytes)
{
	size_t kept = cursor__left(bytes), size = next_size(blocks);
	u8 *block = blocks->next;
	int err = errand__collect(&blocks->reading);

	if (err || !size)
		return err;
	if (blocks->untaken.offset - blocks->start == READ_ALONE)
		blocks->errands = errand_pool_start(MIN(spare_cpus(), 1));
	*bytes = cursor__over(memcpy(block + HEADROOM - kept, bytes->at, kept), kept + size);
	blocks->next = blocks->taken;
	blocks->taken = block;
	blocks->untaken.offset += size;
	blocks->untaken.size -= size;
	errand__order(&blocks->reading, blocks->errands);
	return 1;
}

u64 perf_blocks__offset(const struct perf_blocks *blocks)
{
	return blocks->untaken.offset;
}
