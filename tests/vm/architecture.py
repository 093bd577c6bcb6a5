# SPDX-License-Identifier: GPL-2.0
"""All that differs between the architectures of guests."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    debian: str
    qemu: str
    kernel_args: str


ARCHITECTURES = {
    "x86_64": Architecture(
        debian="amd64",
        qemu="qemu-system-x86_64 -machine q35,sata=off,smbus=off,smm=off -cpu Nehalem,+rdrand",
        # Without a trusted TSC every timestamp is a slow trip to the emulated HPET.
        kernel_args="console=ttyS0 tsc=reliable no_timer_check noreplace-smp",
    ),
}


def native() -> Architecture:
    """Guests run the host's own programs."""
    return ARCHITECTURES[platform.machine()]
