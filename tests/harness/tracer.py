# SPDX-License-Identifier: GPL-2.0
"""Runs bpfpersist."""

from __future__ import annotations

import json
import re
from contextlib import contextmanager
from typing import Any, Iterator

from . import BPFFS
from .machine import Job, Machine, Result

TRACES = f"{BPFFS}/bpfpersist"


class Tracer:
    def __init__(self, machine: Machine, name: str | None = None):
        self.machine = machine
        self.name = name

    def named(self, name: str) -> Tracer:
        return Tracer(self.machine, name)

    def argv(self, command: object, *args: object) -> list[object]:
        return ["bpfpersist", command, *(["-n", self.name] if self.name else []), *args]

    def __call__(self, *args: object, check: bool = True) -> Result:
        return self.machine.run(self.argv(*args), check)

    def spawn(self, *args: object) -> Job:
        return self.machine.spawn(self.argv(*args))

    def fails(self, *args: object, status: int = 1) -> str:
        """Expects that exit status, and returns the message."""
        result = self(*args, check=False)
        assert result.status == status, result
        return result.stderr

    def attach(self, *args: object) -> Result:
        """Unless told a size, gives a new trace a small one."""
        sized = "--size" in args or self.machine.exists(f"{TRACES}/{self.name or 'default'}")
        return self("attach", *([] if sized else ["--size", "32M"]), *args)

    def minimum_size(self) -> int:
        """The smallest --size in bytes, which grows with the machine's CPUs."""
        message = self.named("tiny").fails("attach", "--size", "1", "sched", status=2)
        return int(re.findall(r"minimum is (\d+)K", message)[0]) * 1024

    def status(self) -> Any:
        return self("status", "--json").json()

    def counts(self, event: str) -> Any:
        """That event's entry in the status."""
        return {entry["name"]: entry for entry in self.status()["events"]}[event]

    def drain(self, *args: object) -> str:
        """Drains to a new file and returns its path."""
        path = self.machine.new_path("drain.data")
        self("drain", "-o", path, *args)
        return path

    def show(self, *args: object) -> list[Any]:
        lines = self("show", "--format", "json", *args).data.splitlines()
        return [json.loads(line) for line in lines]

    def pins(self) -> list[str]:
        """Everything in bpffs but the kernel's own files and our empty directory."""
        found = self.machine.run(["find", BPFFS, "-mindepth", "1"]).stdout.splitlines()
        return sorted(set(found) - {TRACES, f"{BPFFS}/maps.debug", f"{BPFFS}/progs.debug"})


@contextmanager
def tracer(machine: Machine) -> Iterator[Tracer]:
    """Afterwards detaches every trace, and fails if that leaves a pin."""
    runner = Tracer(machine)
    try:
        yield runner
    finally:
        traces = [pin.rpartition("/") for pin in runner.pins()]
        detached = [
            runner.named(name)("detach", "--discard", check=False)
            for parent, _, name in traces
            if parent == TRACES
        ]
        if left := runner.pins():
            machine.run(["rm", "-rf", *left])
        assert not left, f"left pinned: {left} after {detached}"
