# SPDX-License-Identifier: GPL-2.0
"""Each selection gives the same from the pinned trace, from its drain, and as a drain's own."""

import os
from types import SimpleNamespace

import pytest

from harness.tracer import tracer

CALL = "syscalls:sys_enter_getpgid"
FIRST = 7_000_000 + os.getpid() % 1000 * 100  # above any pid, and not another test run's
NAME = f"chosen-{os.getpid()}"


@pytest.fixture(scope="module")
def recording(shared_machine):
    """Calls 0 to 2 by one process, a mark, and then 3 and 4 by another in a cgroup."""
    with shared_machine.workspace() as machine, tracer(machine) as bpfpersist:
        mount = machine.run(["findmnt", "-fno", "TARGET", "-t", "cgroup2"]).stdout.strip()
        cgroup = machine.mkdir(f"{mount}/{NAME}")
        machine.defer(["rmdir", cgroup])
        bpfpersist.attach(CALL, "--filter", f"pid >= {FIRST} && pid < {FIRST + 100}")
        first = machine.spawn(["actor"])
        first.send(f"cpu 0 call {FIRST} thread {FIRST + 1} child {FIRST + 2}\n")
        first.finish()
        bpfpersist("mark", "between")
        orders = f"cpu 1 call {FIRST + 3} name {NAME} nap 0 call {FIRST + 4}"
        machine.run(f"echo $$ > {cgroup}/cgroup.procs; exec actor <<< '{orders}'")
        bpfpersist("stop")
        yield SimpleNamespace(
            bpfpersist=bpfpersist,
            path=bpfpersist.drain("--keep"),
            pid=first.pid,
            calls=bpfpersist.show("-e", CALL),
            mark=bpfpersist.show("-e", "bpfpersist:mark")[0],
        )


def seconds(event):
    return "{}.{:09}".format(*divmod(event["time_ns"], 10**9))


def from_mark_to_call_3(it):
    mark, calls = it.mark["time_ns"], [call["time_ns"] for call in it.calls]
    within = calls[3] - mark
    expected = [i for i, time in enumerate(calls) if abs(time - mark) <= within]
    return ["--around", "between", "--within", f"{within}ns"], expected


CASES = {
    "pid": lambda it: (["--pid", it.pid], [0, 1, 2]),
    "tid": lambda it: (["--pid", it.calls[1]["tid"]], [1]),
    "comm": lambda it: (["--comm", "chosen-*"], [4]),
    "cgroup": lambda it: (["--cgroup", f"/{NAME}"], [3, 4]),
    "cpu": lambda it: (["--cpu", "1", "--filter", f"pid != {FIRST + 1}"], [3, 4]),
    "last": lambda it: (["--last", "10ms"], [4]),
    "wall": lambda it: (["--since", it.calls[1]["wall"], "--until", it.calls[2]["wall"]], [1, 2]),
    "seconds": lambda it: (["--since", seconds(it.calls[3])], [3, 4]),
    "around": from_mark_to_call_3,
}


@pytest.mark.parametrize("case", CASES)
def test_selection(recording, case):
    options, expected = CASES[case](recording)
    bpfpersist = recording.bpfpersist
    for events in (
        bpfpersist.show(*options),
        bpfpersist.show("-i", recording.path, *options),
        bpfpersist.show("-i", bpfpersist.drain(*options)),
    ):
        assert [e["fields"]["pid"] - FIRST for e in events if e["event"] == CALL] == expected
