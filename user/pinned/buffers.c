// SPDX-License-Identifier: GPL-2.0
#include "pinned/buffers.h"

#include <sys/mman.h>

static size_t producer_mapping_size(const struct buffers *buffers)
{
	return getpagesize() + 2 * (size_t)buffers->geometry.ringbuf_size;
}

static int map_ringbuf(const struct trace *trace, struct buffers *buffers)
{
	OWNED(fd) int fd = pins__get(trace->pins, RINGBUF_PIN);
	size_t page = getpagesize();
	void *consumer, *producer;

	if (fd < 0)
		return fd;
	consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (consumer == MAP_FAILED)
		return fail_errno("cannot map the ringbuf");
	buffers->consumer_position = consumer;
	producer =
		mmap(NULL, producer_mapping_size(buffers), PROT_READ, MAP_SHARED, fd, (off_t)page);
	if (producer == MAP_FAILED)
		return fail_errno("cannot map the ringbuf");
	buffers->producer_position = producer;
	buffers->ringbuf = (u8 *)producer + page;
	return 0;
}

int buffers__open(const struct trace *trace, struct buffers **ret)
{
	OWNED(buffers) struct buffers *buffers = g_new0(struct buffers, 1);
	const struct geometry *geometry = &trace->geometry;
	struct mapped **maps = buffers->maps;
	int err;

	buffers->geometry = *geometry;
	buffers->control = trace->control;
	err = mapped__open(trace->pins, LANES_PIN,
			   (size_t)buffers__lane_count(buffers) * geometry_lane_size(geometry),
			   &maps[0]);
	if (!err)
		err = mapped__open(trace->pins, RING_PIN,
				   geometry_ring_slots(geometry) * sizeof(struct ring_slot),
				   &maps[1]);
	if (!err)
		err = mapped__open(trace->pins, SLABS_PIN,
				   ((size_t)geometry->slab_size + SLAB_SLACK) *
					   geometry->slab_count,
				   &maps[2]);
	if (!err && geometry->ringbuf_size)
		err = map_ringbuf(trace, buffers);
	if (err)
		return err;
	buffers->lanes = maps[0]->base;
	buffers->ring = maps[1]->base;
	buffers->slabs = maps[2]->base;
	*ret = g_steal_pointer(&buffers);
	return 0;
}

void buffers__free(struct buffers *buffers)
{
	if (!buffers)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(buffers->maps); i++)
		mapped__free(buffers->maps[i]);
	if (buffers->consumer_position)
		munmap(buffers->consumer_position, getpagesize());
	if (buffers->producer_position)
		munmap((void *)buffers->producer_position, producer_mapping_size(buffers));
	g_free(buffers);
}
