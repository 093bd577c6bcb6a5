// SPDX-License-Identifier: GPL-2.0
/* Calls probe() under stacks that a test can predict. main() lists the kinds. */
#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "probe.h"

#define MAZE_DEPTH 17
#define SECRET 0x5ec2e7c0ffeeUL

static void (*const turns[2])(long tag, int level);

static inline __attribute__((always_inline)) void descend(long tag, int level)
{
	if (level)
		turns[tag >> (level - 1) & 1](tag, level - 1);
	else
		probe(tag);
}

static DISTINCT void bit_0(long tag, int level)
{
	descend(tag, level);
}

static DISTINCT void bit_1(long tag, int level)
{
	descend(tag, level);
}

static void (*const turns[2])(long tag, int level) = { bit_0, bit_1 };

/* The stack spells the tag. Each comes a second time soon after, so that it can be shared. */
static void maze(long count)
{
	for (long tag = 0; tag < count; tag++) {
		descend(tag, MAZE_DEPTH);
		if (tag % 8 == 7)
			descend(tag - 7, MAZE_DEPTH);
	}
}

static DISTINCT void recurse(long depth) /* NOLINT(misc-no-recursion) */
{
	if (depth)
		recurse(depth - 1);
	else
		probe(0);
}

/*
 * What the unwinder meets in code that uses the frame pointer for data. arm64's only walks up the
 * stack, so the room for that data is the caller's.
 */
static DISTINCT void stray(void *data[static 4])
{
	void *volatile *frame = __builtin_frame_address(0);
	void *caller = *frame;

	data[0] = &data[2];
	data[1] = (void *)SECRET;
	data[2] = NULL;
	data[3] = (char *)recurse + 8;
	*frame = data;
	probe(0);
	*frame = caller;
}

/* The tag is the library's position among the arguments. */
static void load_in_turn(char **paths)
{
	for (long tag = 0; paths[tag]; tag++) {
		void *library = dlopen(paths[tag], RTLD_NOW);

		must(library);
		(*(void (**)(long))dlsym(library, "entry"))(tag);
		dlclose(library);
	}
}

static DISTINCT void trampoline(void (*target)(long))
{
	target(0);
	__asm__ volatile("");
}

static void run_generated_code(void)
{
	const size_t size = 64;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	int fd;

	must(code != MAP_FAILED);
	memcpy(code, (void *)trampoline, size);
	__builtin___clear_cache(code, code + size);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	must((fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600)) >= 0);
	dprintf(fd, "%lx %zx compiled <late>\n", (unsigned long)code, size);
	((typeof(&trampoline))code)(probe);
}

/* A probe for each byte of input. */
static DISTINCT void serve(void)
{
	char byte;

	for (long tag = 0; dprintf(1, "served %ld\n", tag) > 0 && read(0, &byte, 1) == 1; tag++)
		probe(tag);
}

static DISTINCT void read_clocks(long count)
{
	/* Calls that the vdso answers in the very function that it exports. */
	while (count--) {
		time(NULL);
		clock_getres(CLOCK_MONOTONIC, NULL);
	}
}

int main(int argc, char **argv)
{
	long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	must(argc > 1);
	if (!strcmp(argv[1], "maze"))
		maze(number);
	else if (!strcmp(argv[1], "recurse"))
		recurse(number);
	else if (!strcmp(argv[1], "stray"))
		stray((void *[4]){});
	else if (!strcmp(argv[1], "load"))
		load_in_turn(argv + 2);
	else if (!strcmp(argv[1], "jit"))
		run_generated_code();
	else if (!strcmp(argv[1], "serve"))
		serve();
	else if (!strcmp(argv[1], "clocks"))
		read_clocks(number);
	else
		errx(2, "no such kind");
	return 0;
}
