# SPDX-License-Identifier: GPL-2.0
"""Drives workloads/numbered.c, whose events can be counted and told apart."""

import os
from collections import defaultdict
from typing import Any

from .machine import Job, Result
from .perf import Perf, Sample
from .tracer import Tracer

EVENT = "raw_syscalls:sys_enter"
PATHS = {"fast": EVENT, "generic": "signal:signal_generate"}
MODE_OPTIONS = {
    "overwrite": [],
    "stop": ["--when-full", "stop"],
    "ringbuf": ["--buffer", "ringbuf"],
}
MULTIPLIER = 0x9E3779B97F4A7C15

Numbers = dict[int, list[int]]  # by thread


def made(result: Result) -> dict[int, int]:
    """How many events each thread made."""
    return {int(tid): int(count) for tid, count in map(str.split, result.stdout.splitlines())}


def everything(counts: dict[int, int]) -> Numbers:
    return {tid: list(range(count)) for tid, count in counts.items()}


def total(numbers: Numbers) -> int:
    return sum(map(len, numbers.values()))


def number_in(sample: Sample) -> int:
    """Fails on a torn record."""
    if sample.event == EVENT:
        number, inverse, hashed = (int(word, 16) for word in sample.text[:-1].split(", ")[3:])
        assert (inverse, hashed) == (~number % 2**64, number * MULTIPLIER % 2**64), sample
    else:
        number = int(sample.text.split()[1].removeprefix("errno="))
        code = -(2**31) + (number * MULTIPLIER % 2**64 >> 34)
        assert f" code={code} comm={sample.comm} pid={sample.tid} " in sample.text, sample
    return number


class Numbered:
    def __init__(self, tracer: Tracer):
        self.tracer = tracer
        self.machine = tracer.machine
        self.comm = f"number-{os.getpid()}"
        self.event = EVENT  # the one that was attached last

    def attach(self, *options: str, path: str = "fast") -> None:
        """A trace of these events and no others."""
        self.event = PATHS[path]
        self.tracer.attach(self.event, "--comm", self.comm, *options)
        assert self.counts()["path"] == path

    def attach_small(self, *options: str, path: str = "fast") -> int:
        """Returns a count with which one thread alone overflows the buffer."""
        size = 4 * self.tracer.minimum_size()
        self.attach("--size", str(size), *options, path=path)
        return size // 8  # an event holds more than 8 bytes that nothing can predict

    def counts(self) -> Any:
        return self.tracer.counts(self.event)

    def _command(self, *args: int) -> list[object]:
        return ["numbered", *([] if self.event == EVENT else ["-s"]), self.comm, *args]

    def run(self, count: int, threads: int = 2) -> dict[int, int]:
        return made(self.machine.run(self._command(threads, count)))

    def flood(self, pause_us: int = 0) -> Job:
        """Goes on until the job is finished, with a pause after every 50 events."""
        return self.machine.spawn(self._command(2, 0, pause_us))

    def read(self, *paths: str) -> Numbers:
        """The numbers in these perf.data files, in their order."""
        numbers: Numbers = defaultdict(list)
        for path in paths:
            for sample in Perf(self.machine).script(path, on_host=True):
                if sample.event == self.event:
                    assert sample.comm == self.comm, sample
                    numbers[sample.tid].append(number_in(sample))
        return dict(numbers)

    def drain(self, *options: str) -> Numbers:
        return self.read(self.tracer.drain(*options))
