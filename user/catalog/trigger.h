/* SPDX-License-Identifier: GPL-2.0 */
/* The grammar of --stop-on. It asks nothing of the kernel, so it serves saved traces too. */
#pragma once

#include "base/base.h"
#include "bpf/trigger_layout.h"

struct trigger_spec {
	char *text; /* as typed */
	enum trigger_kind kind;
	char *subject; /* a spec of events, a disk or a syscall; NULL for none */
	char *filter;  /* of events; NULL for none */
	u64 threshold; /* of a wait, in ns */
};

int trigger_spec__parse(const char *text, struct trigger_spec **ret);
void trigger_spec__free(struct trigger_spec *spec);
DEFINE_OWNED(trigger_spec)

bool trigger_spec__equals(const struct trigger_spec *spec, const struct trigger_spec *other);
/* The number of a syscall trigger's call, or a usage error. A NULL `arch` is this machine's. */
int trigger_spec__syscall(const struct trigger_spec *spec, const char *arch);

/* Gives each trigger once, in an array that frees them. `texts` may be NULL. */
int trigger_specs_parse(char **texts, GPtrArray **ret);
