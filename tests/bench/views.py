# SPDX-License-Identifier: GPL-2.0
"""How report's time and memory grow with the length of a trace."""

from functools import partial

from harness.machine import Machine

from . import tracers
from .commands import held
from .measure import Trials, measure, milliseconds

# The same two tasks throughout, so that only the number of events grows.
PING_PONG = "taskset -c 0 perf bench sched pipe -l 20000"


def saved_traces(machine: Machine) -> dict[str, tuple[str, int]]:
    """By name, the path and the number of events of a trace, and of one ten times as long."""
    runner = tracers.bpfpersist(machine, ["sched"])
    traces = {}
    for name, events in ("short", 300_000), ("ten times as long", 3_000_000):
        runner("start")
        while held(runner) < events:
            machine.run(PING_PONG)
        runner("stop")
        traces[name] = runner.drain("--keep"), held(runner)
    return traces


@measure("ns per event for all views of a saved scheduler trace")
def report_time(machine: Machine) -> Trials:
    def trial(path: str, count: int) -> float:
        return milliseconds(machine, f"bpfpersist report -i {path} > /dev/null") * 1e6 / count

    return {name: partial(trial, *trace) for name, trace in saved_traces(machine).items()}


@measure("MiB of memory at the peak for all views of a saved scheduler trace")
def report_memory(machine: Machine) -> Trials:
    def trial(path: str) -> float:
        return machine.run(["bpfpersist", "report", "-i", path]).peak_memory / 2**20

    return {name: partial(trial, path) for name, (path, _) in saved_traces(machine).items()}
