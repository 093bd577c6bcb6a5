// SPDX-License-Identifier: GPL-2.0
#include "stream/user_symtab.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/namespace.h"

#define MAX_JIT_MAP_SIZE GIB
#define MAX_JIT_LINE 4096
/* File times come from a clock that advances once a tick, and some file systems round them. */
#define FILE_TIME_SLACK ((s64)NSEC_PER_SEC)

static GArray *code_segments(Elf *elf)
{
	GArray *segments = g_array_new(false, false, sizeof(GElf_Phdr));
	GElf_Phdr segment;

	for (int i = 0; i < PN_XNUM && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			g_array_append_val(segments, segment);
	return segments;
}

static int hand_over_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			 char **ret_name, Elf **ret_elf)
{
	(void)module, (void)name, (void)base, (void)ret_name;
	*ret_elf = elf_begin(-1, ELF_C_READ, *data);
	return -1;
}

/* libdw's own search opens any path that the binary names, and asks debuginfod servers. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum,
			      char **ret_name)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)path, (void)link, (void)checksum, (void)ret_name;
	return -1;
}

/* Ranks the names of one function as perf does, so that both tools print the same one. */
static u32 alias_rank(const char *name, bool has_size, bool is_weak, bool is_global)
{
	size_t underscores = strspn(name, "_"), length = strlen(name);

	return has_size << 26 | !is_weak << 25 | is_global << 24 |
	       (0xff - MIN(underscores, 0xff)) << 16 | MIN(length, 0xffff);
}

static void add_function(struct symtab *symtab, Dwfl_Module *module, int index,
			 const GArray *segments)
{
	GElf_Word section_index;
	GElf_Shdr section;
	GElf_Addr address;
	GElf_Sym symbol;
	Dwarf_Addr bias;
	Elf *elf;
	const char *name = dwfl_module_getsym_info(module, index, &symbol, &address, &section_index,
						   &elf, &bias);
	int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_OBJECT;

	/* Assembly may give no type. arm64's "$x" only marks code. */
	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    section_index == SHN_UNDEF || !name[0] || name[0] == '$')
		return;
	address = symbol.st_value;
	for (u32 i = 0; i < segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(segments, GElf_Phdr, i);
		int binding = GELF_ST_BIND(symbol.st_info);
		struct symtab_entry entry = {
			.start = address - segment->p_vaddr + segment->p_offset,
			.size = symbol.st_size,
			.name = name,
		};

		if (address - segment->p_vaddr >= segment->p_filesz)
			continue;
		entry.rank =
			alias_rank(name, entry.size, binding == STB_WEAK, binding == STB_GLOBAL);
		/* Assembly often gives no size. */
		if (!entry.size && gelf_getshdr(elf_getscn(elf, section_index), &section) &&
		    address - section.sh_addr < section.sh_size)
			entry.size = section.sh_addr + section.sh_size - address;
		symtab__add(symtab, &entry);
		return;
	}
}

/* libdwfl picks the best of .symtab, .gnu_debugdata and the dynamic symbols. */
static void add_functions(struct symtab *symtab, Elf *elf, const GArray *segments)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = hand_over_elf,
						  .find_debuginfo = find_no_debug_file };
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = session ? dwfl_report_module(session, "", 0, G_MAXUINT64) : NULL;
	void **data;

	if (module && dwfl_report_end(session, NULL, NULL) == 0) {
		dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
		*data = elf;
		for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++)
			add_function(symtab, module, i, segments);
	}
	dwfl_end(session);
}

struct symtab *symtab__from_binary(const struct binary_file *binary,
				   const struct binary_file *debug)
{
	g_autoptr(GArray) segments = code_segments(binary->elf);
	struct symtab *symtab = symtab__new();

	if (debug)
		add_functions(symtab, debug->elf, segments);
	if (!symtab->entries->len)
		add_functions(symtab, binary->elf, segments);
	symtab__sort(symtab);
	return symtab;
}

/* A process in a container writes to its own /tmp, under the id that it has there. */
static char *jit_map_in_namespace(s32 pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
	g_autofree char *status = NULL;
	char *ids;

	if (!g_file_get_contents(path, &status, NULL, NULL) ||
	    !(ids = strstr(status, "\nNSpid:\t")))
		return NULL;
	*strchrnul(ids + 1, '\n') = '\0';
	return g_strdup_printf("/proc/%d/root/tmp/perf-%s.map", pid, strrchr(ids, '\t') + 1);
}

static FILE *open_jit_map(const char *path, s64 started_at)
{
	struct stat status;
	OWNED(fd) int fd = path ? open_regular_file(path, O_NOFOLLOW, &status) : -1;

	if (fd < 0 || (u64)status.st_size > MAX_JIT_MAP_SIZE ||
	    status.st_mtime < (started_at - FILE_TIME_SLACK) / (s64)NSEC_PER_SEC)
		return NULL;
	return fdopen(take_fd(&fd), "r");
}

struct symtab *symtab__from_jit(const char *symfs, s32 pid, s64 started_at)
{
	g_autofree char *inside =
		symfs || !in_initial_pid_namespace() ? NULL : jit_map_in_namespace(pid);
	g_autofree char *outside = g_strdup_printf("%s/tmp/perf-%d.map", symfs ?: "", pid);
	FILE *file = open_jit_map(inside, started_at) ?: open_jit_map(outside, started_at);
	char line[MAX_JIT_LINE], *rest;
	struct symtab *symtab;

	if (!file)
		return NULL;
	symtab = symtab__new();
	/* "START SIZE NAME", the numbers in hex */
	while (fgets(line, sizeof(line), file)) {
		struct symtab_entry entry = { .start = strtoull(line, &rest, 16) };

		entry.size = strtoull(rest, &rest, 16);
		if (!entry.size || !g_ascii_isspace(*rest))
			continue;
		entry.name = g_strstrip(rest);
		if (entry.name[0])
			symtab__add(symtab, &entry);
	}
	(void)fclose(file);
	symtab__sort(symtab);
	return symtab;
}
