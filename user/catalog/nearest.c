// SPDX-License-Identifier: GPL-2.0
#include "catalog/nearest.h"

#define LONGEST_NAME 127

/* Edits that turn one into the other; swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b);
	u8 cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	if (a_length > LONGEST_NAME || b_length > LONGEST_NAME)
		return G_MAXSIZE;
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			int best = MAX(i, j);

			if (i && j) {
				bool same = g_ascii_tolower(a[i - 1]) == g_ascii_tolower(b[j - 1]);

				best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = MIN(best, cost[i - 1][j - 1] + !same);
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

static const char *event_half(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

void nearest__offer(struct nearest *nearest, const char *candidate)
{
	const char *typed = nearest->typed, *event = event_half(candidate);
	size_t system_length = strcspn(candidate, ":");
	size_t distance = edit_distance(typed, candidate);
	size_t half = edit_distance(event_half(typed), event);

	/* "sched:switch" leaves out the prefix that the event shares with its system. */
	if (event != candidate && strncmp(event, candidate, system_length) == 0 &&
	    event[system_length] == '_')
		half = MIN(half, edit_distance(event_half(typed), event + system_length + 1));
	if (half < distance)
		distance = half + 1;
	if (distance > MAX(2, strlen(event_half(typed)) / 3) || distance >= strlen(typed))
		return;
	if (!nearest->name || distance < nearest->distance) {
		nearest->name = candidate;
		nearest->distance = distance;
	}
}
