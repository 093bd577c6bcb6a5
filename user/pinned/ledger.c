// SPDX-License-Identifier: GPL-2.0
#include "pinned/ledger.h"

#define LEDGER_PIN "ledger"

size_t checkpoint_size(const struct geometry *geometry)
{
	return sizeof(struct checkpoint) +
	       sizeof(struct progress) * POOL_COUNT * geometry_lanes_per_pool(geometry);
}

static size_t ledger_size(const struct geometry *geometry)
{
	return sizeof(struct ledger) + 2 * checkpoint_size(geometry);
}

int ledger__load(const struct trace *trace, struct ledger **ret)
{
	OWNED(mapped) struct mapped *blob = NULL;
	size_t size = ledger_size(&trace->geometry);
	int err = mapped__open(trace->pins, LEDGER_PIN, size, &blob);

	if (err && err != -ENOENT)
		return err;
	*ret = blob ? g_memdup2(blob->base, size) : g_malloc0(size);
	return 0;
}

int ledger__store(const struct trace *trace, const struct ledger *ledger)
{
	return blob_store(trace->pins, LEDGER_PIN, ledger, ledger_size(&trace->geometry));
}
