# SPDX-License-Identifier: GPL-2.0
"""Stacks on tracepoints: whole, never mixed up, and free of the process's data."""

import re
import struct
from collections import Counter
from itertools import groupby

import pytest
from stacks import PROBE, callers, frames, in_kernel, number, probes, show_on_host

SECRET = 0x5EC2E7C0FFEE


def spelled(event):
    return int("".join(name[-1] for name in reversed(callers(event)) if "bit_" in name), 2)


def last_nap(machine, bpfpersist):
    pid = machine.run(["shares", "switches", 1]).pid
    return bpfpersist.show("--pid", pid, "--filter", f"prev_pid == {pid} && prev_state == 1")[-1]


@pytest.mark.parametrize("buffer", ["percpu", "ringbuf"])
def test_a_stack_has_the_kernel_and_then_the_process(machine, bpfpersist, buffer):
    bpfpersist.attach("-g", "sched:sched_switch", "--buffer", buffer)
    event = last_nap(machine, bpfpersist)
    halves = [in_kernel(file) for _, file in frames(event)]
    assert halves == sorted(halves, reverse=True) and halves[0]
    assert not any(symbol.startswith("bpf_") for symbol, _ in frames(event))
    # On x86 the C library has no frame pointers, which hides its caller. In a guest the last nap
    # can be over before the task has left the CPU.
    assert callers(event) in (["least"], ["nap", "least"], ["most"], ["nap", "most"])


@pytest.mark.parametrize("half", ["kernel", "user"])
def test_half_a_stack_can_be_asked_for(machine, bpfpersist, half):
    bpfpersist.attach(f"sched:sched_switch/stacks={half}/")
    event = last_nap(machine, bpfpersist)
    assert {in_kernel(file) for _, file in frames(event)} == {half == "kernel"}


def test_a_deep_stack_keeps_its_innermost_frames(machine, bpfpersist):
    bpfpersist.attach("-g", PROBE)
    [event] = probes(bpfpersist, machine.run(["stacks", "recurse", 500]).pid)
    assert callers(event) == ["recurse"] * 126


def test_no_stack_of_a_hundred_thousand_is_swapped_or_dropped(machine, bpfpersist):
    count = 100_000
    bpfpersist.attach(f"{PROBE}/stacks=user/")
    pid = machine.run(["stacks", "maze", count]).pid
    assert bpfpersist.counts(PROBE)["lost"] == 0
    text = show_on_host(machine, bpfpersist.drain("--pid", pid))
    seen = Counter()
    for event in text.split("offset: ")[1:]:
        tag = int(event.partition(",")[0], 16)
        assert int("".join(reversed(re.findall(r"\tbit_([01])", event))), 2) == tag
        seen[tag] += 1
    assert seen == {tag: 1 + (tag % 8 == 0) for tag in range(count)}


def test_stacks_are_right_after_the_buffer_wraps(machine, bpfpersist):
    bpfpersist.attach("-g", PROBE, "--size", "512K")
    pid = machine.run(["stacks", "maze", 20_000]).pid
    events = probes(bpfpersist, pid)
    assert bpfpersist.counts(PROBE)["overwritten"] > 0 and len(events) > 1000
    assert all(spelled(event) == number(event["fields"]["offset"]) for event in events)


def test_a_repeated_stack_is_stored_once(machine, bpfpersist):
    def bytes_per_event(name, spec):
        trace = bpfpersist.named(name)
        trace.attach(spec, "--filter", "fd == 987654")
        server = machine.spawn(["stacks", "serve"])
        server.send("x" * 5000)
        server.finish()
        return trace.status()["buffer"]["used"] / trace.counts(PROBE)["held"]

    whole = bytes_per_event("whole", f"{PROBE}/stacks/")
    assert whole == pytest.approx(bytes_per_event("half", f"{PROBE}/stacks=user/"), abs=1.5)


def test_the_data_of_a_process_is_not_taken_for_frames(machine, bpfpersist, perf):
    bpfpersist.attach("-g", PROBE)
    with perf.record("-g", "-e", PROBE) as reference:
        pid = machine.run(["stacks", "stray"]).pid
    [event] = probes(bpfpersist, pid)
    assert callers(event) == ["stray"] and frames(event)[-1][0] == "main"
    assert struct.pack("Q", SECRET) in machine.read(reference)
    assert struct.pack("Q", SECRET) not in machine.read(bpfpersist.drain())


def test_stacks_outlast_a_second_attach_without_them(machine, bpfpersist, perf):
    bpfpersist.attach("-g", PROBE)
    first = machine.run(["stacks", "recurse", 0]).pid
    bpfpersist("detach", PROBE)
    bpfpersist.attach(PROBE)
    second = machine.run(["stacks", "recurse", 0]).pid
    saved = ["-i", bpfpersist.drain()]
    assert [callers(event) for event in probes(bpfpersist, first, *saved)] == [["recurse"]]
    assert [event["stack"] for event in probes(bpfpersist, second, *saved)] == [[]]


def test_stacks_equal_those_of_perf_record(machine, bpfpersist, perf):
    def stacks(path):
        samples = perf.script(path, "--pid", str(pid), stacks=True)
        # On arm64 perf adds the link register, which may repeat the caller.
        runs = (groupby((f.symbol, f.file) for f in sample.stack) for sample in samples)
        return Counter(tuple(frame for frame, _ in run) for run in runs)

    bpfpersist.attach("-g", "sched:sched_switch", "--filter", "prev_state == 1")
    with perf.record("-g", "-e", "sched:sched_switch", "--filter", "prev_state == 1") as reference:
        pid = machine.run(["shares", "switches", 10]).pid
    ours = stacks(bpfpersist.drain("--pid", pid))
    assert ours == stacks(reference) and ours.total() > 0


def test_perf_sched_timehist_prints_the_stacks(machine, bpfpersist, perf):
    bpfpersist.attach("offcpu")
    pid = machine.run(["shares", "switches", 10]).pid
    output = perf(
        "sched", "timehist", "--max-stack", 20, "-p", pid, "-i", bpfpersist.drain()
    ).stdout
    assert re.search(r"do_nanosleep <- .* <- most <- main", output), output


def test_perf_lock_contention_names_callers(machine, bpfpersist, perf):
    bpfpersist.attach("lock")
    machine.run(["contend"])
    # perf 6.12 skips four frames by default, and so the caller, in its own recordings too.
    result = perf("lock", "contention", "--stack-skip", 3, "-i", bpfpersist.drain())
    assert re.search(r"rwsem:W +\w*(mmap|munmap)\w*\+0x", result.stdout + result.stderr), result
