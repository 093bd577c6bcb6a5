# SPDX-License-Identifier: GPL-2.0
"""The verdicts of a run so far, so that it can go on after QEMU has crashed a guest."""

from pathlib import Path

# Enabling a tracepoint patches kernel text by way of an int3. With a thread per CPU, QEMU now and
# then runs its stale translation of that int3 after the patch is complete, and the kernel dies.
EMULATOR_FAULT = "int3: 0000 [#1]"
UNJUDGED = "unjudged"


def write(path: Path, test: str, verdict: str) -> None:
    with path.open("a") as journal:
        print(verdict, test, file=journal)


def entries(path: Path) -> list[list[str]]:
    return [line.split(" ", 1) for line in path.read_text().splitlines()]


def read(path: Path) -> dict[str, str]:
    """By test. One that failed at any stage has failed."""
    verdicts: dict[str, str] = {}
    for verdict, test in entries(path):
        if verdict != UNJUDGED and verdicts.get(test) != "failed":
            verdicts[test] = verdict
    return verdicts


def count_crashes(path: Path) -> int:
    return sum(verdict == UNJUDGED for verdict, _ in entries(path))
