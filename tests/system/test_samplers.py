# SPDX-License-Identifier: GPL-2.0
"""Sampled events: what they find, and how they live and die."""

import re

import pytest
from harness.machine import wait_until
from stacks import frames, in_kernel


def cpus_sampled(machine, bpfpersist, cpus):
    pids = [machine.run(["taskset", "-c", cpu, "shares", "cpu", 200]).pid for cpu in cpus]
    events = bpfpersist.show("--pid", ",".join(map(str, pids)))
    return {event["cpu"] for event in events if "most" in event["stack"][0]}


def set_online(machine, cpu, online):
    machine.run(f"echo {int(online)} > /sys/devices/system/cpu/cpu{cpu}/online")


@pytest.mark.parametrize(
    "spec, work, rounds",
    [
        ("page-faults", "faults", 1000),
        ("minor-faults/period=7/", "faults", 4000),
        ("cpu-clock/freq=997/", "cpu", 5000),
        ("task-clock/freq=997/", "cpu", 5000),
        ("context-switches", "switches", 100),
    ],
)
def test_perf_report_finds_the_shares_of_a_program_that_has_exited(
    machine, bpfpersist, perf, spec, work, rounds
):
    bpfpersist.attach("-g", spec)
    pid = machine.run(["shares", work, rounds]).pid
    path = bpfpersist.drain("--pid", pid)
    report = perf("report", "--stdio", "--children", "-g", "none", "-s", "sym", "-i", path).stdout
    share = {name: float(part) for part, name in re.findall(r"([\d.]+)% .*\[\.\] (\w+)", report)}
    assert share["most"] / (share["most"] + share["least"]) == pytest.approx(0.8, abs=0.05), report
    assert share["most"] + share["least"] > 80, report


def test_a_period_counts_events(machine, bpfpersist):
    bpfpersist.attach("page-faults/period=10/")
    pid = machine.run(["taskset", "-c", 0, "shares", "faults", 1000]).pid
    text = bpfpersist("show", "--pid", pid).stdout
    assert len(re.findall(r"period=10 (most|least)\+", text)) == pytest.approx(500, abs=25)


def test_modifiers_choose_the_kernel_or_the_process(machine, bpfpersist):
    bpfpersist.attach("-g", "cpu-clock/freq=997/u", "task-clock/freq=997/kD")
    pid = machine.run(["shares", "faults", 500 if machine.is_guest else 20000]).pid
    events = bpfpersist.show("--pid", pid)
    found = {(event["event"], in_kernel(frames(event)[0][1])) for event in events}
    assert found == {("cpu-clock:u", False), ("task-clock:k", True)}


def test_each_event_of_a_group_is_sampled(machine, bpfpersist):
    def sampled():
        pid = machine.run(["shares", "switches", 10]).pid
        return {event["event"] for event in bpfpersist.show("--pid", pid)}

    bpfpersist.attach("{page-faults,context-switches}")
    assert sampled() == {"page-faults", "context-switches"}
    bpfpersist("detach", "page-faults")
    assert sampled() == {"context-switches"}


def test_stop_ends_sampling_and_start_resumes_it_once(machine, bpfpersist):
    def samples():
        pid = machine.run(["shares", "faults", 100]).pid
        return len(re.findall(r" most\+", bpfpersist("show", "--pid", pid, check=False).stdout))

    bpfpersist.attach("page-faults")
    assert samples() == 400
    bpfpersist("stop")
    assert not [pin for pin in bpfpersist.pins() if "_link" in pin]
    assert samples() == 0
    bpfpersist("start")
    bpfpersist("start")
    assert samples() == 400


def test_status_has_the_times_of_a_sampler(bpfpersist):
    bpfpersist.attach("cpu")
    before, after = bpfpersist.counts("cpu-clock"), bpfpersist.counts("cpu-clock")
    assert after["path"] == "sampled" and after["dead_cpus"] == []
    assert after["time_running_ns"] == after["time_enabled_ns"] > before["time_enabled_ns"] > 0
    assert re.search(r"Sampler +cpu-clock ran for", bpfpersist("status").stdout)


@pytest.mark.guest(cpus=3, kernel_args="maxcpus=2")
def test_start_rearms_samplers_on_a_cpu_that_returned_and_on_a_new_one(machine, bpfpersist):
    bpfpersist.attach("cpu-clock/freq=997,stacks/")
    set_online(machine, 1, False)
    assert bpfpersist.counts("cpu-clock")["dead_cpus"] == []
    set_online(machine, 1, True)
    set_online(machine, 2, True)
    assert bpfpersist.counts("cpu-clock")["dead_cpus"] == [1, 2]
    assert "no samples on CPU 1,2; 'bpfpersist start'" in bpfpersist("status").stdout
    assert cpus_sampled(machine, bpfpersist, range(3)) == {0}
    bpfpersist("start")
    assert bpfpersist.counts("cpu-clock")["dead_cpus"] == []
    assert cpus_sampled(machine, bpfpersist, range(3)) == {0, 1, 2}


def test_cycles_are_sampled_or_the_missing_pmu_is_named(machine, bpfpersist, perf):
    if "not supported" in perf("stat", "-e", "cycles", "true").stderr:
        message = bpfpersist.fails("attach", "--size", "32M", "cycles:ppD", "-b")
        assert "no performance counters" in message and "cpu-clock" in message
        assert bpfpersist.pins() == []
    else:
        bpfpersist.attach("-g", "cycles/freq=997/")
        wait_until(lambda: cpus_sampled(machine, bpfpersist, [0]), "a sample of cycles")


@pytest.mark.parametrize(
    "spec, status, cause",
    [
        ("cpu-clock/freq=999999/", 1, "perf_event_max_sample_rate"),
        ("branches/period=1/", 2, "BTS"),
        ("intel_pt//", 2, "cannot persist"),
    ],
)
def test_a_sampler_that_cannot_work_leaves_the_trace_as_it_was(bpfpersist, spec, status, cause):
    bpfpersist.attach("page-faults/period=1000/")
    bpfpersist("stop")
    pins = bpfpersist.pins()
    assert cause in bpfpersist.fails("attach", spec, status=status)
    assert bpfpersist.pins() == pins
