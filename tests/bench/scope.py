# SPDX-License-Identifier: GPL-2.0
"""What a hit costs that a scope or a filter turns away."""

from functools import partial

from harness.machine import Machine

from . import tracers
from .cost import SIGNAL, SWITCH, SYSCALL, added, loop
from .measure import Trials, measure


def turned_away(machine: Machine, kind: str, events: list[str], *options: str) -> Trials:
    trial = partial(added, machine, loop(machine, kind, 1 if events == SIGNAL else 2))
    empty = tracers.empty_classic_program if events == SIGNAL else tracers.empty_program
    return {
        "bpfpersist": lambda: trial(lambda: tracers.bpfpersist(machine, [*events, *options])),
        "empty program": lambda: trial(lambda: empty(machine, events)),
    }


@measure("ns added per sched_switch outside the scope", margin={"empty program": 10})
def switch_out_of_scope(machine: Machine) -> Trials:
    return turned_away(machine, "switch", SWITCH, "--comm", "no-such-task")


@measure("ns added per generic event outside the scope", margin={"empty program": 10})
def generic_out_of_scope(machine: Machine) -> Trials:
    return turned_away(machine, "signal", SIGNAL, "--comm", "no-such-task")


@measure("ns added per syscall event that a filter rejects")
def filtered_out(machine: Machine) -> Trials:
    text = "id == 1000 || id == 1001"
    trials = turned_away(machine, "syscall", SYSCALL, "--filter", text)
    start = partial(tracers.perf, machine, SYSCALL, "--filter", text)
    return trials | {"perf": partial(added, machine, loop(machine, "syscall", 2), start)}
