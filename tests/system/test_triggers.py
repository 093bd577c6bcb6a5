# SPDX-License-Identifier: GPL-2.0
"""--stop-on, --post-trigger and --duration: the kernel freezes a trace with no process alive."""

import time

import pytest
from harness.machine import wait_until
from harness.stall import COMM, LONG, SHORT, THRESHOLD, Staller, flood, wait_for_state

MS = 1_000_000
TRIGGERS = {
    "event": f"syscalls:sys_enter_lseek if offset > {THRESHOLD}",
    "runq": f"runq > {THRESHOLD}ms",
    "blocked": f"blocked > {THRESHOLD}ms",
    "syscall": f"syscall(ppoll) > {THRESHOLD}ms",
    "io": f"io > {THRESHOLD}ms",
}
IO = pytest.param("io", marks=pytest.mark.guest_only)
EVENT = "raw_syscalls:sys_enter"


@pytest.fixture
def stall(machine):
    return Staller(machine)


def attach(bpfpersist, *options):
    """Returns the size."""
    size = 4 * bpfpersist.minimum_size()
    bpfpersist.attach(EVENT, "--comm", COMM, "--size", size, *options)
    return size


def lead_up(bpfpersist, pid):
    """The lseek with which that stall began."""
    calls = bpfpersist.show("-e", EVENT, "--filter", "id == lseek")
    return [call for call in calls if call["pid"] == pid][:1]


@pytest.mark.parametrize("kind", ["event", "runq", "blocked", "syscall", IO])
def test_a_stall_freezes_the_trace_and_a_shorter_one_does_not(machine, bpfpersist, stall, kind):
    stall.prepare(kind)
    size = attach(bpfpersist, "--stop-on", TRIGGERS[kind])
    stall.run(kind, SHORT)
    status = bpfpersist.status()
    assert (status["state"], status["trigger"]) == ("recording", None)

    pid = stall.run(kind, LONG).pid
    flood(machine, 10 * size)

    status = bpfpersist.status()
    trigger = status["trigger"]
    assert status["state"] == "triggered"
    assert (trigger["text"], trigger["tid"], trigger["comm"]) == (TRIGGERS[kind], pid, COMM)
    assert trigger["value_ns"] == 0 if kind == "event" else trigger["value_ns"] > THRESHOLD * MS
    assert status["total"]["overwritten"] == status["unwatched"] == 0
    assert lead_up(bpfpersist, pid)


@pytest.mark.parametrize(
    "kind, last",
    [
        ("event", "syscalls:sys_enter_lseek"),
        ("runq", "sched:sched_switch"),
        ("syscall", "syscalls:sys_exit_ppoll"),
        pytest.param("io", "block:block_rq_complete", marks=pytest.mark.guest_only),
    ],
)
@pytest.mark.parametrize(
    "commands",
    ["stop;start", "detach LAST;attach LAST", "detach LAST;attach LAST/stacks/"],
    ids=["restart", "again", "with-stacks"],
)
def test_the_event_that_fired_is_recorded_also_after_a_change(
    bpfpersist, stall, kind, last, commands
):
    stall.prepare(kind)
    attach(bpfpersist, "--stop-on", TRIGGERS[kind])
    for command in commands.replace("LAST", last).split(";"):
        bpfpersist(*command.split())
    stall.run(kind, SHORT)
    assert bpfpersist.status()["state"] == "recording"
    pid = stall.run(kind, LONG).pid
    trigger = bpfpersist.status()["trigger"]
    assert trigger["tid"] == pid

    # Not by its place in the trace: other CPUs go on recording while the trigger fires.
    ending = {
        "event": f"common_pid == {pid} && offset == {LONG}",
        "runq": f"next_pid == {pid}",
        "syscall": f"common_pid == {pid}",
        "io": f"dev == {stall.dev}",
    }
    times = [event["time_ns"] for event in bpfpersist.show("-e", last, "--filter", ending[kind])]
    began = trigger["time_ns"] - (trigger["value_ns"] or LONG * MS)
    assert trigger["unfinished"] or any(began < time <= trigger["time_ns"] for time in times)


@pytest.mark.parametrize(
    "kind, planted",
    [
        ("blocked", "blocked"),
        ("syscall", "syscall"),
        pytest.param("io", "io", marks=pytest.mark.guest_only),
        pytest.param("blocked", "io", marks=pytest.mark.guest_only),
    ],
)
def test_a_wait_that_never_ends_fires(bpfpersist, stall, kind, planted):
    stall.prepare(planted)
    attach(bpfpersist, "--stop-on", TRIGGERS[kind])
    job = stall.hang(planted)
    try:
        bpfpersist("wait", "--timeout", "30s")
        trigger = bpfpersist.status()["trigger"]
        assert (trigger["tid"], trigger["unfinished"]) == (job.pid, True)
        assert trigger["value_ns"] > THRESHOLD * MS
        assert lead_up(bpfpersist, job.pid)

        # Or one stuck task would keep a recorder from ever catching anything else.
        bpfpersist("start", "--discard")
        assert "no trigger" in bpfpersist.fails("wait", "--timeout", "1.2s")
    finally:
        job.finish()


