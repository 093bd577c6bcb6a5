# SPDX-License-Identifier: GPL-2.0
"""perf is the judge: it records the same events as we do, and its tools read our files."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest

from harness import TRACEFS
from harness.disk import make_disk
from harness.perf import Perf, parse_script, with_last_names
from harness.tracer import tracer

# Any filter moves an event off the fast path. Only system calls stay on it.
PATH_OPTIONS = {"fast": [], "generic": ["--filter", "common_pid >= 0"]}
HOT = [
    *(f"sched:sched_{name}" for name in "switch waking wakeup migrate_task stat_runtime".split()),
    *(f"block:block_rq_{name}" for name in ("insert", "issue", "complete")),
]
NEWER = ["block:block_io_start", "block:block_io_done"]  # than Linux 6.1
EVENTS = [
    *HOT,
    *(f"raw_syscalls:sys_{name}" for name in ("enter", "exit")),
    "sched:sched_wakeup_new",
    *(f"sched:sched_process_{name}" for name in ("fork", "exec", "exit")),
    "ext4:ext4_sync_file_enter",
]


@pytest.fixture(scope="module", params=PATH_OPTIONS)
def recording(request, shared_machine):
    """One run of a workload, in our perf.data and in perf's own."""
    with shared_machine.workspace() as machine:
        perf, disk = Perf(machine), make_disk(machine)
        newer = [e for e in NEWER if machine.exists(f"{TRACEFS}/events/{e.replace(':', '/')}")]
        with tracer(machine) as bpfpersist:
            bpfpersist.attach(*EVENTS, *newer, *PATH_OPTIONS[request.param])
            paths = {event["name"]: event["path"] for event in bpfpersist.status()["events"]}
            assert {paths[event] for event in HOT + newer} == {request.param}, paths
            with perf.record("-e", ",".join(EVENTS + newer)) as theirs:
                began = int(machine.run(["date", "+%s"]).stdout)
                tids = machine.run(["mixed", f"{disk.path}/file"]).stdout.split()
                ended = int(machine.run(["date", "+%s"]).stdout)
            bpfpersist("stop")
            machine.run("bpfpersist drain --keep | cat > piped")
            ours = bpfpersist.drain()
        yield SimpleNamespace(
            ours=ours,
            theirs=theirs,
            our_samples=perf.script(ours),
            their_samples=with_last_names(perf.script(theirs)),
            piped=machine.path("piped"),
            tids={int(tid) for tid in tids},
            device=f"{disk.major},{disk.minor} ",
            seconds=range(began, ended + 1),
        )


def of_the_workload(recording, samples):
    """Its own events, those about it, and those of its disk while it ran."""
    own = [sample.time_ns for sample in samples if sample.tid in recording.tids]
    for sample in samples:
        mentioned = {int(tid) for tid in re.findall(r"pid=(\d+)", sample.text)}
        on_disk = sample.text.startswith(recording.device) and own[0] <= sample.time_ns <= own[-1]
        if sample.tid in recording.tids:
            yield sample
        elif on_disk or mentioned & recording.tids:
            # perf names a kworker after its job of the moment, which /proc appends.
            yield replace(sample, comm="")


def without_task(sample):
    """perf loses the ids, and so the name, of a task that runs on after it was reaped."""
    return replace(sample, comm="", pid=-1, tid=-1)


def test_we_record_what_perf_records(recording):
    ours, theirs = recording.our_samples, recording.their_samples
    assert not [sample for sample in of_the_workload(recording, ours) if sample.tid == -1]

    nameless = {without_task(sample) for sample in theirs if sample.tid == -1}

    def comparable(samples):
        levelled = [without_task(s) if without_task(s) in nameless else s for s in samples]
        return Counter(of_the_workload(recording, levelled))

    # perf hears of a rename after the kernel, and an interrupt can land in between.
    def under_its_own_name(sample):
        named = re.match(rf"comm=(.*) pid={sample.tid} runtime=", sample.text)
        return replace(sample, comm=named[1]) if named else sample

    def is_renamed(sample):
        return sample not in ours_exactly and under_its_own_name(sample) in ours_exactly

    ours_exactly = set(ours)
    theirs = [under_its_own_name(s) if is_renamed(s) else s for s in theirs]
    ours, theirs = comparable(ours), comparable(theirs)
    assert {sample.event for sample in theirs} >= set(EVENTS) - {"block:block_rq_insert"}
    assert not theirs - ours and not ours - theirs, "\n".join(
        [*(f"only perf: {s}" for s in theirs - ours), *(f"only ours: {s}" for s in ours - theirs)]
    )


