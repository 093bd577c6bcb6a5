# SPDX-License-Identifier: GPL-2.0
"""Debian's cloud kernels, of which none is installed."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from . import apt
from .architecture import TARGET

SERIES = ["6.1", "6.12"]
CACHE = apt.CACHE / "kernels"


@dataclass(frozen=True)
class Kernel:
    release: str

    @property
    def root(self) -> Path:
        return CACHE / self.release

    @property
    def image(self) -> Path:
        return self.root / f"boot/vmlinuz-{self.release}"


def newest(releases: Iterable[str], series: str) -> Kernel | None:
    pattern = rf"{re.escape(series)}\.\d+[^~]*-cloud-{TARGET.debian}"
    matching = [release for release in releases if re.fullmatch(pattern, release)]
    matching.sort(key=lambda release: [int(part) for part in re.findall(r"\d+", release)])
    return Kernel(matching[-1]) if matching else None


def cached(series: str) -> Kernel | None:
    return newest((path.name for path in CACHE.glob("*")), series)


def fetch(series: str) -> Kernel:
    """The newest kernel of a series that apt or the cache has."""
    with apt.cache_lock():
        apt.update()
        names = apt.run("apt-cache", "pkgnames", "linux-image-").replace("linux-image-", "")
        kernel = newest(names.split(), series) or cached(series)
        if not kernel:
            raise SystemExit(f"apt has no linux-image-{series}.*-cloud package; Debian 12 has one")
        if not kernel.root.exists():
            with apt.unpacked([f"linux-image-{kernel.release}"], kernel.root) as root:
                subprocess.run(["/sbin/depmod", "-b", root, kernel.release], check=True)
    return kernel
