# SPDX-License-Identifier: GPL-2.0
"""Machines of unusual shape, and what happens to one while a trace runs."""

import re
from datetime import datetime

import pytest

from harness import TRACEFS
from harness.machine import wait_until, with_own_mounts
from harness.numbered import EVENT, PATHS, everything, made

MIB = 2**20
DAY = 86400


@pytest.mark.guest_only
@pytest.mark.parametrize("path", PATHS)
def test_a_cpu_that_goes_and_returns_loses_nothing(machine, numbered, perf, path):
    switch = "/sys/devices/system/cpu/cpu1/online"
    machine.defer(f"echo 1 > {switch}")
    # A classic link's perf event is on the CPU that made it.
    attach = ["bpfpersist", "attach", "--size", "32M", "--comm", numbered.comm, PATHS[path]]
    machine.run(["taskset", "-c", 1, *attach])
    numbered.event = PATHS[path]
    flood = numbered.flood(pause_us=20_000)
    wait_until(lambda: numbered.tracer.show("--cpu", 1), "the flood to reach the CPU")
    machine.run(f"for i in 1 2 3; do echo 0 > {switch}; echo 1 > {switch}; done; echo 0 > {switch}")
    while_offline = numbered.tracer.drain()
    machine.write(switch, "1")
    expected = everything(made(flood.finish()) | numbered.run(100))
    afterwards = numbered.tracer.drain()
    assert numbered.read(while_offline, afterwards) == expected
    assert {sample.cpu for sample in perf.script(afterwards, on_host=True)} == {0, 1}


@pytest.mark.guest("6.12", cpus=128, kernel_args="maxcpus=2")
def test_absent_cpus_take_no_memory_beyond_the_size(machine, bpfpersist, numbered):
    assert machine.read_text("/sys/devices/system/cpu/possible") == "0-127\n" and machine.cpus == 2
    size = 16 * MIB
    numbered.attach("--size", str(size))
    numbered.run(size // 16)
    status = bpfpersist.status()
    maps = {m["name"]: m["bytes_memlock"] for m in machine.run(["bpftool", "-j", "map"]).json()}
    # The scope takes 4 MiB, for a byte per possible task.
    assert sum(maps.values()) < size + status["tracking"]["size"] + 5 * MIB, maps
    assert status["total"]["overwritten"] and status["buffer"]["used"] > 0.8 * size


def test_cpus_after_a_gap_in_the_numbers_are_recorded(machine, bpfpersist, numbered):
    """arm64 leaves out the number of a CPU that it cannot set up."""
    last = machine.cpus - 1
    machine.write("possible", f"{last}\n")
    script = f"""mount --bind possible /sys/devices/system/cpu/possible
        bpfpersist attach --size 32M --cpu {last} --comm {numbered.comm} {EVENT}"""
    machine.run(with_own_mounts(script))
    counts = made(machine.run(["taskset", "-c", last, "numbered", numbered.comm, 1, 100]))
    assert numbered.drain() == everything(counts)


@pytest.mark.guest()
def test_every_tracepoint_fits_in_1024_descriptors(machine, bpfpersist, numbered):
    def limited(command):
        return machine.run(f"ulimit -n 1024; bpfpersist {command}")

    numbered.attach()
    expected = everything(numbered.run(100))
    limited("stop")
    limited("attach '*:*'")
    assert len(limited("status --json").json()["events"]) > 1024
    limited("detach -o data")
    assert numbered.read(machine.path("data")) == expected


@pytest.mark.guest_only
@pytest.mark.parametrize("step", [DAY, -DAY])
def test_a_step_of_the_wall_clock_keeps_the_order_and_corrects_the_times(
    machine, bpfpersist, numbered, step
):
    def now():
        return int(machine.run(["date", "+%s"]).stdout)

    began = now()
    numbered.attach()
    first = numbered.run(100)
    assert numbered.drain() == everything(first)
    machine.run(f"date -s @$(($(date +%s) + {step}))")
    machine.defer(f"date -s @$(($(date +%s) - {step}))")
    second = numbered.run(100)
    assert numbered.drain() == everything(second)
    assert numbered.drain("--all", "--last", "1h") == everything(first | second)
    span = bpfpersist.status()["span"]
    start, end = (datetime.fromisoformat(span[key]).timestamp() for key in ("first", "last"))
    # date sets whole seconds.
    assert began + step - 1 <= start < end <= now() + 1


@pytest.mark.guest_only
def test_the_events_of_an_unloaded_module_stay_readable(machine, bpfpersist, perf):
    event = "xfs:xfs_buf_init"
    machine.run(["modprobe", "xfs"])
    bpfpersist.attach(event)
    mount = machine.run("truncate -s 1M zeros; mount -t xfs -o loop zeros .", check=False)
    held = bpfpersist.counts(event)["held"]
    assert mount.status and held
    assert "in use" in machine.run(["modprobe", "-r", "xfs"], check=False).stderr
    bpfpersist("detach", event)
    machine.run("until modprobe -r xfs; do sleep 0.1; done")

    assert [shown["event"] for shown in bpfpersist.show()] == [event] * held
    samples = perf.script(bpfpersist.drain())
    assert [(s.event, s.text[:6]) for s in samples] == [(event, "dev 7:")] * held


@pytest.mark.guest_only("6.12")  # 6.1 does not give an id out twice
def test_events_that_had_one_id_in_turn_stay_apart(machine, bpfpersist, perf):
    def mount_nothing():
        machine.run("truncate -s 1M zeros; mount -t xfs -o loop zeros .", check=False)

    event = "xfs:xfs_buf_init"
    machine.run("modprobe -r null_blk; modprobe xfs")
    first_id = machine.read_text(f"{TRACEFS}/events/xfs/xfs_buf_init/id").strip()
    bpfpersist.attach(event)
    mount_nothing()
    bpfpersist("detach", event)
    machine.defer("modprobe -r null_blk")
    machine.run("until modprobe -r xfs; do sleep 0.1; done; modprobe -a null_blk xfs")
    heir = machine.run(f"cd {TRACEFS}/events; grep -lx {first_id} xfs/*/id nullb/*/id").stdout
    heir = ":".join(heir.split("/")[:2])
    assert heir != event
    bpfpersist.attach(event, heir)
    mount_nothing()
    bpfpersist("detach", event, heir)

    live, path = bpfpersist.show(), bpfpersist.drain()
    assert len({shown["pid"] for shown in live if shown["event"] == event}) == 2
    assert bpfpersist.show("-i", path) == live
    samples = perf.script(path)
    assert [s.event for s in samples] == [shown["event"] for shown in live]
    assert all("bno 0x" in s.text or "daddr 0x" in s.text for s in samples if s.event == event)


@pytest.mark.guest_only
def test_the_calls_of_a_32_bit_task_have_its_names_and_arguments(machine, bpfpersist, perf):
    events = [EVENT, "raw_syscalls:sys_exit"]
    bpfpersist.attach(*events, "syscalls:*", "--comm", "compat")
    with perf.record("-e", ",".join(events)) as theirs:
        pid = machine.run(["compat"]).pid

    def calls(path):
        return [s for s in perf.script(path) if s.pid == pid and s.comm == "compat"][-3:]

    assert calls(bpfpersist.drain()) == calls(theirs)
    lines = bpfpersist("show").stdout.splitlines()
    assert "write(" in lines[-3] and "0x2000, 0x3000, 0x4000, 0x5000, 0x6000)" in lines[-3], lines
    assert "write = -9 (EBADF)" in lines[-2] and "exit(" in lines[-1], lines
    assert re.search(r"\bwrite\b", bpfpersist("report", "syscalls").stdout)
