# SPDX-License-Identifier: GPL-2.0
"""How long the user waits for a command."""

import os
import re
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness import ROOT
from harness.machine import Machine
from harness.tracer import Tracer, tracer

from . import tracers
from .measure import Trials, measure, milliseconds
from .room import FIND, MESSAGING, SCHED


def held(runner: Tracer) -> int:
    return sum(event["held"] for event in runner.status()["events"])


def record_scheduler(machine: Machine, runner: Tracer, events: int) -> int:
    while held(runner) < events:
        machine.run(f"{MESSAGING}; taskset -c 0 perf bench sched pipe --loop 100000")
    runner("stop")
    return held(runner)


def reading(machine: Machine, events: int, commands: dict[str, str]) -> Trials:
    """ns per event of commands that read one scheduler trace, live or as perf.data."""
    runner = tracers.bpfpersist(machine, ["sched"])
    count = record_scheduler(machine, runner, events)
    saved = runner.drain("--keep")

    def trial(command: str) -> float:
        return milliseconds(machine, f"{command.format(saved)} > /dev/null") * 1e6 / count

    return {name: partial(trial, command) for name, command in commands.items()}


@measure("ns per event to save a scheduler trace to tmpfs", ratio={"trace-cmd extract": 2})
def drain(machine: Machine) -> Trials:
    def trial(use_ftrace: bool) -> float:
        # extract empties the instance, so each trial records anew, with both tracers at once.
        runner = tracers.bpfpersist(machine, SCHED)
        instance = tracers.ftrace(machine, SCHED, mib=256)
        count = record_scheduler(machine, runner, 1_000_000)
        machine.write(f"{instance}/tracing_on", "0")
        extract = f"trace-cmd extract -B {os.path.basename(instance)} -o saved"
        command = extract if use_ftrace else "bpfpersist drain --keep -o saved"
        return milliseconds(machine, command) * 1e6 / count

    return {"drain --keep": partial(trial, False), "trace-cmd extract": partial(trial, True)}


@measure("ns per event to print a scheduler trace", ratio={"perf script": 5})
def show(machine: Machine) -> Trials:
    commands = {
        "show -i": "bpfpersist show -i {}",
        "show, live": "bpfpersist show",
        "perf script": "perf script -i {}",
    }
    return reading(machine, 500_000, commands)


@measure("ns per event to sum up a scheduler trace", ratio={"perf sched latency": 4})
def report_sched(machine: Machine) -> Trials:
    commands = {
        "report sched -i": "bpfpersist report sched -i {}",
        "report sched, live": "bpfpersist report sched",
        "perf sched latency": "perf sched latency -i {}",
    }
    return reading(machine, 2_000_000, commands)


def fill(machine: Machine, mib: int) -> Tracer:
    runner = tracers.bpfpersist(machine, ["syscalls"], mib)
    while not any(event["overwritten"] for event in runner.status()["events"]):
        machine.run(["numbered", "filler", 2, 5_000_000])
    return runner


@measure("ms on a full buffer of 1 GiB, in whose last second find ran", limit=200)
def large_buffer(machine: Machine) -> Trials:
    runner = fill(machine, 1024)
    until = time.monotonic() + 1.2
    while time.monotonic() < until:
        machine.run(FIND)
    runner("stop")
    last_second = int(machine.run("bpfpersist show --last 1s | wc -l").stdout)
    print(f"  The last second has {last_second:,} events.")
    return {
        command: partial(milliseconds, machine, f"bpfpersist {command} > /dev/null")
        for command in ("status", "show --last 1s")
    }


@measure("MiB that a drain of a full 1 GiB allocates beyond that size", limit=64)
def drain_memory(machine: Machine) -> Trials:
    """Its resident size would count the buffer, which it only maps."""

    def trial() -> float:
        job, peak = machine.spawn("exec bpfpersist drain --keep > /dev/null"), 0
        with suppress(OSError, IndexError):
            while True:
                status = Path(f"/proc/{job.pid}/status").read_text()
                peak = max(peak, int(re.findall(r"RssAnon:\s+(\d+)", status)[0]))
                time.sleep(0.002)
        job.wait()
        return peak / 1024 - 1024

    fill(machine, 1024)("stop")
    return {"drain --keep": trial}


@measure("ms to attach a group with the default size", limit=500)
def attach(machine: Machine) -> Trials:
    def trial(group: str) -> float:
        with tracer(machine) as runner:
            elapsed = milliseconds(machine, runner.argv("attach", group))
            links = sum(event["path"] == "generic" for event in runner.status()["events"])
        # The kernel takes over 100 ms to remove each classic link, and the next attach would wait.
        time.sleep(0.15 * links)
        return elapsed

    groups = sorted(path.stem for path in (ROOT / "groups").iterdir())
    return {group: partial(trial, group) for group in groups if not group.endswith("-all")}
