/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of perf.data that perf defines and linux/perf_event.h does not. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/base.h"

#define PERF_MAGIC 0x32454c4946524550ULL /* "PERFILE2" */
#define PERF_RECORD_MAX_SIZE 65528
#define PERF_BUILD_ID_SIZE 20
/* The largest attr that perf 6.1 takes. */
#define PERF_WRITTEN_ATTR_SIZE 128

/* Files that claim more are refused. */
#define PERF_MAX_ATTRS 8192
#define PERF_MAX_CPUS 8192
#define PERF_MAX_SECTION_SIZE (256 * MIB)

#define fail_damaged(...) (error_set(0, __VA_ARGS__), error_prefix("the file is damaged"), -EBADMSG)

struct perf_section {
	u64 offset;
	u64 size;
};

/* The pipe layout has only `magic` and `size`. */
struct perf_file_header {
	u64 magic;
	u64 size;
	u64 attr_entry_size;
	struct perf_section attrs;
	struct perf_section data;
	struct perf_section unused;
	u64 features[4];
};

#define PERF_PIPE_HEADER_SIZE offsetof(struct perf_file_header, attr_entry_size)

enum perf_feature {
	PERF_FEATURE_TRACING_DATA = 1,
	PERF_FEATURE_BUILD_ID = 2,
	PERF_FEATURE_HOSTNAME = 3,
	PERF_FEATURE_OSRELEASE = 4,
	PERF_FEATURE_VERSION = 5,
	PERF_FEATURE_ARCH = 6,
	PERF_FEATURE_NRCPUS = 7,
	PERF_FEATURE_CPUDESC = 8,
	PERF_FEATURE_CMDLINE = 11,
	PERF_FEATURE_EVENT_DESC = 12,
	PERF_FEATURE_STAT = 19,
	PERF_FEATURE_SAMPLE_TIME = 21,
	PERF_FEATURE_DIR_FORMAT = 24,
	PERF_FEATURE_CLOCK_DATA = 29,
};

/* Records that perf adds to the kernel's. They have no trailer. */
enum {
	PERF_RECORD_FIRST_USER = 64,
	PERF_RECORD_ATTR = 64,
	PERF_RECORD_EVENT_TYPE = 65,
	PERF_RECORD_TRACING_DATA = 66,
	PERF_RECORD_BUILD_ID = 67,
	PERF_RECORD_FINISHED_ROUND = 68,
	PERF_RECORD_AUXTRACE = 71,
	PERF_RECORD_FEATURE = 80,
	PERF_RECORD_COMPRESSED = 81,
	PERF_RECORD_COMPRESSED_PADDED = 83,
};

/* In the misc of a build id entry: `size` is valid. */
#define PERF_MISC_BUILD_ID_SIZE 0x8000
/* In the misc of PERF_RECORD_LOST_SAMPLES: a filter rejected them, so they are no loss. */
#define PERF_MISC_FILTERED 0x8000

/* Bodies of records. They follow the record's header; a name or a path may follow them. */
struct perf_comm {
	s32 pid;
	s32 tid;
};

struct perf_fork {
	s32 pid;
	s32 parent_pid;
	s32 tid;
	s32 parent_tid;
	u64 time;
};

struct perf_lost {
	u64 id;
	u64 count;
};

/* PERF_RECORD_MMAP ends before the union. */
struct perf_mmap {
	s32 pid;
	s32 tid;
	u64 start;
	u64 length;
	u64 file_offset;
	union {
		struct {
			u32 major;
			u32 minor;
			u64 inode;
			u64 generation;
		};
		struct {
			u8 build_id_size;
			u8 reserved[3];
			u8 build_id[PERF_BUILD_ID_SIZE];
		};
	};
	u32 protection;
	u32 flags;
};

#define PERF_MMAP_SIZE offsetof(struct perf_mmap, major)

struct perf_build_id {
	s32 pid;
	u8 bytes[PERF_BUILD_ID_SIZE];
	u8 size;
	u8 reserved[3];
};

struct perf_clock_data {
	u32 version;
	u32 clock_id;
	u64 wall_time;
	u64 time;
};
