/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiles a filter for the evaluator of bpf/filter.h. One filter serves many events: a comparison
 * is left out for those that lack its field, and an event that lacks them all is not filtered.
 */
#pragma once

#include "base/base.h"
#include "bpf/filter.h"

struct tep_event;

/*
 * Gives NULL, or a filter for g_free(). `format` is NULL for a sampled event. `arch` is as uname -m
 * prints it and gives syscall names their numbers; NULL is this machine's.
 */
int filter_compile(const char *text, struct tep_event *format, const char *arch,
		   struct filter **ret);
/* The same for each format, in an array that frees them. A field that none has is a usage error. */
int filters_compile(const char *text, struct tep_event *const *formats, size_t count,
		    const char *arch, GPtrArray **ret);

/* Whether it compares ids that the kernel gives as those of the initial PID namespace. */
bool filter_compares_tids(const char *text, struct tep_event *format);
/* A usage error if it does and the user, in another namespace, means other tasks by them. */
int filter_check_namespace(const char *text, struct tep_event *format);
