# SPDX-License-Identifier: GPL-2.0
"""What it costs to leave `flight` on with two triggers, and how far back it then reaches."""

import time
from functools import partial

from harness import BUILD, ROOT
from harness.machine import Machine

from . import tracers
from .cost import Workload, added, loop
from .measure import Trials, measure, milliseconds

# Thresholds that no workload reaches, so that the trace goes on recording.
FLIGHT = ["flight", "--stop-on", "io > 1m", "--stop-on", "runq > 1m"]
BUFFER_MIB = 256


def build(machine: Machine) -> Workload:
    """Without optimisation, so that processes come and go as often as they can."""
    make = ["make", "-s", "-C", ROOT, f"-j{machine.cpus}", "CFLAGS=-O0"]
    return lambda: milliseconds(
        machine, ["env", "-u", "MAKEFLAGS", *make, f"BUILD={machine.new_path('build')}"]
    )


def fio(machine: Machine) -> Workload:
    """Random reads from the disk that holds the build directory. Gives the time of one in us."""
    path = f"{BUILD}/flight.fio"
    machine.defer(["rm", "-f", path])
    machine.run(["dd", "if=/dev/urandom", f"of={path}", "bs=1M", "count=64", "conv=fsync"])
    job = "--rw=randread --direct=1 --ioengine=libaio --iodepth=4 --time_based --runtime=500ms"
    command = ["fio", "--name=bench", f"--filename={path}", *job.split(), "--output-format=json"]
    return lambda: 1e6 / float(machine.run(command).json()["jobs"][0]["read"]["iops"])


def record(machine: Machine, workload: Workload) -> tuple[float, float]:
    """Gives the workload's result, and the minutes that the buffer would hold of it."""
    runner = tracers.bpfpersist(machine, FLIGHT, BUFFER_MIB)
    result = workload()
    status = runner.status()
    assert status["state"] == "recording" and not status["unwatched"], status
    return result, status["buffer"]["lasts_ns"] / 60e9


def contest(machine: Machine, workload: Workload) -> Trials:
    """The range of "nothing" is the noise."""

    def alone() -> float:
        time.sleep(0.2)  # the kernel removes the previous trace's probes in the background
        return workload()

    return {"attach flight": lambda: record(machine, workload)[0], "nothing": alone}


@measure("ms for a build of bpfpersist, with an io and a runq trigger", ratio={"nothing": 0.99})
def flight_build(machine: Machine) -> Trials:
    return contest(machine, build(machine))


@measure("us per read of fio, with an io and a runq trigger", ratio={"nothing": 0.99})
def flight_fio(machine: Machine) -> Trials:
    return contest(machine, fio(machine))


@measure(f"minutes of history that flight holds in {BUFFER_MIB}M (more is better)")
def flight_history(machine: Machine) -> Trials:
    def minutes(workload: Workload) -> float:
        return record(machine, workload)[1]

    idle = partial(milliseconds, machine, ["sleep", "2"])
    workloads = {"build": build(machine), "fio": fio(machine), "idle": idle}
    return {name: partial(minutes, workload) for name, workload in workloads.items()}


@measure("ns added per sched_switch, with its wakeup, by flight")
def flight_switch(machine: Machine) -> Trials:
    def trial(arguments: list[str]) -> float:
        start = partial(tracers.bpfpersist, machine, arguments)
        return added(machine, loop(machine, "switch", 2), start)

    return {"with triggers": partial(trial, FLIGHT), "without": partial(trial, FLIGHT[:1])}
