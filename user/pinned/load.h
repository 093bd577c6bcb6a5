/* SPDX-License-Identifier: GPL-2.0 */
/* Loads some of the built-in programs, bound to a trace's pinned maps. */
#pragma once

#include "bpf/settings.h"
#include "pinned/trace.h"

struct loader;

int loader__new(const struct trace *trace, struct loader **ret);
void loader__free(struct loader *loader);
DEFINE_OWNED(loader)

/* These are for before loader__load(). */
struct settings *loader__settings(struct loader *loader);
struct trigger_settings *loader__triggers(struct loader *loader);
/* After kernel_probe(), by which it may choose the program's classic twin. */
void loader__want(struct loader *loader, const char *program);
/* The maps of the programs that take stacks. They are not pinned, and go with those programs. */
void loader__want_caches(struct loader *loader);

/* Each other map of the object is the pin of its name. One that is not pinned must be unused. */
int loader__load(struct loader *loader);
/* The loader keeps the descriptor. */
int loader__program_fd(const struct loader *loader, const char *program);
/* A map with a timer needs BTF, so the loader makes it, for the program that winds it. */
int loader__ticker_fd(const struct loader *loader);
