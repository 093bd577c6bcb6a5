# SPDX-License-Identifier: GPL-2.0
"""Drives workloads/numbered.c, whose events can be counted and told apart."""

import os
import re
from collections import defaultdict
from typing import Any

from .machine import Job, Result
from .perf import Perf
from .tracer import Tracer

EVENT = "raw_syscalls:sys_enter"
# Any filter moves an event off the fast path.
PATH_OPTIONS: dict[str, list[str]] = {"fast": [], "generic": ["--filter", "common_pid >= 0"]}
MODE_OPTIONS = {
    "overwrite": [],
    "stop": ["--when-full", "stop"],
    "ringbuf": ["--buffer", "ringbuf"],
}
ARGUMENTS = re.compile(r"NR \d+ \(\w+, \w+, 0, (\w+), (\w+), (\w+)\)")

Numbers = dict[int, list[int]]  # by thread


def made(result: Result) -> dict[int, int]:
    """How many events each thread made."""
    return {int(tid): int(count) for tid, count in map(str.split, result.stdout.splitlines())}


def everything(counts: dict[int, int]) -> Numbers:
    return {tid: list(range(count)) for tid, count in counts.items()}


def total(numbers: Numbers) -> int:
    return sum(map(len, numbers.values()))


class Numbered:
    def __init__(self, tracer: Tracer):
        self.tracer = tracer
        self.machine = tracer.machine
        self.comm = f"number-{os.getpid()}"

    def attach(self, *options: str, path: str = "fast") -> None:
        """A trace of these events and no others."""
        self.tracer.attach(EVENT, "--comm", self.comm, *PATH_OPTIONS[path], *options)
        assert self.counts()["path"] == path

    def attach_small(self, *options: str, path: str = "fast") -> int:
        """Returns a count with which one thread alone overflows the buffer."""
        size = 4 * self.tracer.minimum_size()
        self.attach("--size", str(size), *options, path=path)
        return size // 8  # an event holds more than 8 bytes that nothing can predict

    def counts(self) -> Any:
        return self.tracer.counts(EVENT)

    def run(self, count: int, threads: int = 2) -> dict[int, int]:
        return made(self.machine.run(["numbered", self.comm, threads, count]))

    def flood(self, pause_us: int = 0) -> Job:
        """Goes on until the job is finished, with a pause after every 50 events."""
        return self.machine.spawn(["numbered", self.comm, 2, 0, pause_us])

    def read(self, *paths: str) -> Numbers:
        """The numbers in these perf.data files, in their order. Fails on a torn record."""
        numbers: Numbers = defaultdict(list)
        for path in paths:
            for sample in Perf(self.machine).script(path, on_host=True):
                if sample.event == EVENT:
                    arguments = ARGUMENTS.fullmatch(sample.text)
                    assert arguments and sample.comm == self.comm, sample
                    number, inverse, product = (int(word, 16) for word in arguments.groups())
                    assert inverse == ~number % 2**64, sample
                    assert product == number * 0x9E3779B97F4A7C15 % 2**64, sample
                    numbers[sample.tid].append(number)
        return dict(numbers)

    def drain(self, *options: str) -> Numbers:
        return self.read(self.tracer.drain(*options))
