// SPDX-License-Identifier: GPL-2.0
/* rename_self NAME: under that name, fails to open a file, sleeps, and spins for a moment. */
#include <fcntl.h>
#include <sys/prctl.h>

#include "workload.h"

int main(int argc, char **argv)
{
	must(argc == 2 && !prctl(PR_SET_NAME, argv[1]));
	for (int i = 0; i < 3; i++) {
		long long end = boottime_ns() + 10000000;

		must(open("/nonexistent", O_RDONLY) < 0);
		while (boottime_ns() < end)
			;
		usleep(1000);
	}
	return 0;
}
