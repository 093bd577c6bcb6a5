# SPDX-License-Identifier: GPL-2.0
"""Libraries and programs of the guests' architecture. Run as a program, it prints their place."""

import hashlib
import os
import re
from pathlib import Path

from harness import ROOT

from . import apt
from .architecture import TARGET


def wanted() -> list[str]:
    lines = [line.split() for line in (ROOT / "mk/packages").read_text().splitlines()]
    libraries = [word for line in lines if line[:1] == ["build"] for word in line if "-dev" in word]
    return libraries + [word for line in lines if line[:1] == ["sysroot"] for word in line[1:]]


def fetch(place: Path) -> None:
    apt.update()
    plan = apt.run("apt-get", "--simulate", "--no-install-recommends", "install", *wanted())
    with apt.unpacked(re.findall(r"^Inst (\S+)", plan, re.MULTILINE), place) as root:
        for link in root.rglob("*"):
            if link.is_symlink() and (target := os.readlink(link)).startswith("/"):
                link.unlink()
                link.symlink_to(os.path.relpath(root / target[1:], link.parent.resolve()))


def sysroot() -> Path:
    if not TARGET.is_foreign:
        return Path("/")
    digest = hashlib.sha256(" ".join(wanted()).encode()).hexdigest()
    place = apt.CACHE / f"sysroots/{TARGET.debian}-{digest[:8]}"
    if not place.exists():
        with apt.cache_lock():
            if not place.exists():
                fetch(place)
    return place


if __name__ == "__main__":
    print(sysroot())
