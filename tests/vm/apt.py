# SPDX-License-Identifier: GPL-2.0
"""Debian's packages for the guests, unpacked into a cache that all checkouts share."""

import fcntl
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .architecture import TARGET

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bpfpersist"
# Another architecture gets package lists of its own, so the host's apt and dpkg stay as they are.
STATE = CACHE / f"apt-{TARGET.debian}"
FOREIGN_OPTIONS = [
    f"-oAPT::Architecture={TARGET.debian}",
    f"-oAPT::Architectures={TARGET.debian}",
    f"-oDir::State={STATE}",
    "-oDir::State::status=/dev/null",
    f"-oDir::Cache={STATE}",
]


def run(program: str, *words: str, cwd: Path | None = None) -> str:
    options = ["-qq", "-oAPT::Sandbox::User=root", *(FOREIGN_OPTIONS if TARGET.is_foreign else [])]
    return subprocess.check_output([program, *options, *words], cwd=cwd, text=True)


def update() -> None:
    """The host's own lists are its administrator's business."""
    if TARGET.is_foreign:
        (STATE / "lists/partial").mkdir(parents=True, exist_ok=True)
        run("apt-get", "update")


@contextmanager
def cache_lock() -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def unpacked(packages: list[str], place: Path) -> Iterator[Path]:
    """Yields a tree of their files, which moves to `place` once the block has completed it."""
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        run("apt-get", "download", *packages, cwd=Path(work))
        root = Path(work, "root")
        merge_usr(root)
        for package in Path(work).glob("*.deb"):
            files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
            subprocess.run(
                ["tar", "-x", "--keep-directory-symlink"], input=files, cwd=root, check=True
            )
        yield root
        place.parent.mkdir(exist_ok=True)
        root.rename(place)


def merge_usr(root: Path) -> None:
    for name in "bin sbin lib lib64".split():
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
