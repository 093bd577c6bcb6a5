# SPDX-License-Identifier: GPL-2.0
"""
The tracers under comparison. Each function starts one as a flight recorder with the same amount of
memory, and it records until the machine's workspace ends.
"""

import os
from typing import Callable

from harness import TRACEFS
from harness.machine import Machine
from harness.perf import Perf
from harness.tracer import Tracer, tracer

BUFFER_MIB = 64
Start = Callable[[Machine, list[str]], object]


def bpfpersist(machine: Machine, arguments: list[str], mib: int = BUFFER_MIB) -> Tracer:
    runner = machine.enter(tracer(machine))
    runner.attach("--size", f"{mib}M", *arguments)
    return runner


def empty_program(machine: Machine, events: list[str]) -> None:
    tracepoints = [event.partition(":")[2] for event in events]
    machine.spawn(["empty_program", *tracepoints]).wait_for_output("attached")


def empty_classic_program(machine: Machine, events: list[str]) -> None:
    """The floor of the generic path, for which the kernel first fills in its record."""
    paths = [event.replace(":", "/") for event in events]
    machine.spawn(["empty_program", *paths]).wait_for_output("attached")


def ftrace(machine: Machine, events: list[str], mib: int = BUFFER_MIB) -> str:
    """Event tracing in an instance of our own, whose directory it returns."""
    instance = machine.mkdir(f"{TRACEFS}/instances/bpfpersist-bench-{os.getpid()}")
    machine.defer(f"test ! -d {instance} || rmdir {instance}")  # trace-cmd extract removes it
    machine.write(f"{instance}/buffer_size_kb", str(mib * 1024 // machine.cpus))
    for event in events:
        machine.write(f"{instance}/events/{event.replace(':', '/')}/enable", "1")
    return instance


def perf(machine: Machine, events: list[str], *options: str) -> None:
    size = f"{max(BUFFER_MIB // machine.cpus, 1)}M"
    Perf(machine).start_recording("--overwrite", "-m", size, "-e", ",".join(events), *options)


def bpftrace(machine: Machine, events: list[str]) -> None:
    """Prints less than the others record: a line with the time and the task, without fields."""
    probes = ",".join(f"tracepoint:{event}" for event in events)
    script = f'{probes} {{ printf("%llu %d %s\\n", nsecs, tid, comm); }}'
    # bpftrace starts the command once its probes are in place.
    child = ["-c", f"/bin/sh {machine.write('child', 'echo attached; read -r _')}"]
    machine.spawn(["bpftrace", "-o", "/dev/null", "-e", script, *child]).wait_for_output("attached")


PEERS: dict[str, Start] = {
    "empty program": empty_program,
    "ftrace": ftrace,
    "perf": perf,
    "bpftrace": bpftrace,
}
