// SPDX-License-Identifier: GPL-2.0
#include "stream/address_space.h"

struct address_space {
	GArray *regions; /* sorted, and none overlap */
	grefcount users;
};

struct address_space *address_space__new(void)
{
	struct address_space *space = g_new0(struct address_space, 1);

	space->regions = g_array_new(false, false, sizeof(struct region));
	g_ref_count_init(&space->users);
	return space;
}

struct address_space *address_space__share(struct address_space *space)
{
	g_ref_count_inc(&space->users);
	return space;
}

void address_space__release(struct address_space *space)
{
	if (!space || !g_ref_count_dec(&space->users))
		return;
	g_array_unref(space->regions);
	g_free(space);
}

static struct region *region_at(const struct address_space *space, u32 index)
{
	return &g_array_index(space->regions, struct region, index);
}

static u32 first_ending_after(const struct address_space *space, u64 address)
{
	u32 low = 0, high = space->regions->len;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (region_at(space, middle)->end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct region *address_space__find(const struct address_space *space, u64 address)
{
	u32 index = first_ending_after(space, address);

	if (index == space->regions->len || region_at(space, index)->start > address)
		return NULL;
	return region_at(space, index);
}

void address_space__map(struct address_space **shared, const struct region *region)
{
	struct address_space *space = *shared;
	u32 first = first_ending_after(space, region->start), last = first, count = 0;
	struct region pieces[3];

	if (!g_ref_count_compare(&space->users, 1)) {
		space = address_space__new();
		g_array_append_vals(space->regions, (*shared)->regions->data,
				    (*shared)->regions->len);
		address_space__release(*shared);
		*shared = space;
	}
	while (last < space->regions->len && region_at(space, last)->start < region->end)
		last++;
	if (first < last && region_at(space, first)->start < region->start) {
		pieces[count] = *region_at(space, first);
		pieces[count++].end = region->start;
	}
	pieces[count++] = *region;
	if (first < last && region_at(space, last - 1)->end > region->end) {
		pieces[count] = *region_at(space, last - 1);
		pieces[count].file_offset += region->end - pieces[count].start;
		pieces[count++].start = region->end;
	}
	if (first < last)
		g_array_remove_range(space->regions, first, last - first);
	g_array_insert_vals(space->regions, first, pieces, count);
}
