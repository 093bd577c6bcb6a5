# SPDX-License-Identifier: GPL-2.0
"""trigger and wait, the guards, and the trigger in each output."""

import re

import pytest
from harness.machine import wait_until
from harness.stall import COMM, LONG, THRESHOLD, Staller

EVENT = "syscalls:sys_enter_lseek"
ON_EVENT = f"{EVENT} if offset > {THRESHOLD}"
NOTE = "bpfpersist:trigger"


def attach(bpfpersist, *options):
    bpfpersist.attach(EVENT, "--comm", COMM, *options)


def asleep(machine, job):
    """Waits until the job sleeps in epoll, and returns how often it has left a CPU."""

    def is_listening():
        descriptors = machine.run(f"cat /proc/{job.pid}/fdinfo/*", check=False).stdout
        state = machine.read_text(f"/proc/{job.pid}/status")
        return "inotify wd" in descriptors and "(sleeping)" in state

    wait_until(is_listening, "wait to sleep")
    return re.findall(r"ctxt_switches:\s+(\d+)", machine.read_text(f"/proc/{job.pid}/status"))


@pytest.mark.parametrize("buffer", ["percpu", "ringbuf"])
def test_any_trace_can_be_triggered_by_hand(machine, bpfpersist, buffer):
    attach(bpfpersist, "--buffer", buffer)
    before = Staller(machine).run("event", 1).pid
    caller = bpfpersist("trigger", "checkout", "took 4s").pid
    Staller(machine).run("event", 1)
    assert "earlier trigger" in bpfpersist("trigger", "again").stderr

    status = bpfpersist.status()
    assert status["state"] == "triggered"
    assert (status["trigger"]["text"], status["trigger"]["pid"]) == ("checkout took 4s", caller)
    assert [event["pid"] for event in bpfpersist.show()] == [before, before, caller]


def test_marks_and_triggers_keep_their_cpu(machine, bpfpersist):
    attach(bpfpersist, "--stop-on", ON_EVENT)
    mark, by_hand = bpfpersist.argv("mark", "here"), bpfpersist.argv("trigger")
    expected = []
    for cpu in (1, 0):
        for firing in (by_hand, ["stall", COMM, "event", LONG]):
            bpfpersist("start", "--discard")
            machine.run(["taskset", "-c", cpu, *mark])
            machine.run(["taskset", "-c", cpu, *firing])
            expected += [("bpfpersist:mark", cpu), (NOTE, cpu)]

    for source in ([], ["-i", bpfpersist.drain("--keep")]):
        notes = bpfpersist.show("-e", "bpfpersist:*", *source)
        assert [(n["event"], n["cpu"]) for n in notes if "text" in n["fields"]] == expected


def test_a_stopped_trace_cannot_be_triggered(bpfpersist):
    attach(bpfpersist)
    assert "1024" in bpfpersist.fails("trigger", "x" * 1025, status=2)
    bpfpersist("stop")
    assert "is stopped" in bpfpersist.fails("trigger")
    assert bpfpersist.status()["trigger"] is None


def test_waiters_sleep_without_polling_and_all_wake(machine, bpfpersist):
    attach(bpfpersist, "--stop-on", ON_EVENT, "--post-trigger", "20ms")
    waiters = [bpfpersist.spawn("wait") for _ in range(2)]
    switches = [asleep(machine, job) for job in waiters]
    machine.run(["sleep", "1.2"])
    assert [asleep(machine, job) for job in waiters] == switches
    Staller(machine).run("event", LONG)
    assert all(ON_EVENT in job.wait().stderr for job in waiters)
    bpfpersist("wait", "--timeout", "0")


def test_wait_ends_at_its_timeout_and_at_a_detach(machine, bpfpersist):
    attach(bpfpersist)
    assert "within 50" in bpfpersist.fails("wait", "--timeout", "50ms")
    job = bpfpersist.spawn("wait")
    asleep(machine, job)
    bpfpersist("detach")
    result = job.wait(check=False)
    assert result.status == 1 and "detached" in result.stderr


def test_wait_ends_with_the_duration(bpfpersist):
    attach(bpfpersist, "--duration", "100ms")
    bpfpersist("wait")
    armed = bpfpersist.named("armed")
    attach(armed, "--duration", "100ms", "--stop-on", ON_EVENT)
    assert "no trigger has fired" in armed.fails("wait")


def test_a_stop_ends_the_aftermath(machine, bpfpersist):
    attach(bpfpersist, "--post-trigger", "1h")
    job = bpfpersist.spawn("wait")
    asleep(machine, job)
    bpfpersist("trigger")
    assert bpfpersist.status()["state"] == "recording" and job.poll() is None
    bpfpersist.drain()
    bpfpersist("stop")
    job.wait()
    assert "not drained" in bpfpersist.fails("start")


