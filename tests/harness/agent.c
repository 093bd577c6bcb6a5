// SPDX-License-Identifier: GPL-2.0
/*
 * Runs commands for the tests, in a guest or in a mount namespace of the host. machine.py is the
 * other end, on standard input and output.
 *
 * A request is a 32-bit length and that many bytes: words that each end in a NUL. A reply is a
 * signed 32-bit length and that many bytes, or a negative errno alone. The agent ends when its
 * input does and takes its jobs along, so even a test run that was killed leaves nothing behind.
 */
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/wait.h>

static GHashTable *running;

static void quit(void)
{
	for (GList *job = g_hash_table_get_keys(running); job; job = job->next)
		kill(-GPOINTER_TO_INT(job->data), SIGKILL);
	_exit(0);
}

static int number(const char *word)
{
	return (int)strtol(word, NULL, 10);
}

static void redirect(int fd, const char *path)
{
	dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), fd);
}

/* DIRECTORY STDOUT STDERR ARGV... -> the pid, and the descriptor that feeds its input */
static int do_spawn(char **words, GString *reply)
{
	int input[2], until_exec[2];
	pid_t pid;

	if (pipe2(input, O_CLOEXEC) || pipe2(until_exec, O_CLOEXEC))
		return -1;
	pid = fork();
	if (pid < 0)
		return -1;
	if (!pid) {
		setsid();
		for (int signal_number = 1; signal_number < SIGRTMIN; signal_number++)
			signal(signal_number, SIG_DFL);
		dup2(input[0], STDIN_FILENO);
		redirect(STDOUT_FILENO, words[1]);
		redirect(STDERR_FILENO, words[2]);
		if (!chdir(words[0]))
			execvp(words[3], words + 3);
		perror(words[3]);
		_exit(127);
	}
	close(input[0]);
	/* From here on the job has its group and its output files. */
	close(until_exec[1]);
	poll(&(struct pollfd){ .fd = until_exec[0] }, 1, -1);
	close(until_exec[0]);
	g_hash_table_add(running, GINT_TO_POINTER(pid));
	g_string_printf(reply, "%d %d", pid, input[1]);
	return 0;
}

/* PID MILLISECONDS -> the wait status and the peak memory in KiB, or nothing if it still runs */
static int do_wait(char **words, GString *reply)
{
	pid_t pid = number(words[0]);
	struct pollfd awaited[] = { { pidfd_open(pid, 0), POLLIN, 0 },
				    { STDIN_FILENO, POLLIN, 0 } };
	struct rusage usage;
	int status;

	if (awaited[0].fd < 0)
		return -1;
	poll(awaited, G_N_ELEMENTS(awaited), number(words[1]));
	close(awaited[0].fd);
	if (wait4(pid, &status, WNOHANG, &usage) == pid) {
		g_hash_table_remove(running, GINT_TO_POINTER(pid));
		g_string_printf(reply, "%d %ld", status, usage.ru_maxrss);
	}
	return 0;
}

/* PID SIGNAL */
static int do_kill(char **words, GString *reply)
{
	return kill(number(words[0]), number(words[1]));
}

/* PATH -> a descriptor for writing */
static int do_create(char **words, GString *reply)
{
	int fd = open(words[0], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	g_string_printf(reply, "%d", fd);
	return fd;
}

/* DESCRIPTOR BASE64 */
static int do_write(char **words, GString *reply)
{
	gsize length;
	const guchar *data = g_base64_decode_inplace(words[1], &length);

	while (length) {
		ssize_t written = write(number(words[0]), data, length);

		if (written < 0)
			return -1;
		data += written;
		length -= written;
	}
	return 0;
}

/* DESCRIPTOR */
static int do_close(char **words, GString *reply)
{
	return close(number(words[0]));
}

/* PATH -> its contents */
static int do_read(char **words, GString *reply)
{
	static char block[1 << 16];
	int fd = open(words[0], O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return -1;
	while ((length = read(fd, block, sizeof(block))) > 0)
		g_string_append_len(reply, block, length);
	close(fd);
	return (int)length;
}

/* PATH */
static int do_access(char **words, GString *reply)
{
	return access(words[0], F_OK);
}

/* PATH */
static int do_mkdir(char **words, GString *reply)
{
	return g_mkdir_with_parents(words[0], 0755);
}

static const struct {
	const char *name;
	int (*handle)(char **words, GString *reply);
} operations[] = {
	{ "spawn", do_spawn },	 { "wait", do_wait },	  { "kill", do_kill },
	{ "create", do_create }, { "write", do_write },	  { "close", do_close },
	{ "read", do_read },	 { "access", do_access }, { "mkdir", do_mkdir },
};

static int handle(char **words, GString *reply)
{
	for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
		if (!g_strcmp0(words[0], operations[i].name))
			return operations[i].handle(words + 1, reply) < 0 ? -errno
									  : (int)reply->len;
	return -ENOSYS;
}

static void receive(void *data, size_t length)
{
	if (fread(data, 1, length, stdin) != length)
		quit();
}

static void send_reply(int result, const char *data)
{
	fwrite(&result, sizeof(result), 1, stdout);
	fwrite(data, 1, MAX(result, 0), stdout);
	if (fflush(stdout))
		quit();
}

static void serve_request(void)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	g_autoptr(GString) reply = g_string_new(NULL);
	g_autofree char *request = NULL;
	guint32 length;
	int result;

	receive(&length, sizeof(length));
	request = g_malloc(length);
	receive(request, length);
	for (char *word = request; word < request + length; word += strlen(word) + 1)
		g_ptr_array_add(words, word);
	g_ptr_array_add(words, NULL);
	result = handle((char **)words->pdata, reply);
	send_reply(result, reply->str);
}

int main(void)
{
	running = g_hash_table_new(NULL, NULL);
	signal(SIGPIPE, SIG_IGN);
	send_reply(0, ""); /* ready */
	for (;;)
		serve_request();
}
