# SPDX-License-Identifier: GPL-2.0
"""What recording adds to the traced machine's own work."""

import statistics
import time
from functools import partial
from typing import Callable

from harness.machine import Machine

from . import tracers
from .measure import Trials, measure
from .tracers import PEERS, bpfpersist

SWITCH = ["sched:sched_switch"]
SYSCALL = ["raw_syscalls:sys_enter", "raw_syscalls:sys_exit"]
BLOCK = ["block:block_rq_issue", "block:block_rq_complete"]
SIGNAL = ["signal:signal_generate"]

Workload = Callable[[], float]  # runs, and returns its time per event


def loop(machine: Machine, kind: str, events: int, threads: int = 1) -> Workload:
    """The best of a few short runs, since whatever disturbs one can only slow it."""
    command = ["hot_loop", kind, 40, threads]
    return lambda: min(float(machine.run(command).stdout) for _ in range(4)) / events


def before_and_during(
    machine: Machine, workload: Workload, start: Callable[[], object]
) -> tuple[float, float]:
    time.sleep(0.2)  # the kernel removes the previous tracer's probes in the background
    before = workload()
    with machine.workspace():
        start()
        return before, workload()


def added(machine: Machine, workload: Workload, start: Callable[[], object]) -> float:
    before, during = before_and_during(machine, workload, start)
    return during - before


def contest(machine: Machine, workload: Workload, events: list[str], *options: str) -> Trials:
    starts: dict[str, Callable[[], object]]
    starts = {"bpfpersist": partial(bpfpersist, machine, [*events, *options])}
    starts |= {name: partial(start, machine, events) for name, start in PEERS.items()}
    return {name: partial(added, machine, workload, start) for name, start in starts.items()}


@measure("ns added per sched_switch", ratio={"ftrace": 2.5, "perf": 4})
def switch(machine: Machine) -> Trials:
    return contest(machine, loop(machine, "switch", 2), SWITCH)


@measure("ns added per syscall event, entry or exit", ratio={"ftrace": 1.4, "perf": 4})
def syscall(machine: Machine) -> Trials:
    return contest(machine, loop(machine, "syscall", 2), SYSCALL)


@measure("ns added per sys_enter alone", ratio={"perf": 3.5})
def sys_enter(machine: Machine) -> Trials:
    return contest(machine, loop(machine, "syscall", 1), SYSCALL[:1])


@measure("ns added per block request: fio, loop device on tmpfs", ratio={"ftrace": 2, "perf": 4})
def block(machine: Machine) -> Trials:
    machine.run(["fallocate", "-l", "16M", "image"])
    device = machine.run(["losetup", "--find", "--show", "image"]).stdout.strip()
    machine.defer(["losetup", "--detach", device])
    # A kernel thread serves the requests. Waking it on another CPU would cost more, and vary more,
    # than any tracer, so the other CPUs are kept busy and requests go in batches.
    for cpu in range(machine.cpus - 1):
        machine.spawn(["taskset", "-c", cpu, "nice", "-n", -20, "sh", "-c", "while :; do :; done"])
    fio = (
        f"fio --name=bench --filename={device} --rw=randread --bs=512 --direct=1 --ioengine=libaio"
        " --iodepth=128 --iodepth_batch_submit=128 --iodepth_batch_complete_min=128"
        f" --cpus_allowed={machine.cpus - 1} --time_based --runtime=500ms --gtod_reduce=1"
        " --write_iops_log=rates --log_avg_msec=20 --output=/dev/null && cat rates_iops.1.log"
    )

    def ns_per_request() -> float:
        """From the middle half of the rates. Their median would move in steps of a batch."""
        rates = sorted(float(line.split(",")[1]) for line in machine.run(fio).stdout.splitlines())
        return 1e9 / statistics.mean(rates[len(rates) // 4 : -len(rates) // 4])

    return contest(machine, ns_per_request, BLOCK)


@measure("ns added per syscall event, by the CPUs that write", ratio={"one CPU": 0.91})
def all_cpus(machine: Machine) -> Trials:
    start = partial(bpfpersist, machine, SYSCALL)
    return {
        name: partial(added, machine, loop(machine, "syscall", 2, threads), start)
        for name, threads in (("every CPU", machine.cpus), ("one CPU", 1))
    }


@measure("ns added per event on the generic path (signal_generate)", ratio={"perf": 2.5})
def generic(machine: Machine) -> Trials:
    return contest(machine, loop(machine, "signal", 1), SIGNAL)


@measure("ns added per syscall event outside the scope", margin={"empty program": 10})
def out_of_scope(machine: Machine) -> Trials:
    idler = str(machine.spawn(["cat"]).pid)
    scopes = {"--pid": idler, "--comm": "no-such-task"}
    workload = loop(machine, "syscall", 2)
    trials = {
        option: contest(machine, workload, SYSCALL, option, value)["bpfpersist"]
        for option, value in scopes.items()
    }
    return trials | {"empty program": contest(machine, workload, SYSCALL)["empty program"]}


@measure("ns added per sched_switch, with its syscalls, by a stopped trace", margin={"nothing": 20})
def stopped(machine: Machine) -> Trials:
    trial = partial(added, machine, loop(machine, "switch", 2))
    return {
        "stopped trace": lambda: trial(lambda: bpfpersist(machine, ["sched", "syscalls"])("stop")),
        "nothing": lambda: trial(lambda: None),
    }


@measure("ns added per sched_switch with a stack", ratio={"perf -g": 1})
def stack(machine: Machine) -> Trials:
    trial = partial(added, machine, loop(machine, "switch", 2))
    return {
        "bpfpersist -g": lambda: trial(lambda: bpfpersist(machine, [*SWITCH, "-g"])),
        "perf -g": lambda: trial(lambda: tracers.perf(machine, SWITCH, "-g")),
    }


@measure("% by which a loop of cheap syscalls slows down", limit=2)
def profile(machine: Machine) -> Trials:
    def slowdown(start: Callable[[], object]) -> float:
        before, during = before_and_during(machine, loop(machine, "syscall", 1), start)
        return (during / before - 1) * 100

    return {
        "attach cpu": lambda: slowdown(lambda: bpfpersist(machine, ["cpu"])),
        "nothing": lambda: slowdown(lambda: None),
    }
