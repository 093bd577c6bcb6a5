# SPDX-License-Identifier: GPL-2.0
"""run.py PROGRAM...: runs those unit tests and fuzzers, then the system tests on every machine."""

import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory, TemporaryFile
from typing import IO

from harness import BUILD, ROOT, journal
from harness.host import host
from harness.machine import MachineLost
from vm import kernels

# Those that touch registers, atomics and the PMU. `make test-arm64` runs all.
ON_ARM64 = ["perf_agrees", "samplers"]
INITIAL_PID_NAMESPACE = "pid:[4026531836]"
MAX_BOOTS = 30
NO_TESTS_COLLECTED = 5  # an exit status of pytest


def tally(passed: int, failed: int, status: int) -> Counter[str]:
    """A suite that crashed or leaked has failed, whatever its tests said."""
    return Counter(passed=passed, failed=max(failed, int(status != 0)))


def run_unit_test(program: str) -> Counter[str]:
    result = subprocess.run(
        [program],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "TAP"},
    )
    passed, failed = (result.stdout.count(f"\n{verdict} ") for verdict in ("ok", "not ok"))
    print(f"{Path(program).name}: {result.stdout if result.returncode else f'{passed} ok'}")
    return tally(passed, failed, result.returncode)


def run_fuzzer(program: str) -> Counter[str]:
    """Briefly, and from its seeds alone, so that each run tries the same inputs."""
    limits = ["-seed=1", "-runs=20000", "-max_total_time=4", "-timeout=30"]
    with TemporaryDirectory() as corpus:
        command = [program, *limits, f"-artifact_prefix={program}.", corpus]
        result = subprocess.run(command, stderr=subprocess.PIPE, errors="replace")
    print(f"{Path(program).name}: {result.stderr if result.returncode else 'ok'}")
    return tally(int(not result.returncode), 0, result.returncode)


def run_system_tests(
    machine: str, *files: str, out: IO[bytes] | None = None, **env: str
) -> Counter[str]:
    """If QEMU crashes the guest, goes on in a new one from the test that was running."""
    with NamedTemporaryFile() as log:
        path = Path(log.name)
        options = ["--no-header", f"--machine={machine}", f"--journal={path}"]
        command = [sys.executable, "-m", "pytest", *options, *files]
        for crashes in range(MAX_BOOTS):
            status = subprocess.call(
                command, cwd=ROOT, env=os.environ | env, stdout=out, stderr=out
            )
            if journal.count_crashes(path) == crashes:
                break
        verdicts = Counter(journal.read(path).values())
    if machine == "none" and status == NO_TESTS_COLLECTED:
        return Counter()
    return tally(verdicts["passed"], verdicts["failed"], status)


def run_in_guest(series: str) -> tuple[Counter[str], str]:
    """Keeps the output, since guests run side by side."""
    with TemporaryFile() as out:
        counts = run_system_tests(series, out=out)
        out.seek(0)
        return counts, out.read().decode(errors="replace")


def why_host_cannot_trace() -> str | None:
    """Does not ask bpfpersist, whose own faults must not pass for a limit of the host."""
    if os.geteuid():
        return "not root"
    if os.readlink("/proc/self/ns/pid") != INITIAL_PID_NAMESPACE:
        return "inside a PID namespace"
    if not os.path.exists("/sys/kernel/btf/vmlinux"):
        return "the kernel has no BTF"
    try:
        with host() as machine:
            features = machine.run(["bpftool", "feature", "probe", "kernel"], check=False).stdout
    except MachineLost:
        return "bpffs and tracefs cannot be mounted"
    return None if "program_type tracepoint is available" in features else "BPF does not load"


def main() -> int:
    total: Counter[str] = Counter()
    print("== Unit tests")
    for program in sys.argv[1:]:
        total += (run_fuzzer if Path(program).name.startswith("fuzz_") else run_unit_test)(program)
    if reason := why_host_cannot_trace():
        print(f"\n== This kernel cannot be traced ({reason}); only the guests will be")
    else:
        print(f"\n== System tests on the running kernel, {os.uname().release}")
    sys.stdout.flush()
    total += run_system_tests("none" if reason else "host")
    releases = [kernels.fetch(series).release for series in kernels.SERIES]
    print("\nThe guests take 20 to 45 minutes, and report at the end.", flush=True)
    with ThreadPoolExecutor() as pool:
        for release, (counts, output) in zip(releases, pool.map(run_in_guest, kernels.SERIES)):
            print(f"\n== System tests in a guest, {release}\n{output}", end="", flush=True)
            total += counts
    print("\n== Some system tests in an arm64 guest", flush=True)
    files = [f"tests/system/test_{name}.py" for name in ON_ARM64]
    total += run_system_tests(kernels.SERIES[-1], *files, ARCH="aarch64", BUILD=f"{BUILD}/arm64")
    print(f"\n{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
