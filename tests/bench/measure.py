# SPDX-License-Identifier: GPL-2.0
"""A measure is a few trials that take turns, and goals for the first of them."""

import statistics
import time
from dataclasses import dataclass, field
from typing import Callable

from harness.machine import Command, Machine

Trials = dict[str, Callable[[], float]]
Prepare = Callable[[Machine], Trials]


@dataclass
class Measure:
    name: str
    title: str  # with the unit; less is better
    prepare: Prepare
    ratio: dict[str, float] = field(default_factory=dict)  # that trial / the first, at least
    margin: dict[str, float] = field(default_factory=dict)  # the first - that trial, at most
    limit: float | None = None  # every trial, at most

    def run(self, machine: Machine, rounds: int, only: list[str] | None) -> dict[str, list[float]]:
        trials = self.prepare(machine)
        first, *others = trials
        names = [first, *(name for name in others if only is None or name in only)]
        results: dict[str, list[float]] = {name: [] for name in names}
        for turn in range(rounds):
            # Rotated, so that no trial always runs in the wake of the same other one.
            for name in names[turn % len(names) :] + names[: turn % len(names)]:
                with machine.workspace():
                    results[name].append(trials[name]())
        return results

    def goal(self, name: str, values: list[float], firsts: list[float]) -> str:
        if name in self.ratio:
            goal = f"{self.ratio[name]}x"
            leads = [value - first * self.ratio[name] for value, first in zip(values, firsts)]
        elif name in self.margin:
            goal = f"within {self.margin[name]}"
            leads = [value + self.margin[name] - first for value, first in zip(values, firsts)]
        elif self.limit is not None:
            goal = f"under {self.limit}"
            leads = [self.limit - value for value in values]
        else:
            return ""
        return f"goal {goal}: met in {sum(lead >= 0 for lead in leads)} of {len(leads)} rounds"

    def report(self, results: dict[str, list[float]]) -> None:
        firsts = next(iter(results.values()))
        first = statistics.median(firsts)
        for index, (name, values) in enumerate(results.items()):
            value = statistics.median(values)
            spread = f"({min(values):.1f} to {max(values):.1f})"
            ratio = f"{value / first:.2f}x" if index and first > 0 and self.limit is None else ""
            goal = self.goal(name, values, firsts)
            print(f"  {name:24}{value:9.1f}  {spread:22}{ratio:>8}  {goal}".rstrip(), flush=True)


MEASURES: list[Measure] = []


def measure(
    title: str,
    ratio: dict[str, float] | None = None,
    margin: dict[str, float] | None = None,
    limit: float | None = None,
) -> Callable[[Prepare], Prepare]:
    """Registers a function that sets a measure up and returns its trials, under its own name."""

    def register(prepare: Prepare) -> Prepare:
        name = prepare.__name__.replace("_", "-")
        MEASURES.append(Measure(name, title, prepare, ratio or {}, margin or {}, limit))
        return prepare

    return register


def milliseconds(machine: Machine, command: Command) -> float:
    start = time.perf_counter()
    machine.run(command)
    return (time.perf_counter() - start) * 1000
