// SPDX-License-Identifier: GPL-2.0
#include "pinned.h"

void make_seeds(void)
{
	for (u32 kind = RECORD_SWITCH; kind < RECORD_KINDS; kind += 2) {
		g_autoptr(GString) text = make_manifest_text(kind, 2);

		add_seed(text->str, text->len);
	}
}

void try_input(const char *bytes, size_t size)
{
	OWNED(trace_info) struct trace_info *info = trace_info__new();
	OWNED(manifest) struct manifest *manifest = NULL;

	if (document_parse(&manifest_schema, bytes, size, (void **)&manifest) ||
	    manifest__check(manifest) || manifest__try_formats(manifest) ||
	    describe_manifest(manifest, info))
		return;
	for (u8 kind = 0; kind < RECORD_KINDS; kind++)
		expand_chunk(manifest, info, (u8[32]){ kind }, 32);
}
