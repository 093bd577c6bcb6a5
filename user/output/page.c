// SPDX-License-Identifier: GPL-2.0
#include "output/page.h"

#include "base/units.h"
#include "output/append.h"
#include "output/flame.h"
#include "output/heat_maps.h"
#include "output/page_data.h"
#include "output/page_table.h"
#include "output/timeline.h"
#include "stream/clock.h"

static const char page_style[] = {
#embed "page.css" suffix(, 0)
};

static const char page_script[] = {
#embed "page_base.js" suffix(, )
#embed "page_tracks.js" suffix(, )
#embed "page_timeline.js" suffix(, )
#embed "page_flame.js" suffix(, )
#embed "page_tables.js" suffix(, 0)
};

struct page {
	const struct report *report;
	struct timeline *timeline;
	struct heat_maps *heat_maps;
};

struct page *page__new(struct report *report)
{
	struct page *page = pass__alloc(report->pass, sizeof(*page));

	page->report = report;
	page->timeline = timeline__new(report->pass);
	page->heat_maps = heat_maps__new(report->pass);
	return page;
}

/* The browser runs our script alone and fetches nothing, whatever the trace may hold. */
static void append_policy(GString *out)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *hash = NULL;
	u8 digest[32];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, (const u8 *)page_script, -1);
	g_checksum_get_digest(checksum, digest, &size);
	hash = g_base64_encode(digest, size);
	g_string_append_printf(
		out,
		"<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
		hash);
}

static void append_head(const struct report *report, GString *out)
{
	const struct trace_info *info = report->info;

	g_string_append(out, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
			     "<meta name=viewport content=\"width=device-width\">\n");
	append_policy(out);
	g_string_append(out, "<title>");
	append_html_text(out, info->host ?: "Trace");
	g_string_append_printf(out, " · bpfpersist</title>\n<style>%s</style>\n<header><h1>",
			       page_style);
	append_html_text(out, info->host ?: "Trace");
	g_string_append_printf(out, "</h1><p>%s from %s",
			       format_duration(report->until - report->from).text,
			       format_date_time(info, report->from).text);
	if (info->kernel_release) {
		g_string_append(out, " · Linux ");
		append_html_text(out, info->kernel_release);
	}
	g_string_append(out, "</p><nav><a href=#timeline>timeline</a>");
}

static bool starts_view(const GPtrArray *tables, u32 index)
{
	const struct table *const *table = (const struct table *const *)tables->pdata + index;

	return !index || g_strcmp0(table[0]->view, table[-1]->view);
}

static void append_body(const struct report *report, GString *out)
{
	g_autoptr(GString) sections = g_string_new(NULL);

	for (u32 i = 0; i < report->tables->len; i++) {
		const struct table *table = report->tables->pdata[i];
		const char *view = table->view ?: "overview";

		if (starts_view(report->tables, i)) {
			g_string_append_printf(out, "<a href=#%s>%s</a>", view, view);
			g_string_append_printf(sections, "</section>\n<section id=%s><h2>%s</h2>\n",
					       view, view);
		}
		append_html_table(report, table, sections);
	}
	g_string_append_printf(
		out,
		"</nav></header>\n<main><section id=timeline>"
		"<noscript>The charts need JavaScript.</noscript>%s</section></main>\n",
		sections->str);
}

static void append_data(const struct page *page, GString *out)
{
	const struct report *report = page->report;
	struct time_axis axis = time_axis__of(report->pass);

	g_string_append_printf(
		out,
		"<script type=application/json id=data>{\"start\":\"%s\",\"length\":%llu,\"source\":",
		format_timestamp(report->info, axis.from).text, axis.length);
	append_json_text(out, report->options.source_arguments ?: "");
	append_string(out, ",\"notes\":[");
	for_each_item(struct note, note, report->info->notes) {
		if (!stream__selects_time(pass__stream(report->pass), note->time))
			continue;
		g_string_append_printf(out, "[%llu,%d,", note->time - axis.from, note->is_trigger);
		append_json_text(out, note->text);
		append_string(out, "],");
	}
	json_list__end(out, ",\"timeline\":");
	timeline__append_json(page->timeline, out);
	append_string(out, ",\"heatMaps\":");
	heat_maps__append_json(page->heat_maps, out);
	append_string(out, ",\"flames\":[");
	for_each_item(struct table, table, report->tables) {
		if (!table->weight || !table->rows->len)
			continue;
		flame__append_json(table, out);
		append_char(out, ',');
	}
	json_list__end(out, "}</script>\n");
}

int page__write(const struct page *page, FILE *out)
{
	g_autoptr(GString) html = g_string_new(NULL);

	append_head(page->report, html);
	append_body(page->report, html);
	append_data(page, html);
	g_string_append_printf(html, "<script>%s</script>\n</html>\n", page_script);
	if (fwrite(html->str, 1, html->len, out) != html->len)
		return fail_errno("cannot write the page");
	return 0;
}
