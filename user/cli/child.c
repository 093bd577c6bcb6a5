// SPDX-License-Identifier: GPL-2.0
#include "cli/child.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define SIGNALLED_STATUS 128

[[noreturn]] static void run_when_told(int channel, char **command_line)
{
	int code;

	if (read(channel, &code, 1) == 1) {
		execvp(command_line[0], command_line);
		code = errno;
		send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	}
	_exit(1);
}

int child__fork(char **command_line, struct child **ret)
{
	OWNED(fd) int theirs = -1;
	OWNED(fd) int ours = -1;
	int ends[2];
	pid_t pid;

	if (!command_line[0])
		return fail_usage("a command must follow '--'");
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_errno("cannot make a socket pair");
	ours = ends[0];
	theirs = ends[1];
	/* If it came to us ignored, the kernel would discard the exit status. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (pid < 0)
		return fail_errno("cannot start a process");
	if (!pid) {
		close(ours);
		run_when_told(theirs, command_line);
	}
	*ret = g_new(struct child, 1);
	**ret = (struct child){ pid, command_line[0], take_fd(&ours) };
	return 0;
}

void child__free(struct child *child)
{
	if (!child)
		return;
	close(child->channel);
	if (child->pid)
		waitpid(child->pid, NULL, 0);
	g_free(child);
}

static sigset_t awaited_signals(void)
{
	static const int numbers[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		sigaddset(&set, numbers[i]);
	return set;
}

int child__start(struct child *child)
{
	sigset_t signals = awaited_signals();
	int code;

	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (send(child->channel, "", 1, MSG_NOSIGNAL) != 1)
		return fail_errno("cannot start %s", child->program);
	/* A successful exec closes the other end. */
	if (read(child->channel, &code, sizeof(code)) == sizeof(code))
		return fail(code, "cannot run %s: %s", child->program, g_strerror(code));
	return 0;
}

int child__wait(struct child *child)
{
	sigset_t signals = awaited_signals();
	siginfo_t received;
	int status;
	pid_t ended;

	while (!(ended = waitpid(child->pid, &status, WNOHANG))) {
		/* The terminal has sent its signals to the whole process group. */
		if (sigwaitinfo(&signals, &received) > 0 && received.si_signo != SIGCHLD &&
		    (received.si_code != SI_KERNEL || received.si_signo == SIGHUP))
			kill(child->pid, received.si_signo);
	}
	if (ended < 0)
		return fail_errno("cannot wait for %s", child->program);
	child->pid = 0;
	return WIFSIGNALED(status) ? SIGNALLED_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}
