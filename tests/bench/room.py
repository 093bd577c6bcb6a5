# SPDX-License-Identifier: GPL-2.0
"""How much of the buffer an event takes, and so how far back a trace reaches."""

import re
from functools import partial

from harness.machine import Machine
from harness.perf import Perf

from . import tracers
from .cost import SYSCALL
from .measure import Trials, measure

SCHED = [
    f"sched:sched_{name}"
    for name in ("switch", "waking", "wakeup", "wakeup_new", "stat_runtime", "migrate_task")
]
MESSAGING = "perf bench sched messaging --group 4 --nr_loops 150"
FIND = "find /usr/include /usr/share/doc /usr/lib/*-linux-gnu -type f -size +1k > /dev/null"
# Threads that take turns on one CPU, far more of them than a chunk can name.
CROWD = "taskset -c 0 perf bench sched messaging --thread --pipe --group 25 --nr_loops 10"


def ours(machine: Machine, arguments: list[str], workload: str) -> float:
    runner = tracers.bpfpersist(machine, arguments)
    machine.run(workload)
    runner("stop")
    status = runner.status()
    return float(status["buffer"]["used"] / sum(event["held"] for event in status["events"]))


def ftrace(machine: Machine, events: list[str], workload: str) -> float:
    instance = tracers.ftrace(machine, events)
    machine.run(workload)
    machine.write(f"{instance}/tracing_on", "0")
    stats = machine.run(f"cat {instance}/per_cpu/*/stats").stdout
    size, entries = (
        sum(map(int, re.findall(rf"^{key}: (\d+)", stats, re.MULTILINE)))
        for key in ("bytes", "entries")
    )
    return size / entries


def perf(machine: Machine, events: list[str], workload: str, *options: str) -> float:
    job, path = Perf(machine).start_recording("-e", ",".join(events), *options)
    machine.run(workload)
    job.finish()
    stats = machine.run(["perf", "report", "--stats", "-i", path]).stdout
    samples = re.findall(r"SAMPLE events: +(\d+)", stats)[0]
    return int(machine.run(["stat", "-c%s", path]).stdout) / int(samples)


def contest(machine: Machine, events: list[str], workload: str) -> Trials:
    return {
        "bpfpersist": partial(ours, machine, events, workload),
        "ftrace": partial(ftrace, machine, events, workload),
        "perf": partial(perf, machine, events, workload),
    }


@measure("bytes per scheduler event: perf bench sched messaging", ratio={"ftrace": 5})
def sched_bytes(machine: Machine) -> Trials:
    return contest(machine, SCHED, MESSAGING)


@measure("bytes per scheduler event: 1,000 threads on one CPU", ratio={"ftrace": 5})
def crowd_bytes(machine: Machine) -> Trials:
    return contest(machine, SCHED, f"ulimit -n 4096; {CROWD}")


@measure("bytes per syscall event: find", ratio={"ftrace": 3})
def syscall_bytes(machine: Machine) -> Trials:
    return contest(machine, SYSCALL, FIND)


@measure("bytes per sched_switch with a stack", ratio={"perf -g": 3})
def stack_bytes(machine: Machine) -> Trials:
    return {
        "bpfpersist -g": lambda: ours(machine, [SCHED[0], "-g"], MESSAGING),
        "perf -g": lambda: perf(machine, SCHED[:1], MESSAGING, "-g"),
    }
