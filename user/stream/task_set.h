/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that --pid, --comm and --cgroup select. A task must pass each option that is given. */
#pragma once

#include "stream/stream.h"

struct task_set;

/* Gives NULL if the selection says nothing of tasks. */
int task_set__new(const struct selection *selection, const struct trace_info *info,
		  struct task_set **ret);
void task_set__free(struct task_set *set);
DEFINE_OWNED(task_set)

/* A selected process brings its later children along. */
void task_set__follow_fork(struct task_set *set, const struct event *fork);
bool task_set__has(const struct task_set *set, const struct task *task);
