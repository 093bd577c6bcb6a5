# SPDX-License-Identifier: GPL-2.0
"""report's figures beside those of perf, on one file, and beside fio's own."""

import re

import pytest
from test_report import rows

pytestmark = pytest.mark.host_only


def test_delays_agree_with_perf_sched_latency(machine, bpfpersist, perf):
    # Without sched_waking, from which newer versions of perf would count.
    bpfpersist.attach("sched:sched_switch", "sched:sched_wakeup", "sched:sched_wakeup_new")
    audio = machine.run(["plant", "late"])
    path = bpfpersist.drain()
    ours = {row["tid"]: row for row in rows(bpfpersist, "sched", "sched", "-i", path)}
    theirs = perf("sched", "latency", "-p", "-i", path).stdout

    line = re.search(rf"audio:{audio.pid} .*?\|.*?\| +(\d+) \|.*?max: +([\d.]+) ms", theirs)
    assert ours[audio.pid]["max"] / 1e6 == pytest.approx(float(line.group(2)), abs=0.001)
    # perf 6.1 leaves out the waits after a preemption that is marked R+.
    row = ours[audio.pid]
    assert row["count"] - row["forced"] - 1 <= int(line.group(1)) <= row["count"]


def test_calls_agree_with_perf_trace(machine, bpfpersist, perf):
    path = machine.path("perf.data")
    perf("trace", "record", "-o", path, "plant", "search")
    theirs = re.findall(
        r"^ compiler \((\d+)\).*?^ +openat +(\d+) +(\d+) +([\d.]+) +\S+ +\S+ +([\d.]+)",
        perf.trace(path, "-s"),
        re.M | re.S,
    )
    calls = rows(bpfpersist, "syscalls", "syscalls", "--by", "tid", "-i", path)
    ours = {row["tid"]: row for row in calls if row["syscall"] == "openat"}

    assert len(theirs) == 4
    for tid, count, errors, total, longest in theirs:
        row = ours[int(tid)]
        assert (row["count"], row["errors"]) == (int(count), int(errors))
        assert row["total"] / 1e6 == pytest.approx(float(total), abs=0.001)
        assert row["max"] / 1e6 == pytest.approx(float(longest), abs=0.001)


def test_shares_agree_with_perf_report(machine, bpfpersist, perf):
    path = machine.path("perf.data")
    perf("record", "-e", "page-faults", "-F", 20000, "-o", path, "shares", "faults", 5000)
    text = perf("report", "--stdio", "-n", "--sort", "symbol", "-i", path).stdout
    theirs = re.findall(r"([\d.]+)% +(\d+) +\[\.\] (most|least)\b", text)
    functions = rows(bpfpersist, "functions:page-faults", "functions", "-i", path)
    ours = {row["function"]: row for row in functions}

    assert len(theirs) == 2
    for share, samples, name in theirs:
        assert ours[name]["samples"] == int(samples)
        assert ours[name]["self"] * 100 == pytest.approx(float(share), abs=0.006)


def test_io_agrees_with_fio(machine, bpfpersist, disk):
    job = ["fio", "--name=job", f"--filename={disk.path}/f", "--size=32M", "--bs=512K"]
    machine.run([*job, "--rw=write", "--end_fsync=1"])
    bpfpersist.attach("io")
    result = machine.run([*job, "--rw=randread", "--direct=1", "--output-format=json"])
    theirs = result.json()["jobs"][0]["read"]
    (ours,) = [
        row
        for row in rows(bpfpersist, "io_submitters", "io", "--comm", "fio")
        if row["operation"] == "read" and disk.device.endswith(row["device"])
    ]

    assert (ours["count"], ours["bytes"]) == (theirs["total_ios"], theirs["io_bytes"])
    # fio's clock also runs through the system call and its own wait for the CPU.
    assert theirs["clat_ns"]["min"] / 2 < ours["p50"]
    assert ours["max"] <= theirs["clat_ns"]["max"]
    assert ours["total"] / ours["count"] <= theirs["clat_ns"]["mean"]
