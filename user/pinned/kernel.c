// SPDX-License-Identifier: GPL-2.0
#include "pinned/kernel.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>

#define VMLINUX_BTF "/sys/kernel/btf/vmlinux"

typedef struct btf kernel_btf;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_btf, btf__free)

static const struct btf_type *find_type(const struct btf *btf, const char *name, u32 kind)
{
	int id = btf__find_by_name_kind(btf, name, kind);

	return id > 0 ? btf__type_by_id(btf, id) : NULL;
}

static bool is_named(const struct btf *btf, u32 name_offset, const char *name)
{
	return !strcmp(btf__name_by_offset(btf, name_offset), name);
}

static bool has_member(const struct btf *btf, const char *structure, const char *member)
{
	const struct btf_type *type = find_type(btf, structure, BTF_KIND_STRUCT);

	for (int i = 0; type && i < btf_vlen(type); i++)
		if (is_named(btf, btf_members(type)[i].name_off, member))
			return true;
	return false;
}

/* Gives -1 if the enum lacks it. */
static int enum_value(const struct btf *btf, const struct btf_type *type, const char *name)
{
	for (int i = 0; type && i < btf_vlen(type); i++)
		if (is_named(btf, btf_enum(type)[i].name_off, name))
			return btf_enum(type)[i].val;
	return -1;
}

static bool has_anonymous_enumerator(const struct btf *btf, const char *name)
{
	for (u32 id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (btf_is_enum(type) && !type->name_off && enum_value(btf, type, name) >= 0)
			return true;
	}
	return false;
}

/* Gives -1 if there is no such per-CPU variable. */
static s64 percpu_offset(const struct btf *btf, const struct btf_type *section, const char *name)
{
	for (int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *variable = &btf_var_secinfos(section)[i];

		if (is_named(btf, btf__type_by_id(btf, variable->type)->name_off, name))
			return variable->offset;
	}
	return -1;
}

static void probe_preemption(const struct btf *btf, struct settings *settings)
{
	const struct btf_type *section = find_type(btf, ".data..percpu", BTF_KIND_DATASEC);
	s64 run_queue = percpu_offset(btf, section, "runqueues");
	/* From Linux 6.2 to 6.14 the count is a member of pcpu_hot. */
	s64 count = MAX(percpu_offset(btf, section, "pcpu_hot"),
			percpu_offset(btf, section, "__preempt_count"));

	settings->preempt_count_offset = run_queue >= 0 && count >= 0 ? count - run_queue : 0;
	/* Counted interrupt disabling took the eight bits above the softirq count. */
	settings->hardirq_shift =
		percpu_offset(btf, section, "local_interrupt_disable_state") >= 0 ? 24 : 16;
	/*
	 * The verifier allows a global function without preemption since it tracks which might
	 * sleep. Kernels before that run tracepoint programs without preemption anyway.
	 */
	settings->can_disable_preemption = has_member(btf, "bpf_subprog_info", "might_sleep");
	/*
	 * Among those kernels, tracepoints are preemptible where they use SRCU. A program's guard
	 * against recursion is per CPU until the task's run context names the program.
	 */
	settings->skips_preempted_programs =
		settings->can_disable_preemption &&
		percpu_offset(btf, section, "tracepoint_srcu_srcu_data") >= 0 &&
		!has_member(btf, "bpf_run_ctx", "prog");
}

static void probe_block_layer(const struct btf *btf, struct dialect *dialect)
{
	const struct btf_type *flags = find_type(btf, "req_flag_bits", BTF_KIND_ENUM);
	const struct btf_type *operations = find_type(btf, "req_op", BTF_KIND_ENUM);

	dialect->preflush_bit = enum_value(btf, flags, "__REQ_PREFLUSH");
	dialect->fua_bit = enum_value(btf, flags, "__REQ_FUA");
	dialect->readahead_bit = enum_value(btf, flags, "__REQ_RAHEAD");
	dialect->sync_bit = enum_value(btf, flags, "__REQ_SYNC");
	dialect->meta_bit = enum_value(btf, flags, "__REQ_META");
	dialect->atomic_bit = enum_value(btf, flags, "__REQ_ATOMIC");
	dialect->zone_append = enum_value(btf, operations, "REQ_OP_ZONE_APPEND");
	dialect->zone_open = enum_value(btf, operations, "REQ_OP_ZONE_OPEN");
	dialect->zone_close = enum_value(btf, operations, "REQ_OP_ZONE_CLOSE");
	dialect->zone_finish = enum_value(btf, operations, "REQ_OP_ZONE_FINISH");
	dialect->zone_reset = enum_value(btf, operations, "REQ_OP_ZONE_RESET");
	dialect->zone_reset_all = enum_value(btf, operations, "REQ_OP_ZONE_RESET_ALL");
	/* Its letters came with its category in blktrace. */
	dialect->names_write_zeroes = enum_value(btf, find_type(btf, "blktrace_cat", BTF_KIND_ENUM),
						 "BLK_TC_WRITE_ZEROES") >= 0;
	/* Statuses are macros. Zone write plugging removed one, and renumbered those after it. */
	dialect->has_zone_resource_status =
		!has_anonymous_enumerator(btf, "BIO_ZONE_WRITE_PLUGGING");
}

static int fail_without_btf(void)
{
	return fail(ENOTSUP, "this kernel has no BTF in " VMLINUX_BTF
			     "; it must be built with CONFIG_DEBUG_INFO_BTF");
}

int kernel_check_access(void)
{
	/* Only the privileged may make this kind, even where others may use bpf(2). */
	OWNED(fd) int map = bpf_map_create(BPF_MAP_TYPE_LRU_HASH, NULL, 1, 1, 1, NULL);

	if (map == -EPERM)
		return fail(
			EPERM,
			"not permitted to use BPF; run as root, or with CAP_BPF and CAP_PERFMON");
	if (map < 0)
		return fail_errno("this kernel cannot make BPF maps");
	return access(VMLINUX_BTF, R_OK) ? fail_without_btf() : 0;
}

int kernel_probe(struct settings *settings, struct dialect *dialect)
{
	g_autoptr(kernel_btf) btf = btf__parse_raw(VMLINUX_BTF);

	if (!btf)
		return fail_without_btf();
	if (enum_value(btf, find_type(btf, "bpf_func_id", BTF_KIND_ENUM), "BPF_FUNC_loop") < 0)
		return fail(ENOTSUP,
			    "this kernel lacks the helper bpf_loop; use Linux 6.1 or later");
	/* This enum is newer than the state argument of sched_switch, which we read too. */
	if (!find_type(btf, "req_op", BTF_KIND_ENUM))
		return fail(ENOTSUP, "this kernel's tracepoints have older arguments than we read; "
				     "use Linux 6.1 or later");
	probe_preemption(btf, settings);
	settings->page_size = getpagesize();
	probe_block_layer(btf, dialect);
	settings->can_cast = find_type(btf, "bpf_rdonly_cast", BTF_KIND_FUNC) != NULL;
	/* The count itself leaves no mark in BTF; open-coded task iterators came with it. */
	dialect->counts_classic_skips = find_type(btf, "bpf_iter_task", BTF_KIND_STRUCT) != NULL;
	return 0;
}
