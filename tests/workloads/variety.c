// SPDX-License-Identifier: GPL-2.0
/* variety DIRECTORY: touches many parts of the kernel a few times each, the network in private. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "workload.h"

static void use_files(void)
{
	static char block[3 * 4096];
	struct flock lock = { .l_type = F_WRLCK, .l_len = 100 };
	int fd;

	must(!mkdir("folder", 0750) && (fd = open("folder/file", O_CREAT | O_RDWR, 0640)) >= 0);
	for (size_t size = 1; size <= sizeof(block); size *= 23)
		must(write(fd, block, size) > 0 && !fsync(fd));
	must(!fallocate(fd, 0, 65536, 8192) && !ftruncate(fd, 5000) && !fdatasync(fd));
	must(!flock(fd, LOCK_EX) && !fcntl(fd, F_SETLK, &lock) && !close(fd));
	must(open("missing", O_RDONLY) < 0 && !unlink("folder/file") && !rmdir("folder"));
}

static void use_network(void)
{
	struct sockaddr_in address = { AF_INET, htons(4242), { htonl(INADDR_LOOPBACK) }, { 0 } };
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int listener, client, server, datagrams;
	char text[8];

	must(!unshare(CLONE_NEWNET));
	datagrams = socket(AF_INET, SOCK_DGRAM, 0);
	listener = socket(AF_INET, SOCK_STREAM, 0);
	client = socket(AF_INET, SOCK_STREAM, 0);
	must(!ioctl(datagrams, SIOCSIFFLAGS, &loopback));
	must(sendto(datagrams, "lost", 4, 0, &address, sizeof(address)) == 4);
	must(connect(socket(AF_INET, SOCK_STREAM, 0), &address, sizeof(address)) < 0);
	must(!bind(listener, &address, sizeof(address)) && !listen(listener, 1));
	must(!connect(client, &address, sizeof(address)));
	server = accept(listener, NULL, NULL);
	must(write(client, "hello", 5) == 5 && read(server, text, sizeof(text)) == 5);
	must(!close(client) && !close(server) && !close(listener));
}

static void use_memory(void)
{
	char *pages = mmap(NULL, 16384, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(pages != MAP_FAILED);
	memset(pages, 1, 16384);
	must(!munmap(pages, 16384));
}

static void ignore(int number)
{
	(void)number;
}

static void use_signals_and_timers(void)
{
	static const int numbers[] = { SIGUSR1, SIGUSR2, SIGWINCH, SIGURG };

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		signal(numbers[i], ignore);
		must(!(i % 2 ? raise(numbers[i]) : kill(getpid(), numbers[i])));
	}
	alarm(1000);
	usleep(2000);
	alarm(0);
}

static void use_tasks(void)
{
	static const char *const names[] = { "alpha", "beta-1", "beta-22", "gamma[3]", "variety" };
	int fd = open("/proc/self/oom_score_adj", O_WRONLY);

	must(write(fd, "7", 1) == 1);
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		must(!prctl(PR_SET_NAME, names[i]));
		getpgid(1000 * i);
		if (!fork())
			_exit(0);
		must(wait(NULL) > 0);
	}
}

int main(int argc, char **argv)
{
	must(argc == 2 && !chdir(argv[1]));
	use_files();
	use_network();
	use_memory();
	use_signals_and_timers();
	use_tasks();
	return 0;
}
