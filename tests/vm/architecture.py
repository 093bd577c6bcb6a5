# SPDX-License-Identifier: GPL-2.0
"""All that differs between the architectures of guests."""

import os
import platform
from dataclasses import dataclass

from harness import BUILD


@dataclass(frozen=True)
class Architecture:
    name: str  # as uname prints it
    debian: str
    qemu: str
    kernel_args: str

    @property
    def is_x86(self) -> bool:
        return self.name == "x86_64"

    @property
    def is_foreign(self) -> bool:
        return self.name != platform.machine()


ARCHITECTURES = [
    Architecture(
        name="x86_64",
        debian="amd64",
        qemu="qemu-system-x86_64 -machine q35,sata=off,smbus=off,smm=off -cpu Nehalem,+rdrand",
        # Without a trusted TSC every timestamp is a slow trip to the emulated HPET.
        kernel_args="console=ttyS0 tsc=reliable no_timer_check noreplace-smp",
    ),
    Architecture(
        name="aarch64",
        debian="arm64",
        # It has a cycle counter, and none of the newer features that are slow to emulate.
        qemu="qemu-system-aarch64 -machine virt,gic-version=3 -cpu neoverse-n1",
        # An emulated PMU interrupt is so slow that the kernel would lower the sampling rate.
        kernel_args="console=ttyAMA0 sysctl.kernel.perf_cpu_time_max_percent=0",
    ),
]

# That of the build under test, which make exports.
TARGET = {each.name: each for each in ARCHITECTURES}[os.environ.get("ARCH", platform.machine())]
# The build whose programs run on the host.
NATIVE_BUILD = BUILD.parent if TARGET.is_foreign else BUILD
