// SPDX-License-Identifier: GPL-2.0
#include "base/errand.h"

static void run_if_due(void *item, void *)
{
	struct errand *errand = item;

	g_mutex_lock(&errand->lock);
	if (errand->is_due) {
		errand->is_due = false;
		errand->result = errand->run(errand->state);
		g_free(errand->message);
		errand->message = errand->result < 0 ? g_strdup(error_message()) : NULL;
	}
	g_mutex_unlock(&errand->lock);
}

GThreadPool *errand_pool_start(u32 threads)
{
	return thread_pool_start(run_if_due, NULL, threads);
}

void errand__order(struct errand *errand, GThreadPool *pool)
{
	g_mutex_lock(&errand->lock);
	errand->is_due = true;
	g_mutex_unlock(&errand->lock);
	if (pool)
		g_thread_pool_push(pool, errand, NULL);
}

int errand__collect(struct errand *errand)
{
	run_if_due(errand, NULL);
	return errand->result < 0 ? fail(-errand->result, "%s", errand->message) : errand->result;
}

void errand__clear(struct errand *errand)
{
	g_mutex_clear(&errand->lock);
	g_free(errand->message);
}