def test_ten_triggers_give_ten_files(machine, bpfpersist, perf):
    attach(bpfpersist, "--stop-on", ON_EVENT)
    files = {}
    for _ in range(10):
        waiter = bpfpersist.spawn("wait")
        pid = Staller(machine).run("event", LONG).pid
        waiter.wait()
        files[pid] = bpfpersist.drain()
        bpfpersist("start")
    for pid, path in files.items():
        samples = perf.script(path, on_host=True)
        assert [(s.event, s.pid) for s in samples] == [(EVENT, pid), (EVENT, pid), (NOTE, pid)]
    assert [note["pid"] for note in bpfpersist.show() if note["event"] == NOTE] == list(files)
    assert bpfpersist.status()["triggers_fired"] == 10


@pytest.mark.host_only
def test_wait_still_wakes_after_more_triggers_than_its_ringbuf_holds(machine, bpfpersist):
    attach(bpfpersist, "--stop-on", "sched:sched_process_hang,oom:mark_victim")
    machine.run("for _ in {1..260}; do bpfpersist trigger; bpfpersist start --discard; done")
    job = bpfpersist.spawn("wait")
    asleep(machine, job)
    bpfpersist("trigger")
    job.wait()


@pytest.mark.parametrize("command", ["detach", "reset", "start"])
def test_an_undrained_trigger_is_guarded(bpfpersist, command):
    attach(bpfpersist)
    bpfpersist.drain()
    bpfpersist("trigger", "precious")
    bpfpersist.drain("--keep")
    message = bpfpersist.fails(command)
    assert "'precious'" in message and f"'{command} --discard'" in message
    assert bpfpersist.status()["state"] == "triggered"
    bpfpersist.drain()
    bpfpersist(command)

    other = bpfpersist.named("other")
    attach(other)
    other("trigger")
    other(command, "--discard")


def test_every_output_tells_of_the_trigger(machine, bpfpersist, perf):
    text = f"syscall(ppoll) > {THRESHOLD}ms"
    attach(bpfpersist, "--stop-on", text)
    Staller(machine).run("event", 1)
    machine.run(["sleep", "0.3"])
    pid = Staller(machine).run("syscall", LONG).pid
    trigger = bpfpersist.status()["trigger"]
    path = bpfpersist.drain()

    assert re.search(
        rf"Trigger +'{re.escape(text)}': [\d.]+m?s.*, for {COMM} \(tid {pid}\)",
        bpfpersist("status").stdout,
    )
    expected = {"text": text, "value": trigger["value_ns"], "pid": pid, "comm": COMM}
    for source in [], ["-i", path]:
        *events, note = bpfpersist.show(*source, "--around", "trigger", "--within", "200ms")
        assert (note["time_ns"], note["fields"]) == (trigger["time_ns"], expected)
        assert {event["pid"] for event in events} == {pid}
    assert perf.script(path)[-1].text == f"{text}: value={expected['value']} comm={COMM} pid={pid}"


def test_prometheus_gets_each_trace_and_hostile_text_stays_a_label(machine, bpfpersist):
    attach(bpfpersist)
    attach(bpfpersist.named("other"))
    Staller(machine).run("event", 1)
    bpfpersist("trigger", '"} 1\nevil\\')
    lines = bpfpersist("status", "--all", "--format", "prometheus").stdout.splitlines()

    label = r'\w+="(?:[^"\\]|\\[\\"n])*"'
    samples, metric = {}, None
    for line in lines:
        if line.startswith("# "):
            metric = line.split()[2]
        else:
            series, value = re.fullmatch(
                rf"({metric}{{{label}(?:,{label})?}}) (\S+)", line
            ).groups()
            assert series not in samples
            samples[series] = float(value)
    assert len(set(lines)) == len(lines)
    assert samples['bpfpersist_state{trace="default",state="triggered"}'] == 1
    assert samples['bpfpersist_state{trace="other",state="triggered"}'] == 0
    assert samples['bpfpersist_trigger_undrained{trace="default"}'] == 1
    assert samples[f'bpfpersist_events_fired_total{{trace="other",event="{EVENT}"}}'] == 2


def test_report_opens_with_the_trigger(machine, bpfpersist):
    attach(bpfpersist, "--stop-on", ON_EVENT)
    pid = Staller(machine).run("event", LONG).pid
    for source in [], ["-i", bpfpersist.drain()]:
        opening = " ".join(bpfpersist("report", *source).stdout.splitlines()[:3])
        assert f"'{ON_EVENT}' fired at" in opening and f"{COMM}[{pid}]" in opening
