// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "stream/running_kernel.h"

#include <bpf/bpf.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "stream/kallsyms.h"

/* kallsyms gives no sizes. This much is assumed where nothing tells where a symbol ends. */
#define UNBOUNDED_SIZE 4096
#define MAX_BPF_FUNCTIONS 256

static void read_build_id(const char *notes_path, struct mapping *map)
{
	g_autofree char *notes = NULL;
	Elf64_Nhdr note;
	size_t size;

	if (!g_file_get_contents(notes_path, &notes, &size, NULL))
		return;
	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note), body;

		memcpy(&note, notes + at, sizeof(note));
		body = name + round_up((size_t)note.n_namesz, 4);
		at = body + round_up((size_t)note.n_descsz, 4);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    memcmp(notes + name, ELF_NOTE_GNU, note.n_namesz) == 0) {
			map->build_id_size = MIN(note.n_descsz, sizeof(map->build_id));
			memcpy(map->build_id, notes + body, map->build_id_size);
			return;
		}
	}
}

/* Lines read "ffffffffc0a01000 t name\t[module]". Gives the kernel's own map. */
static struct mapping read_symbols(struct symtab *symtab)
{
	struct mapping map = {};
	g_autofree char *text = NULL;
	char *rest, *line;
	u64 end = 0;

	if (!g_file_get_contents("/proc/kallsyms", &text, NULL, NULL))
		return map;
	for (rest = text; (line = strsep(&rest, "\n"));) {
		struct symtab_entry entry = { .start = strtoull(line, &line, 16) };
		char type, *module;

		if (!entry.start || strnlen(line, 4) < 4)
			continue;
		type = line[1];
		module = line + 3;
		entry.name = strsep(&module, "\t");
		/* Absolute symbols are no addresses, and arm64's "$x" only marks code. */
		if (g_ascii_tolower(type) == 'a' || entry.name[0] == '$')
			continue;
		if (module && *module++ == '[') {
			entry.module = strsep(&module, "]");
		} else if (strcmp(entry.name, "_text") == 0) {
			map.start = entry.start;
			map.path = KERNEL_MAP_PATH "_text";
		} else if (!map.start && strcmp(entry.name, "_stext") == 0) {
			map.start = entry.start;
			map.path = KERNEL_MAP_PATH "_stext";
		} else if (strcmp(entry.name, "_etext") == 0) {
			end = entry.start;
		}
		/* Of several names for one address the last stays, as in perf. */
		entry.size = G_MAXUINT64;
		symtab__add(symtab, &entry);
	}
	map.file_offset = map.start;
	map.length = end > map.start ? end - map.start : 0;
	return map;
}

static int by_start(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static void read_modules(GStringChunk *names, GArray *maps)
{
	g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct mapping));
	g_autofree char *text = NULL;
	char *rest, *line;

	if (!g_file_get_contents("/proc/modules", &text, NULL, NULL))
		return;
	/* name, size, users, dependents, state, address */
	for (rest = text; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) words = g_strsplit(line, " ", 7);
		g_autofree char *notes = NULL, *path = NULL;
		struct mapping map = {};

		if (g_strv_length(words) < 6)
			continue;
		map.start = strtoull(words[5], NULL, 16);
		map.length = strtoull(words[1], NULL, 10);
		path = g_strdup_printf("[%s]", words[0]);
		map.path = g_string_chunk_insert(names, path);
		notes = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", words[0]);
		read_build_id(notes, &map);
		if (map.start)
			g_array_append_val(modules, map);
	}
	/* The size includes the module's data, which newer kernels keep elsewhere. */
	g_array_sort(modules, by_start);
	for (u32 i = 0; i + 1 < modules->len; i++) {
		struct mapping *map = &g_array_index(modules, struct mapping, i);

		map->length = MIN(map->length, map[1].start - map->start);
	}
	g_array_append_vals(maps, modules->data, modules->len);
}

/* The space after a module's last symbol may have held code that is gone by now. */
static void bound_last_symbols(struct symtab *symtab)
{
	for (u32 i = 0; i < symtab->entries->len; i++) {
		struct symtab_entry *entry = symtab__at(symtab, i);

		if (i + 1 == symtab->entries->len || entry[1].module != entry->module)
			entry->size =
				MIN(entry->size, UNBOUNDED_SIZE - entry->start % UNBOUNDED_SIZE);
	}
}

/* So may the space after any BPF program, since they are packed together and come and go. */
static void bound_bpf_programs(struct symtab *symtab)
{
	for (u32 id = 0; bpf_prog_get_next_id(id, &id) == 0;) {
		OWNED(fd) int program = bpf_prog_get_fd_by_id(id);
		u64 starts[MAX_BPF_FUNCTIONS] = {};
		u32 sizes[MAX_BPF_FUNCTIONS] = {};
		struct bpf_prog_info info = {
			.nr_jited_ksyms = MAX_BPF_FUNCTIONS,
			.nr_jited_func_lens = MAX_BPF_FUNCTIONS,
			.jited_ksyms = (uintptr_t)starts,
			.jited_func_lens = (uintptr_t)sizes,
		};
		u32 size = sizeof(info);

		if (program < 0 || bpf_obj_get_info_by_fd(program, &info, &size) < 0)
			continue;
		for (u32 i = 0; i < MIN(info.nr_jited_ksyms, MAX_BPF_FUNCTIONS); i++) {
			const struct symtab_entry *entry = symtab__find(symtab, starts[i]);

			if (entry && entry->start == starts[i] && sizes[i])
				symtab__at(symtab, symtab__index(symtab, entry))->size = sizes[i];
		}
	}
}

void running_kernel_read(struct symtab *symtab, GArray *maps)
{
	struct mapping kernel = read_symbols(symtab);

	symtab__sort(symtab);
	bound_last_symbols(symtab);
	bound_bpf_programs(symtab);
	if (!kernel.start)
		return;
	read_build_id("/sys/kernel/notes", &kernel);
	g_array_append_val(maps, kernel);
	read_modules(symtab->names, maps);
}
