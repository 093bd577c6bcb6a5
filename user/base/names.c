// SPDX-License-Identifier: GPL-2.0
#include "base/names.h"

#include <seccomp.h>
#include <stdlib.h>

struct syscall_table {
	const char *names[SYSCALL_LIMIT];
	const char *compat_names[SYSCALL_LIMIT];
};

/* Newer than libseccomp 2.5.4. All architectures share the numbers from 424 on. */
static const char *const recent_syscalls[SYSCALL_LIMIT] = {
	[451] = "cachestat",	     [452] = "fchmodat2",	 [453] = "map_shadow_stack",
	[454] = "futex_wake",	     [455] = "futex_wait",	 [456] = "futex_requeue",
	[457] = "statmount",	     [458] = "listmount",	 [459] = "lsm_get_self_attr",
	[460] = "lsm_set_self_attr", [461] = "lsm_list_modules", [462] = "mseal",
	[463] = "setxattrat",	     [464] = "getxattrat",	 [465] = "listxattrat",
	[466] = "removexattrat",     [467] = "open_tree_attr",	 [468] = "file_getattr",
	[469] = "file_setattr",	     [470] = "listns",		 [471] = "rseq_slice_yield",
	[472] = "fchroot",
};

struct alias {
	const char *from;
	const char *to;
};

/* A tracepoint is named after the kernel's function, which is not always the call's name. */
static const struct alias tracepoint_aliases[] = {
	{ "newstat", "stat" },
	{ "newlstat", "lstat" },
	{ "newfstat", "fstat" },
	{ "newuname", "uname" },
	{ "sendfile64", "sendfile" },
	{ "umount", "umount2" },
	{ "fadvise64_64", "fadvise64" },
	{ "arm64_personality", "personality" },
	{ NULL, NULL },
};

/* From uname -m to libseccomp. */
static const struct alias arch_aliases[] = {
	{ "arm64", "aarch64" }, { "i386", "x86" }, { "i686", "x86" },
	{ "armv7l", "arm" },	{ NULL, NULL },
};

static const char *resolve_alias(const struct alias *alias, const char *name)
{
	while (alias->from && strcmp(alias->from, name) != 0)
		alias++;
	return alias->to ?: name;
}

static void fill_names(const char **names, u32 arch)
{
	for (int number = 0; arch && number < SYSCALL_LIMIT; number++) {
		char *name = seccomp_syscall_resolve_num_arch(arch, number);

		names[number] = g_intern_string(name) ?: recent_syscalls[number];
		free(name);
	}
}

static struct syscall_table *build_table(u32 arch)
{
	struct syscall_table *table = g_new0(struct syscall_table, 1);

	fill_names(table->names, arch);
	if (arch == SCMP_ARCH_X86_64) {
		table->names[335] = "uretprobe";
		table->names[336] = "uprobe";
		fill_names(table->compat_names, SCMP_ARCH_X86);
	}
	if (arch == SCMP_ARCH_AARCH64)
		fill_names(table->compat_names, SCMP_ARCH_ARM);
	return table;
}

const struct syscall_table *syscall_table__of(const char *arch)
{
	u32 token = arch ? seccomp_arch_resolve_name(resolve_alias(arch_aliases, arch)) : 0;
	static GHashTable *tables;
	static GMutex lock;
	struct syscall_table *table;

	g_mutex_lock(&lock);
	if (!tables)
		tables = g_hash_table_new(NULL, NULL);
	table = g_hash_table_lookup(tables, GUINT_TO_POINTER(token));
	if (!table) {
		table = build_table(token);
		g_hash_table_insert(tables, GUINT_TO_POINTER(token), table);
	}
	g_mutex_unlock(&lock);
	return table;
}

const struct syscall_table *syscall_table__native(void)
{
	/* uname() would tell of another architecture under setarch. */
	return syscall_table__of(NATIVE_ARCH);
}

const char *syscall_table__name(const struct syscall_table *table, s64 number)
{
	if ((u64)number - COMPAT_SYSCALL < SYSCALL_LIMIT)
		return table->compat_names[number - COMPAT_SYSCALL];
	return (u64)number < SYSCALL_LIMIT ? table->names[number] : NULL;
}

static int find_syscall(const struct syscall_table *table, const char *name)
{
	for (int number = 0; number < SYSCALL_LIMIT; number++)
		if (!g_strcmp0(table->names[number], name))
			return number;
	return -1;
}

int syscall_table__number(const struct syscall_table *table, const char *name)
{
	int number = find_syscall(table, name);

	return number >= 0 ? number : find_syscall(table, resolve_alias(tracepoint_aliases, name));
}

const char *errno_name(s64 code)
{
	/* From 512 on. Tracepoints see them before the kernel restarts or translates the call. */
	static const char *const internal[] = {
		"ERESTARTSYS",
		"ERESTARTNOINTR",
		"ERESTARTNOHAND",
		"ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK",
		"EPROBE_DEFER",
		"EOPENSTALE",
		"ENOPARAM",
		NULL,
		"EBADHANDLE",
		"ENOTSYNC",
		"EBADCOOKIE",
		"ENOTSUPP",
		"ETOOSMALL",
		"ESERVERFAULT",
		"EBADTYPE",
		"EJUKEBOX",
		"EIOCBQUEUED",
		"ERECALLCONFLICT",
		"ENOGRACE",
	};

	if (code <= 0 || code >= 512 + (s64)G_N_ELEMENTS(internal))
		return NULL;
	return code >= 512 ? internal[code - 512] : strerrorname_np((int)code);
}

const char *signal_name(s64 number)
{
	static const char *names[32];
	static gsize is_filled;

	if (g_once_init_enter(&is_filled)) {
		for (int i = 1; i < (int)G_N_ELEMENTS(names); i++)
			names[i] = g_strconcat("SIG", sigabbrev_np(i), NULL);
		g_once_init_leave(&is_filled, 1);
	}
	return (u64)number < G_N_ELEMENTS(names) ? names[number] : NULL;
}