def test_sleeping_is_not_being_blocked(bpfpersist, stall):
    attach(bpfpersist, "--stop-on", TRIGGERS["blocked"], "--stop-on", "syscall(fsync) > 1ms")
    stall.run("syscall", 1200)
    assert bpfpersist.status()["trigger"] is None


@pytest.mark.guest_only
def test_idle_kernel_threads_are_not_blocked(machine, bpfpersist):
    bpfpersist.attach("sched", "--comm", "kworker*", "--stop-on", "blocked > 1s")
    machine.run("sync; sleep 2.5; sync")
    assert bpfpersist.counts("sched:sched_switch")["fired"]
    assert bpfpersist.status()["trigger"] is None


@pytest.mark.parametrize("kind", ["event", "runq", "blocked", "syscall"])
def test_a_stall_outside_the_scope_does_not_fire(bpfpersist, stall, kind):
    attach(bpfpersist, "--stop-on", TRIGGERS[kind])
    stall.run(kind, LONG, comm="outsider")
    assert bpfpersist.status()["trigger"] is None


@pytest.mark.guest_only
def test_an_io_trigger_can_name_a_disk(bpfpersist, stall):
    device = stall.prepare("io")
    other = bpfpersist.named("other")
    attach(bpfpersist, "--stop-on", f"io({device}) > {THRESHOLD}ms")
    attach(other, "--stop-on", f"io({stall.disk.device}) > {THRESHOLD}ms")
    stall.run("io", LONG)
    assert bpfpersist.status()["state"] == "triggered"
    assert other.status()["state"] == "recording"


def test_a_syscall_trigger_records_a_call_whose_events_have_another_name(bpfpersist):
    attach(bpfpersist, "--stop-on", "syscall(sendfile) > 1h")
    names = {event["name"] for event in bpfpersist.status()["events"]}
    assert names == {EVENT, "syscalls:sys_enter_sendfile64", "syscalls:sys_exit_sendfile64"}


def test_of_several_triggers_the_one_that_fired_is_named(bpfpersist, stall):
    texts = ["syscall(ppoll) > 1h", TRIGGERS["event"], "syscall(read) > 1h", TRIGGERS["syscall"]]
    attach(bpfpersist, *(word for text in texts for word in ("--stop-on", text)))
    assert bpfpersist.status()["stop_on"] == texts
    stall.run("syscall", LONG)
    assert bpfpersist.status()["trigger"]["text"] == TRIGGERS["syscall"]


def test_a_trigger_keeps_its_filter_when_events_come_and_go(bpfpersist, stall):
    attach(bpfpersist, "--stop-on", TRIGGERS["event"])
    bpfpersist("detach", "syscalls:sys_enter_lseek")
    bpfpersist.attach("signal:signal_generate", "--filter", "sig != 77")
    stall.run("event", SHORT)
    assert bpfpersist.status()["state"] == "recording"
    stall.run("event", LONG)
    assert bpfpersist.status()["state"] == "triggered"


def test_post_trigger_records_the_aftermath(machine, bpfpersist, stall):
    attach(bpfpersist, "--stop-on", TRIGGERS["event"], "--post-trigger", "2s")
    first, second = (stall.run("event", LONG).pid for _ in range(2))
    bpfpersist("wait")
    late = stall.run("event", LONG).pid

    trigger = bpfpersist.status()["trigger"]
    assert (trigger["tid"], trigger["cut_short"]) == (first, False)
    assert trigger["frozen_ns"] - trigger["time_ns"] >= 2000 * MS
    assert lead_up(bpfpersist, second) and not lead_up(bpfpersist, late)


def test_the_aftermath_cannot_overwrite_the_cause(machine, bpfpersist, stall):
    size = attach(bpfpersist, "--stop-on", TRIGGERS["event"], "--post-trigger", "1h")
    flood(machine, 2 * size)
    pid = stall.run("event", LONG).pid
    flood(machine, 10 * size)
    bpfpersist("wait", "--timeout", "30s")

    trigger = bpfpersist.status()["trigger"]
    times = [event["time_ns"] for event in bpfpersist.show()]
    assert trigger["cut_short"] and lead_up(bpfpersist, pid)
    assert 0.3 < sum(time < trigger["time_ns"] for time in times) / len(times) < 0.7


