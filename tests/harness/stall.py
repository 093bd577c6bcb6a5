# SPDX-License-Identifier: GPL-2.0
"""Drives workloads/stall.c, which plants a stall of each kind that a trigger can catch."""

import os
from typing import Any

from .disk import kernel_dev, make_disk
from .machine import Job, Machine, Result, wait_until
from .tracer import Tracer

COMM = f"stall-{os.getpid()}"
# In milliseconds, and so far apart that a busy machine cannot blur them.
SHORT, THRESHOLD, LONG = 20, 400, 550


class Staller:
    def __init__(self, machine: Machine):
        self.machine = machine
        self.places: list[str] = []
        self.dev = 0  # of the prepared device

    def prepare(self, kind: str) -> str | None:
        """For "io", makes a device whose writes can be held up, and returns it."""
        if kind != "io":
            return None
        self.disk = make_disk(self.machine)
        image = f"{self.disk.path}/image"
        self.machine.run(["dd", "if=/dev/zero", f"of={image}", "bs=1M", "count=1", "conv=fsync"])
        device = self.machine.run(["losetup", "--find", "--show", image]).stdout.strip()
        self.machine.defer(["losetup", "--detach", device])
        self.places = [self.disk.path, device]
        major, minor = self.machine.run(["stat", "-c", "%Hr %Lr", device]).stdout.split()
        self.dev = kernel_dev(int(major), int(minor))
        return device

    def run(self, kind: str, milliseconds: int, comm: str = COMM) -> Result:
        return self.machine.run(["stall", comm, kind, milliseconds, *self.places])

    def hang(self, kind: str) -> Job:
        """Lasts until the job is finished."""
        return self.machine.spawn(["stall", COMM, kind, 0, *self.places])


def flood(machine: Machine, size: int) -> None:
    """Makes system calls under the stalls' name that take at least that many bytes."""
    machine.run(["numbered", COMM, 1, size // 8])


def wait_for_state(tracer: Tracer, state: str) -> Any:
    wait_until(lambda: bool(tracer.status()["state"] == state), f"the state {state}")
    return tracer.status()
