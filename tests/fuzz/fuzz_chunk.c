// SPDX-License-Identifier: GPL-2.0
#include "pinned.h"

void make_seeds(void)
{
	/* Zeros are a valid rest for nearly any record, and after that they restart the decoder. */
	for (u8 kind = 0; kind < RECORD_KINDS; kind++)
		add_seed((u8[32]){ kind }, 32);
}

void try_input(const char *bytes, size_t size)
{
	static struct manifest *manifest;
	static struct trace_info *info;

	if (!info) {
		g_autoptr(GString) text = make_manifest_text(0, RECORD_KINDS);

		info = trace_info__new();
		if (document_parse(&manifest_schema, text->str, text->len, (void **)&manifest) ||
		    manifest__check(manifest) || describe_manifest(manifest, info))
			g_error("%s", error_message());
		if (!expand_chunk(manifest, info, (u8[3]){ RECORD_SWITCH }, 3))
			g_error("the manifest does not reach the fast path");
	}
	expand_chunk(manifest, info, bytes, size);
}