def test_the_aftermath_spares_a_wait_that_fills_most_of_the_buffer(machine, bpfpersist, stall):
    size = attach(bpfpersist, "--stop-on", "syscall(ppoll) > 3s", "--post-trigger", "1h")
    job = stall.hang("syscall")
    wait_until(lambda: lead_up(bpfpersist, job.pid), "the stall")
    while bpfpersist.status()["buffer"]["used"] < size * 0.5:
        flood(machine, size // 16)
    wait_until(lambda: bpfpersist.status()["trigger"], "the trigger")
    flood(machine, 2 * size)
    assert bpfpersist.status()["trigger"]["cut_short"] and lead_up(bpfpersist, job.pid)


def test_duration_stops_the_trace_and_start_grants_another(bpfpersist, stall):
    attach(bpfpersist, "--duration", "1.5s")
    for _ in range(2):
        began = time.monotonic()
        early = stall.run("event", SHORT).pid
        status = wait_for_state(bpfpersist, "stopped")
        late = stall.run("event", SHORT).pid
        assert status["trigger"] is None and time.monotonic() - began > 0.5
        assert lead_up(bpfpersist, early) and not lead_up(bpfpersist, late)
        bpfpersist("start")


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--stop-on", "runq"], "threshold is missing"),
        (["--stop-on", "runq > 5"], "'5'"),
        (["--stop-on", "syscall(fsinc) > 1s"], "no system call 'fsinc'"),
        (["--stop-on", "io(nothing) > 1s"], "no disk 'nothing'"),
        (["--stop-on", "cpu-clock"], "only a tracepoint"),
        (["--stop-on", "sched:sched_swich"], "sched:sched_switch"),
        (["--stop-on", "sched:sched_switch if nothing == 1"], "nothing"),
        (["--stop-on", "syscalls:*"], "at most 64"),
        (["--duration", "0"], "--duration"),
        (["--post-trigger", "soon"], "--post-trigger"),
    ],
)
@pytest.mark.host_only
def test_a_bad_trigger_is_refused_and_leaves_nothing(bpfpersist, options, cause):
    assert cause in bpfpersist.fails("attach", "--size", "32M", "proc", *options, status=2)
    assert not bpfpersist.pins()


@pytest.mark.host_only
def test_a_second_attach_cannot_change_the_triggers(bpfpersist):
    attach(bpfpersist, "--stop-on", "runq > 1h", "--stop-on", "io > 1h", "--duration", "1h")
    bpfpersist.attach("proc", "--stop-on", "IO>60m", "--stop-on", "runq > 1h", "--duration", "1h")
    bpfpersist.attach("signal")
    for option, value in ("--stop-on", "io > 1h"), ("--post-trigger", "1s"), ("--duration", "2h"):
        assert option in bpfpersist.fails("attach", "proc", option, value, status=2)
    assert bpfpersist.status()["stop_on"] == ["runq > 1h", "io > 1h"]


def would_fire(bpfpersist, *args):
    return bpfpersist("report", "--format", "json", *args).json()["tables"]["stop_on"]["rows"]


@pytest.mark.parametrize("kind", ["event", "runq", "blocked", "syscall", IO])
def test_report_tells_how_often_a_trigger_would_have_fired(bpfpersist, stall, kind):
    stall.prepare(kind)
    bpfpersist.attach("sched", "io", "syscalls:*_lseek", "syscalls:*_ppoll")
    pids = [stall.run(kind, length).pid for length in (LONG, SHORT, LONG)]
    stall.run("syscall" if kind == "blocked" else "event", LONG if kind == "blocked" else 1)
    never = TRIGGERS[kind].replace(str(THRESHOLD), "100000")
    triggers = ["--stop-on", TRIGGERS[kind], "--stop-on", never]

    for source in [], ["-i", bpfpersist.drain()]:
        often, rarely = would_fire(bpfpersist, *source, *triggers, "--comm", COMM)
        assert (often["fired"], rarely["fired"]) == (2, 0)
        assert often["seen"] == rarely["seen"] >= 3 and often["tid"] in pids
    if kind != "io":
        assert would_fire(bpfpersist, *triggers, "--comm", "nobody")[0]["fired"] == 0


@pytest.mark.host_only
def test_report_names_the_events_that_a_trigger_lacks(bpfpersist):
    bpfpersist.attach("sched:sched_switch")
    assert "attach sched" in bpfpersist.fails("report", "--stop-on", "runq > 1s")
    assert "attach io" in bpfpersist.fails("report", "--stop-on", "io > 1s")
    assert "oom:" in bpfpersist.fails("report", "--stop-on", "oom:mark_victim", status=2)
