# SPDX-License-Identifier: GPL-2.0
"""stop, start, reset, mark and detach, and several traces at once."""

import pytest

from harness.machine import wait_until
from harness.numbered import MODE_OPTIONS, PATHS, Numbered, everything, total

EXIT = "raw_syscalls:sys_exit"

on_both_paths = pytest.mark.parametrize("path", PATHS)


@on_both_paths
def test_a_stopped_trace_keeps_its_events_and_adds_none(bpfpersist, numbered, path):
    numbered.attach(path=path)
    before = numbered.run(100)
    bpfpersist("stop")
    bpfpersist("stop")
    assert bpfpersist.status()["state"] == "stopped"
    numbered.run(100)
    bpfpersist("start")
    bpfpersist("start")
    assert bpfpersist.status()["state"] == "recording"
    after = numbered.run(100)
    assert numbered.counts()["fired"] == 400
    assert numbered.drain() == everything(before | after)


def test_100_quick_restarts_record_each_event_once(machine, bpfpersist, numbered):
    generic = Numbered(bpfpersist)
    numbered.attach()
    generic.attach(path="generic")
    machine.run("for _ in {1..100}; do bpfpersist stop && bpfpersist start || exit; done")
    for workload in (numbered, generic):
        made = workload.run(1000)
        assert workload.counts()["fired"] == 2000
        assert workload.drain() == everything(made)


@pytest.mark.guest_only
def test_stop_takes_the_fast_path_off_its_tracepoints(machine, bpfpersist):
    """So it costs nothing. Only in a guest is every link on the machine ours."""

    def hooked():
        return {link.get("tp_name") for link in machine.run(["bpftool", "-j", "link"]).json()}

    hot = {"sched_switch", "sched_waking", "sys_enter", "sys_exit", "block_rq_issue"}
    bpfpersist.attach("sched", "syscalls", "block:block_rq_issue")
    assert hot <= hooked()
    bpfpersist("stop")
    assert not hot & hooked()
    bpfpersist("start")
    assert hot <= hooked()


@pytest.mark.guest_only
def test_detach_frees_every_kernel_object(machine, bpfpersist):
    def objects(kind):
        return {entry["id"] for entry in machine.run(["bpftool", "-j", kind]).json()}

    bpfpersist.attach("io", "sched", "syscalls")
    ours = {kind: objects(kind) for kind in ("link", "prog", "map")}
    assert all(ours.values())
    bpfpersist("detach", "--discard")
    for kind, ids in ours.items():
        wait_until(lambda: not ids & objects(kind), f"the last {kind} to go")


@pytest.mark.parametrize("mode", MODE_OPTIONS)
def test_reset_empties_a_full_buffer_and_goes_on_recording(bpfpersist, numbered, mode):
    numbered.run(numbered.attach_small(*MODE_OPTIONS[mode]))
    assert numbered.counts()["lost"] > 0
    bpfpersist("reset")
    counts = numbered.counts()
    assert [counts[key] for key in ("fired", "held", "overwritten", "dropped", "lost")] == [0] * 5
    made = numbered.run(100)
    assert numbered.counts()["fired"] == 200
    assert numbered.drain("--all") == everything(made)


def test_reset_leaves_a_stopped_trace_stopped(bpfpersist, numbered):
    numbered.attach()
    bpfpersist("stop")
    bpfpersist("reset")
    numbered.run(100)
    assert bpfpersist.status()["state"] == "stopped"
    assert numbered.counts()["fired"] == 0


def test_reset_during_a_flood_leaves_the_counts_exact(bpfpersist, numbered):
    numbered.attach()
    flood = numbered.flood(pause_us=2000)
    for _ in range(3):
        bpfpersist("reset")
    wait_until(lambda: numbered.counts()["fired"], "events after the reset")
    flood.finish()
    counts, held = numbered.counts(), numbered.drain()
    assert counts["fired"] == counts["held"] == total(held)
    for numbers in held.values():
        assert numbers == list(range(numbers[0], numbers[-1] + 1))


@pytest.mark.parametrize("buffer", ["percpu", "ringbuf"])
def test_a_mark_stands_in_its_place_in_the_timeline(bpfpersist, numbered, perf, buffer):
    numbered.attach("--buffer", buffer)
    numbered.run(3, threads=1)
    bpfpersist("mark", "deploy 42 begins")
    numbered.run(2, threads=1)
    marked = ["deploy 42 begins" in sample.text for sample in perf.script(bpfpersist.drain())]
    assert marked == [False, False, False, True, False, False]


@on_both_paths
def test_events_come_and_go_and_their_records_stay(bpfpersist, numbered, perf, path):
    numbered.attach(path=path)
    numbered.run(10, threads=1)
    bpfpersist.attach(EXIT)
    numbered.run(20, threads=1)
    bpfpersist("detach", numbered.event)
    numbered.run(40, threads=1)
    numbered.attach(path=path)
    numbered.run(80, threads=1)
    events = [sample.event for sample in perf.script(bpfpersist.drain())]
    calls_per_event = {"fast": 1, "generic": 2}[path]
    assert (events.count(numbered.event), events.count(EXIT)) == (110, 140 * calls_per_event)


def test_a_link_that_is_still_closing_records_nothing(machine, bpfpersist, numbered):
    """The kernel takes its time over a classic link, for which a second pin stands in here."""
    bpfpersist.attach(numbered.event, "--stacks", "--comm", numbered.comm)
    (link,) = (pin for pin in bpfpersist.pins() if pin.endswith("_classic"))
    machine.run(["ln", link, link.replace("e0_classic", "closing")])
    bpfpersist("detach", numbered.event)
    numbered.attach(path="fast")
    made = numbered.run(100)
    assert numbered.drain() == everything(made)


def test_detaching_an_event_that_is_not_traced_changes_nothing(bpfpersist, numbered):
    numbered.attach()
    result = bpfpersist("detach", "sched:sched_switch", check=False)
    assert result.status != 0 and "sched:sched_switch" in result.stderr
    assert everything(numbered.run(10)) == numbered.drain()


def test_named_traces_are_independent(bpfpersist):
    first, second = (Numbered(bpfpersist.named(name)) for name in ("first", "second"))
    first.attach()
    second.attach()
    both = first.run(100)
    first.tracer("stop")
    only_second = first.run(100)
    assert first.drain() == everything(both)
    first.tracer("detach")
    after_detach = first.run(100)
    assert second.drain() == everything(both | only_second | after_detach)


def test_detach_refuses_to_lose_a_trace_that_was_never_drained(bpfpersist, numbered):
    numbered.attach()
    made = numbered.run(100)
    drained = numbered.counts()["held"]
    message = bpfpersist.fails("detach")
    assert "--discard" in message and "-o" in message
    assert bpfpersist.status()["state"] == "recording"
    assert numbered.drain() == everything(made)
    numbered.run(100)
    later = numbered.counts()["held"] - drained
    assert f"dropped {later} events recorded since the last drain" in bpfpersist("detach").stderr
    assert bpfpersist.pins() == []


def test_detach_needs_no_option_for_an_empty_trace(bpfpersist, numbered):
    numbered.attach()
    bpfpersist("detach")
    assert bpfpersist.pins() == []


def test_detach_drains_first_and_keeps_the_trace_if_that_fails(machine, bpfpersist, numbered):
    numbered.attach()
    made = numbered.run(100)
    assert "missing/data" in bpfpersist.fails("detach", "-o", "missing/data")
    bpfpersist("detach", "-o", "data")
    assert bpfpersist.pins() == []
    assert numbered.read(machine.path("data")) == everything(made)
