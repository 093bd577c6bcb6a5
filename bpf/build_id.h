/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a build id from the process's own view of the ELF header, if that page is present. */
#pragma once

#include <linux/elf.h>

#include "bpf/vma.h"

#define NT_GNU_BUILD_ID 3
#define GNU_NOTE_NAME 0x00554e47 /* "GNU" */
#define MAX_SEGMENTS 32
#define MAX_NOTES 8

struct build_id {
	__u32 size;
	__u8 bytes[MAX_BUILD_ID];
};

struct note_search {
	__u64 header;
	__u64 segments;
	struct build_id *result;
};

OUT_OF_LINE int search_notes(__u64 at, __u64 end, struct build_id *ret)
{
	struct {
		Elf64_Nhdr head;
		__u32 name;
		__u8 body[MAX_BUILD_ID];
	} note;

	for (int i = 0; ret && i < MAX_NOTES && at < end; i++) {
		if (bpf_probe_read_user(&note, sizeof(note), (void *)at))
			break;
		if (note.head.n_type == NT_GNU_BUILD_ID && note.name == GNU_NOTE_NAME) {
			ret->size = note.head.n_descsz < MAX_BUILD_ID ? note.head.n_descsz
								      : MAX_BUILD_ID;
			__builtin_memcpy(ret->bytes, note.body, MAX_BUILD_ID);
			return 1;
		}
		at += sizeof(note.head) + ((note.head.n_namesz + 3) & ~3) +
		      ((note.head.n_descsz + 3) & ~3);
	}
	return 0;
}

static long search_segment(__u32 index, void *context)
{
	const struct note_search *search = context;
	Elf64_Phdr segment;
	__u64 at;

	if (bpf_probe_read_user(&segment, sizeof(segment), (Elf64_Phdr *)search->segments + index))
		return 1;
	at = search->header + segment.p_offset;
	return segment.p_type == PT_NOTE && search_notes(at, at + segment.p_filesz, search->result)
		       ? 1
		       : 0;
}

/* Leaves the size at 0 for a 32-bit file too. A reader then knows the file by inode and age. */
OUT_OF_LINE int read_build_id(const struct vma *code, struct build_id *ret)
{
	struct note_search search = { .result = ret };
	struct vma first = {};
	Elf64_Ehdr header;

	if (!code || !ret)
		return 0;
	search.header = code->start;
	if (code->file && code->page_offset) {
		if (!vma_find(code->start - code->page_offset * settings.page_size, &first) ||
		    first.file != code->file || first.page_offset)
			return 0;
		search.header = first.start;
	}
	if (bpf_probe_read_user(&header, sizeof(header), (void *)search.header) ||
	    header.e_ident[EI_MAG0] != ELFMAG0 || header.e_ident[EI_MAG1] != ELFMAG1 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64)
		return 0;
	search.segments = search.header + header.e_phoff;
	bpf_loop(header.e_phnum < MAX_SEGMENTS ? header.e_phnum : MAX_SEGMENTS, search_segment,
		 &search, 0);
	return 0;
}
