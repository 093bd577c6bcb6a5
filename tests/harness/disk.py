# SPDX-License-Identifier: GPL-2.0
"""A block device that nothing but the test uses."""

from dataclasses import dataclass

from .machine import Machine


def kernel_dev(major: int, minor: int) -> int:
    """As the `dev` field of tracepoints holds it."""
    return major << 20 | minor


@dataclass
class Disk:
    path: str  # where its ext4 is mounted
    device: str  # /dev/loop3
    major: int
    minor: int

    @property
    def dev(self) -> int:
        return kernel_dev(self.major, self.minor)


def make_disk(machine: Machine, size: str = "64M") -> Disk:
    """An empty ext4 on a loop device, until the workspace ends."""
    image, path = machine.new_path("image"), machine.mkdir(machine.new_path("disk"))
    machine.run(["mkfs.ext4", "-q", "-b4096", "-m0", "-Elazy_itable_init=0", image, size])
    machine.run(["mount", "-t", "ext4", "-o", "loop,noatime", image, path])
    machine.defer(["umount", "--lazy", path])
    device, number = machine.run(["findmnt", "-no", "SOURCE,MAJ:MIN", path]).stdout.split()
    major, minor = map(int, number.split(":"))
    return Disk(path, device, major, minor)