def test_writing_zeroes_and_discarding_read_as_in_perf(machine, bpfpersist, perf, disk):
    events, unused = "block:block_rq_issue,block:block_rq_complete", ["-o", "63M", "-l", "404K"]
    bpfpersist.attach(events)
    with perf.record("-e", events) as path:
        machine.run(["blkdiscard", "--force", *unused, disk.device])
        machine.run(["blkdiscard", "--force", "--zeroout", *unused, disk.device])

    def requests(path):
        pattern = rf"{disk.major},{disk.minor} .* 129024 \+ 808 "
        return [sample.text for sample in perf.script(path) if re.match(pattern, sample.text)]

    theirs = requests(path)
    assert requests(bpfpersist.drain()) == theirs and len(theirs) >= 4


def test_each_task_has_its_events_in_perfs_order(recording):
    def calls(samples):
        samples = [s for s in samples if s.event.startswith("raw_syscalls:")]
        return {tid: [s for s in samples if s.tid == tid] for tid in recording.tids}

    assert calls(recording.our_samples) == calls(recording.their_samples)


def test_a_wakeup_from_an_interrupt_is_flagged_as_one(recording, machine):
    """perf script does not print these flags, so our own reader prints them from both files."""

    def wakeups(path):
        text = machine.run(["bpfpersist", "show", "--format", "ftrace", "-i", path]).stdout
        found = re.findall(r"\] ..(.). +[\d.]+: sched_waking: .* pid=(\d+)", text)
        return Counter(entry for entry in found if int(entry[1]) in recording.tids)

    ours, theirs = wakeups(recording.ours), wakeups(recording.theirs)
    assert ours == theirs
    assert {context for context, _ in theirs} >= {".", "h"}


def test_perf_script_reads_the_same_from_a_pipe(recording, machine):
    fields = "comm,pid,tid,cpu,time,event,trace"
    piped = machine.run(f"cat {recording.piped} | perf script --ns -F {fields} -i -").stdout
    assert [(s, s.time_ns) for s in parse_script(piped)] == [
        (s, s.time_ns) for s in recording.our_samples
    ]


def test_perf_script_tells_the_time_of_day(recording, perf):
    lines = perf("script", "-F", "+tod", "--comms", "mixed", "-i", recording.ours).stdout
    times = re.findall(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", lines)
    assert len(times) == len(lines.splitlines()) > 0
    for text in set(times):
        when = datetime.fromisoformat(text).replace(tzinfo=timezone.utc)
        assert int(when.timestamp()) in recording.seconds


def outputs(perf, recording, *command):
    """Of that command on both files. It must not complain about ours more than about perf's."""
    ours, theirs = (perf(*command, "-i", path) for path in (recording.ours, recording.theirs))
    assert not ours.stderr or theirs.stderr, ours
    return ours.stdout, theirs.stdout


def test_perf_report_counts_the_same(recording, perf):
    def counts(report):
        tables = (table.split("'", 1) for table in report.split(" of event '")[1:])
        rows = {event: re.search(r"% +(\d+) +true *\n", table) for event, table in tables}
        return {event: int(row[1]) for event, row in rows.items() if row}

    command = ["report", "--stdio", "-n", "--sort", "comm"]
    ours, theirs = map(counts, outputs(perf, recording, *command))
    assert ours == Counter(s.event for s in recording.our_samples if s.comm == "true")
    # Of the others, perf may lose the last few: see without_task().
    for event in "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", "sched:sched_process_exit":
        assert ours[event] == theirs[event]


def test_perf_sched_latency_counts_the_same_switches(recording, perf):
    ours, theirs = (
        re.findall(r"(fifteen letters:\d+) +\|[^|]+\| +(\d+) \|", text)
        for text in outputs(perf, recording, "sched", "latency")
    )
    assert ours == theirs != []


def test_perf_sched_timehist_shows_the_same_runs(recording, perf):
    ours, theirs = outputs(perf, recording, "sched", "timehist")
    pid = re.search(r"mixed\[(\d+)\]", ours)[1]
    theirs = theirs.replace(f" :{pid}[{pid}]", f" mixed[{pid}]")  # see with_last_names()
    ours, theirs = (re.findall(r"(\[\d{4}\]) +(mixed\[\d+\])", text) for text in (ours, theirs))
    nameless = [s for s in recording.their_samples if s.tid == -1]  # see without_task()
    last = [(f"[{s.cpu:04}]", f"mixed[{pid}]") for s in nameless if f" prev_pid={pid} " in s.text]
    assert ours == theirs + last and theirs


def test_perf_trace_shows_the_same_calls(recording, perf):
    # Another task's call would split the line, and near its ends the two clocks' readings differ.
    only = ["-t", ",".join(map(str, recording.tids))]
    calls = re.compile(r"mixed/\d+ +((?:pwrite64|fsync)\(.*= \d+)")
    theirs = calls.findall(perf.trace(recording.theirs, *only))
    assert calls.findall(perf.trace(recording.ours, *only)) == theirs and len(theirs) == 8
