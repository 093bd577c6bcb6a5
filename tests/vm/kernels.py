# SPDX-License-Identifier: GPL-2.0
"""Debian's cloud kernels, unpacked into a cache that all checkouts share. None is installed."""

import fcntl
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from .architecture import native

SERIES = ["6.1", "6.12"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bpfpersist/kernels"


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
    pattern = rf"{re.escape(series)}\.\d+[^~]*-cloud-{native().debian}"
    matching = [release for release in releases if re.fullmatch(pattern, release)]
    matching.sort(key=lambda release: [int(part) for part in re.findall(r"\d+", release)])
    return Kernel(matching[-1]) if matching else None


def cached(series: str) -> Kernel | None:
    return newest((path.name for path in CACHE.glob("*")), series)


def unpack(kernel: Kernel) -> None:
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        download = ["apt-get", "-qq", "-oAPT::Sandbox::User=root", "download"]
        subprocess.run([*download, f"linux-image-{kernel.release}"], cwd=work, check=True)
        root = Path(work, "root")
        subprocess.run(["dpkg-deb", "-x", *Path(work).glob("*.deb"), root], check=True)
        if not (root / "lib").exists():
            (root / "lib").symlink_to("usr/lib")
        subprocess.run(["/sbin/depmod", "-b", root, kernel.release], check=True)
        root.rename(kernel.root)


def fetch(series: str) -> Kernel:
    """The newest kernel of a series that apt or the cache has."""
    names = subprocess.check_output(["apt-cache", "pkgnames", "linux-image-"], text=True).split()
    kernel = newest((name.removeprefix("linux-image-") for name in names), series) or cached(series)
    if not kernel:
        raise SystemExit(f"apt offers no linux-image-{series}.*-cloud package; Debian 12 has one")
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kernel.root.exists():
            unpack(kernel)
    return kernel
