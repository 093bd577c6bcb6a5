# SPDX-License-Identifier: GPL-2.0
"""Runs the measures that the modules of this package register."""

import argparse
import importlib
import os
import pkgutil
import re
import signal
import sys
from pathlib import Path

from harness.host import host

from .measure import MEASURES


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    system = os.uname()
    return f"Linux {system.release}, {os.cpu_count()} x {model[1] if model else system.machine}"


def main() -> int:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name != "__main__":
            importlib.import_module(f"{__package__}.{module.name}")
    known = {measure.name: measure for measure in MEASURES}
    parser = argparse.ArgumentParser(prog="make bench BENCH=")
    parser.add_argument("measures", nargs="*", help=", ".join(known))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="*", help="the trials to run beside the first")
    options = parser.parse_args()
    if unknown := set(options.measures) - set(known):
        parser.error(f"no measure {', '.join(unknown)}; there are {', '.join(known)}")

    # An ftrace instance or a loop device would outlive a run that ended without cleaning up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{describe_machine()}. Median (least to most) of {options.rounds} interleaved rounds.")
    failures = 0
    with host() as machine:
        for measure in (known[name] for name in options.measures or known):
            print(f"\n{measure.name}: {measure.title}", flush=True)
            try:
                with machine.workspace():
                    measure.report(measure.run(machine, options.rounds, options.only))
            except AssertionError as error:
                print(f"  failed: {error}")
                failures += 1
    return 1 if failures else 0


sys.exit(main())
