# SPDX-License-Identifier: GPL-2.0
"""Times every reading command once, live and saved, on a small and on a very large trace."""

import time

from harness.host import host
from harness.machine import Machine

from . import tracers
from .commands import held
from .room import FIND, MESSAGING

SIZES = [(10_000, 8), (50_000_000, 640)]  # events, and MiB to hold them
GROUPS = ["sched", "syscalls", "io", "irq", "cpu"]
PING_PONG = "taskset -c 0 perf bench sched pipe --loop 200000"
VIEWS = ["", "stalls", "sched", "io", "functions", "offcpu", "syscalls", "procs", "irq"]
READERS = [
    "drain --keep",
    *(f"show --format {form}" for form in ("text", "json", "ftrace")),
    *(f"report {view}" for view in VIEWS),
    "report --format html",
]
LIVE_ONLY = ["status", "mark here", "start", "stop", "reset"]


def cost(machine: Machine, command: str) -> str:
    start = time.perf_counter()
    result = machine.run(f"exec bpfpersist {command} > /dev/null", timeout=600)
    return f"{(time.perf_counter() - start) * 1000:9.0f} ms {result.peak_memory / 2**20:6.0f} MiB"


def time_commands(machine: Machine, events: int, mib: int) -> None:
    runner = tracers.bpfpersist(machine, GROUPS, mib)
    while held(runner) < events:
        machine.run(f"{MESSAGING}; {FIND}; {PING_PONG}" if events > 1_000_000 else "ls -l /usr/bin")
    runner("stop")
    saved = runner.drain("--keep")
    print(f"\n{f'{held(runner):,} events':24}{'live':>23}{'with -i':>23}")
    for command in READERS:
        live, from_file = cost(machine, command), cost(machine, f"{command} -i {saved}")
        print(f"{command:24}{live}{from_file}", flush=True)
    for command in LIVE_ONLY:
        print(f"{command:24}{cost(machine, command)}", flush=True)


def main() -> None:
    with host() as machine:
        for events, mib in SIZES:
            with machine.workspace():
                time_commands(machine, events, mib)


if __name__ == "__main__":
    main()
