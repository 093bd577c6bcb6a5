// SPDX-License-Identifier: GPL-2.0
#include "catalog/format_trial.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "catalog/format.h"

#define SECONDS_PER_FORMAT 5

/* With no core dump, and no line in the kernel's log. */
static void leave_quietly(int number)
{
	_exit(number);
}

static void parse_all(char *const *texts, volatile size_t *parsed)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM };
	const struct sigaction action = { .sa_handler = leave_quietly, .sa_flags = SA_ONSTACK };
	const stack_t stack = { .ss_sp = g_malloc(SIGSTKSZ), .ss_size = SIGSTKSZ };
	struct tep_handle *tep = tep_alloc();

	close(STDERR_FILENO);
	sigaltstack(&stack, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &action, NULL);
	tep_set_long_size(tep, sizeof(long));
	for (size_t i = 0; texts[i]; i++) {
		struct tep_event *format;

		*parsed = i;
		alarm(SECONDS_PER_FORMAT);
		format_parse(tep, "", texts[i], &format);
	}
	/* Harm to the heap may show only now. */
	tep_free(tep);
	++*parsed;
}

int formats_try(char *const *texts)
{
	const char *fatal;
	size_t *parsed;
	pid_t child;

	if (!*texts)
		return 0;
	parsed = mmap(NULL, sizeof(*parsed), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	child = parsed == MAP_FAILED ? -1 : fork();
	if (child < 0)
		return fail_errno("cannot start a process to check event formats");
	if (!child) {
		parse_all(texts, parsed);
		_exit(0);
	}
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	fatal = texts[*parsed];
	munmap(parsed, sizeof(*parsed));
	return fatal ? fail(EBADMSG, "the format that begins '%.*s' is malformed",
			    (int)MIN(strcspn(fatal, "\n"), 64), fatal)
		     : 0;
}
