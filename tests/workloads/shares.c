// SPDX-License-Identifier: GPL-2.0
/* shares faults|cpu|switches ROUNDS: does four fifths of that in most(), and the rest in least().
 */
#include <string.h>
#include <sys/mman.h>

#include "probe.h"

enum work {
	FAULTS,
	CPU,
	SWITCHES
};

static DISTINCT void nap(void)
{
	clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ .tv_nsec = 500000 }, NULL);
}

static inline __attribute__((always_inline)) void do_work(enum work work, int count)
{
	size_t page = (size_t)getpagesize();

	for (int i = 0; i < count; i++) {
		if (work == FAULTS) {
			volatile char *memory =
				mmap(NULL, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			must(memory != MAP_FAILED);
			*memory = 1;
			munmap((void *)memory, page);
		} else if (work == CPU) {
			for (unsigned long step = 0, value = 3; step < 50000; step++) {
				value *= value;
				__asm__ volatile("" : "+r"(value));
			}
		} else {
			nap();
		}
	}
}

static DISTINCT void most(enum work work)
{
	do_work(work, 4);
}

static DISTINCT void least(enum work work)
{
	do_work(work, 1);
}

int main(int argc, char **argv)
{
	enum work work;

	must(argc == 3);
	work = !strcmp(argv[1], "faults") ? FAULTS : !strcmp(argv[1], "cpu") ? CPU : SWITCHES;
	for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
		most(work);
		least(work);
	}
	return 0;
}
