# SPDX-License-Identifier: GPL-2.0
"""Planted problems, each solved by one attach and one report; and report's own options."""

import re

import pytest
from harness.stall import COMM, Staller


def rows(bpfpersist, table, *args):
    return bpfpersist("report", "--format", "json", *args).json()["tables"][table]["rows"]


def test_a_slow_fsync_is_blamed_on_the_background_writer(machine, bpfpersist, disk):
    bpfpersist.attach("io")
    database = machine.run(["plant", "fsync", disk.path])
    commits, writer = map(int, database.stdout.split())

    culprit = rows(bpfpersist, "culprits", "stalls", "--pid", database.pid)[0]
    assert (culprit["comm"], culprit["pid"], culprit["held"]) == ("backup", writer, "disk")
    assert [row["count"] for row in rows(bpfpersist, "fsync", "io", "--pid", database.pid)] == [
        commits
    ]


def test_a_late_thread_is_blamed_on_the_hogs(machine, bpfpersist):
    bpfpersist.attach("sched")
    audio = machine.run(["plant", "late"])

    culprits = rows(bpfpersist, "culprits", "stalls", "--pid", audio.pid)
    # On a shared machine, others may really have held the CPU longer.
    hogs, *_ = [row for row in culprits if str(row["pid"]) in audio.stdout.split()]
    assert (hogs["comm"], hogs["held"]) == ("encoder", "CPU")
    assert hogs["caused"] > 10_000_000
    assert hogs == culprits[0] or not machine.is_guest

    # The command under the table shows the switch that ended the worst wait.
    text = bpfpersist("report", "sched", "--pid", audio.pid).stdout
    command = re.search(r"The longest: (.*)", text).group(1)
    assert f"{audio.pid}" in machine.run(command).stdout


def test_the_function_behind_most_faults_is_named(machine, bpfpersist):
    bpfpersist.attach("-g", "page-faults/period=7/")
    job = machine.run(["shares", "faults", 2000 if machine.is_guest else 5000])

    first = rows(bpfpersist, "functions:page-faults", "functions", "--pid", job.pid)[0]
    assert (first["function"], first["callers"][0]["name"]) == ("most", "main")
    assert 0.7 < first["self"] < 0.9
    assert ";main;most " in bpfpersist("report", "--format", "folded", "--pid", job.pid).stdout


def test_the_failing_call_of_a_process_tree_is_named(bpfpersist):
    bpfpersist.attach("syscalls", "--", "plant", "search")

    first = rows(bpfpersist, "syscall_errors", "syscalls")[0]
    assert (first["comm"], first["syscall"], first["count"]) == ("compiler", "openat", 1100)
    assert first["errnos"] == [{"name": "ENOENT", "amount": 1000}]


def test_live_and_saved_reports_are_identical(machine, bpfpersist, disk):
    bpfpersist.attach("--size", "128M", "offcpu,io,irq,lock,mm,net,cpu")
    machine.run(["dd", "if=/dev/zero", f"of={disk.path}/f", "count=99", "conv=fsync"])
    machine.run(["plant", "search"])
    bpfpersist("mark", "the </script> \x1b[2J end")
    bpfpersist("stop")
    path = bpfpersist.drain()

    live = bpfpersist("report", "--format", "json").stdout
    saved = bpfpersist("report", "--format", "json", "-i", path).stdout
    assert saved.replace(f" -i {path}", "").split("},{") == live.split("},{")
    assert '"comm":"compiler"' in live
    assert "the </script> \\x1b[2J end" in bpfpersist("report").stdout


@pytest.mark.parametrize(
    "args, status, message",
    [
        (["io"], 1, "'bpfpersist attach io'"),
        (["shed"], 2, "no view 'shed'"),
        (["events", "--by", "user"], 2, "comm, pid, tid, cgroup or cpu"),
        (["events", "--sort", "size"], 2, "event, count, rate"),
        (["--filter", "pid > 1", "--filter", "pid < 9"], 2, "--filter once"),
        (["--limit", "-1"], 2, "number of rows"),
        (["events", "--format", "folded"], 2, "functions and offcpu"),
    ],
)
def test_a_wrong_request_is_told_what_would_work(bpfpersist, args, status, message):
    bpfpersist.attach("sched:sched_process_exec")
    assert message in bpfpersist.fails("report", *args, status=status)


@pytest.mark.parametrize("events", ["sched", "sched:sched_switch,sched:sched_waking"])
def test_a_task_that_enters_the_scope_while_it_runs_keeps_its_waits(machine, bpfpersist, events):
    bpfpersist.attach(events, "--comm", COMM)
    pids = {Staller(machine).run("blocked", 100).pid for _ in range(4)}
    tasks = rows(bpfpersist, "sched", "sched", "--limit", 0)
    assert pids <= {row["tid"] for row in tasks if row["voluntary"]}


@pytest.mark.parametrize("events", ["sched", "syscalls"])
def test_processes_outside_the_scope_are_not_listed(machine, bpfpersist, events):
    machine.run("mkfifo go done")
    outsider = machine.spawn("read < go; cat /dev/null; echo > done")
    bpfpersist.attach(events, "--", "bash", "-c", "echo > go; read < done; sleep 0; :")
    outsider.wait()

    names = {row["process"].strip() for row in rows(bpfpersist, "processes", "procs")}
    assert {"bash", "sleep"} <= names and "cat" not in names


def test_advice_names_the_trace_that_it_is_about(machine, bpfpersist):
    other = machine.mkdir(machine.new_path("other bpffs"))
    machine.run(["mount", "-t", "bpf", "bpf", other])
    machine.defer(["umount", other])
    build = bpfpersist.named("build")
    told = build.attach("--bpffs", other, "sched", "--", "sleep", "0.01").stderr
    assert "'bpfpersist report -n build'" in told
    assert "'bpfpersist start -n build'" in build.fails("trigger", "--bpffs", other)

    text = build("report", "sched", "--bpffs", other).stdout
    assert "sched_switch" in machine.run(re.search(r"The longest: (.*)", text).group(1)).stdout


def test_a_column_sorts_by_its_title_too(bpfpersist):
    bpfpersist.attach("syscalls", "--", "plant", "search")
    by_title, by_key = (
        rows(bpfpersist, "syscalls", "syscalls", "--sort", name) for name in ("MAX AT", "max_at")
    )
    assert by_title == by_key != rows(bpfpersist, "syscalls", "syscalls")


def test_a_report_of_nothing_says_so(bpfpersist):
    bpfpersist.attach("oom:mark_victim", "--comm", COMM)
    assert "holds no events" in bpfpersist("report").stderr
    assert bpfpersist("top", "--count", 1).stdout.splitlines()[0].endswith(": no events")
    bpfpersist("mark", "something")
    assert not bpfpersist("report").stderr
    before_it_began = bpfpersist("report", "--until", "0.001")
    assert "leaves no time" in before_it_began.stderr and "something" not in before_it_began.stdout
