// SPDX-License-Identifier: GPL-2.0
#include "pinned/map.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

/* Takes over the descriptor. */
static int map_memory(int fd, const char *name, size_t size, struct mapped **ret)
{
	OWNED(fd) int owned = fd;
	void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return fail_errno("cannot map the BPF map '%s'", name);
	*ret = g_new(struct mapped, 1);
	**ret = (struct mapped){ base, size, take_fd(&owned) };
	return 0;
}

static size_t array_size(u32 value_size, u32 entries)
{
	return round_up((size_t)value_size, sizeof(u64)) * entries;
}

int mapped__create(const char *name, u32 value_size, u32 entries, struct mapped **ret)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(u32), value_size, entries,
				&options);

	if (fd < 0)
		return fail_errno("cannot make the BPF map '%s'", name);
	return map_memory(fd, name, array_size(value_size, entries), ret);
}

int mapped__create_pinned(const struct pins *pins, const char *pin, u32 value_size, u32 entries,
			  struct mapped **ret)
{
	return mapped__create(pin, value_size, entries, ret) ?: pins__add(pins, pin, (*ret)->fd);
}

int mapped__open(const struct pins *pins, const char *pin, size_t size, struct mapped **ret)
{
	OWNED(fd) int fd = pins__get(pins, pin);
	struct bpf_map_info info = {};
	u32 info_size = sizeof(info);

	if (fd < 0)
		return fd;
	if (bpf_obj_get_info_by_fd(fd, &info, &info_size))
		return fail_errno("cannot examine %s/%s", pins->path, pin);
	if (info.type != BPF_MAP_TYPE_ARRAY || array_size(info.value_size, info.max_entries) < size)
		return fail(EBADMSG, "%s/%s is not the map that it should be", pins->path, pin);
	return map_memory(take_fd(&fd), pin, array_size(info.value_size, info.max_entries), ret);
}

void mapped__free(struct mapped *mapped)
{
	if (!mapped)
		return;
	munmap(mapped->base, mapped->size);
	close(mapped->fd);
	g_free(mapped);
}

int blob_store(const struct pins *pins, const char *pin, const void *bytes, size_t size)
{
	OWNED(mapped) struct mapped *blob = NULL;
	int err = mapped__create(pin, size, 1, &blob);

	if (err)
		return err;
	memcpy(blob->base, bytes, size);
	return pins__replace(pins, pin, blob->fd);
}

int ringbuf_pin(const struct pins *pins, const char *pin, u32 size)
{
	OWNED(fd) int fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, pin, 0, 0, size, NULL);

	return fd < 0 ? fail_errno("cannot make the %s", pin) : pins__add(pins, pin, fd);
}
