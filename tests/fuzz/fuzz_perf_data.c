// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"
#include "tests/unit/foreign.h"
#include "tests/unit/streams.h"

static void add_own_seeds(bool as_pipe)
{
	GBytes *saved = stream__save(stream_of(&script__new_random(1, 24)->source, NULL), as_pipe);
	size_t size;
	g_autofree char *bytes = g_bytes_unref_to_data(saved, &size);

	add_seed(bytes, size);
	/* Without its first own record, it is read as one of perf's. */
	*(char *)memmem(bytes, size, "bpfp\1", 5) = 0;
	add_seed(bytes, size);
}

void make_seeds(void)
{
	g_autoptr(GString) records = g_string_new(NULL);
	g_autoptr(GString) plain = foreign__new();
	g_autoptr(GString) packed = foreign__new();

	add_own_seeds(false);
	add_own_seeds(true);
	foreign__add_life(plain);
	add_seed(plain->str, plain->len);
	foreign__add_life(records);
	foreign__add_compressed(packed, records, PERF_RECORD_COMPRESSED, 100);
	foreign__add_compressed(packed, records, PERF_RECORD_COMPRESSED_PADDED, 100);
	add_seed(packed->str, packed->len);
}

void try_input(const char *bytes, size_t size)
{
	g_autoptr(GString) description = g_string_new(NULL);
	OWNED(stream) struct stream *stream = NULL;
	struct source *source;

	if (open_bytes(bytes, size, &source))
		return;
	stream = stream_of(source, NULL);
	stream__describe(stream, description);
}
