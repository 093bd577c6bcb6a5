# SPDX-License-Identifier: GPL-2.0
"""Many commands at once, and a buffer that wraps a thousand times."""

import pytest

from harness.machine import wait_until
from harness.numbered import EVENT, PATHS, everything, made, total
from vm.architecture import TARGET

WRAPS = 1000
SOAK_TIMEOUT = 900  # seconds; an emulated arm64 on a busy host is slow


def at_once(machine, rounds, *lines):
    """Runs each line again and again, all at the same time."""
    loop = "for i in $(seq {}); do {} || {{ cat *.log; exit 1; }}; done"
    for job in [machine.spawn(loop.format(rounds, line)) for line in lines]:
        job.finish()


def test_many_commands_at_once_lose_and_repeat_nothing(machine, bpfpersist, numbered):
    rounds = 2 if machine.is_guest else 10
    numbered.attach("--size", "64M")
    flood = numbered.flood(pause_us=20_000)
    busy = "grep -q 'another drain' {0}.log"
    at_once(
        machine,
        rounds,
        *(f"bpfpersist drain -o {x}$i.data 2>{x}.log || {busy.format(x)}" for x in "ab"),
        *(f"bpfpersist mark {x}$i" for x in "ab"),
        *(
            f"bpfpersist attach {x} && bpfpersist detach {x}"
            for x in ("cpu-clock", "sched:sched_wakeup")
        ),
        "bpfpersist start",
        "bpfpersist status --all",
        "bpfpersist show --last 100ms",
    )
    expected = everything(made(flood.finish()))
    files = [*machine.run("ls $PWD/*.data").stdout.split(), bpfpersist.drain()]
    assert {tid: sorted(found) for tid, found in numbered.read(*files).items()} == expected
    status = bpfpersist.status()
    assert status["marks"] == 2 * rounds
    assert [event["name"] for event in status["events"] if event["attached"]] == [EVENT]


def test_commands_that_race_to_make_and_end_a_trace_leave_it_whole(machine, bpfpersist, numbered):
    attach = f"attach --size 8M --comm {numbered.comm}"
    commands = [f"{attach} {event}" for event in PATHS.values()]
    commands += ["detach --discard", "detach -o last", "stop", "start", "reset", "status", "show"]
    excuses = "no trace named|has been detached"
    lines = [f"bpfpersist {line} 2>$$.log || grep -E '{excuses}' $$.log" for line in commands]
    at_once(machine, 3 if machine.is_guest else 20, *lines)

    numbered.attach()
    bpfpersist("start")
    assert everything(numbered.run(100)) == numbered.drain()


def assert_rising(numbers):
    for found in numbers.values():
        assert found == sorted(set(found))


def interrupt_a_flood(bpfpersist, numbered):
    flood, files = numbered.flood(), []
    for command in ("stop", "start", "reset"):
        files.append(bpfpersist.drain())
        bpfpersist(command)
    files.append(bpfpersist.drain())
    flood.finish()
    since_reset = [files[-1], bpfpersist.drain()]
    earlier, later = numbered.read(*files[:-1]), numbered.read(*since_reset)
    assert_rising({tid: earlier.get(tid, []) + later.get(tid, []) for tid in earlier | later})
    counts = numbered.counts()
    assert total(later) + counts["lost"] == counts["fired"]


def drain_a_flood(bpfpersist, numbered, events):
    """Without a stop or a reset, the workload knows how many events there were."""
    bpfpersist("reset")
    flood, files = numbered.flood(), []
    for share in (0, events / 2, events):
        wait_until(lambda: numbered.counts()["overwritten"] >= share, "the wraps", SOAK_TIMEOUT)
        files.append(bpfpersist.drain())
    fired = sum(made(flood.finish()).values())
    numbers = numbered.read(*files, bpfpersist.drain())
    assert_rising(numbers)
    counts = numbered.counts()
    assert total(numbers) + counts["lost"] == counts["fired"] == fired


def soak(bpfpersist, numbered, path, wraps):
    size = bpfpersist.minimum_size()
    numbered.attach("--size", str(size), path=path)
    numbered.run(size // 8)
    capacity = numbered.counts()["held"]
    rounds = 1 if bpfpersist.machine.is_guest else 4
    for _ in range(rounds):
        interrupt_a_flood(bpfpersist, numbered)
        drain_a_flood(bpfpersist, numbered, wraps * capacity / rounds)


@pytest.mark.host_only
@pytest.mark.parametrize("path", PATHS)
def test_a_thousand_wraps(bpfpersist, numbered, path):
    soak(bpfpersist, numbered, path, WRAPS)


@pytest.mark.guest(kernel_args="preempt=full")
def test_a_thousand_wraps_under_full_preemption(machine, bpfpersist, numbered):
    """Only a guest's console shows whether the kernel warned."""
    # Debian's arm64 kernels cannot change their preemption, and soak as they are.
    assert "Dynamic Preempt: full" in machine.run("dmesg").stdout or not TARGET.is_x86
    soak(bpfpersist, numbered, "fast", WRAPS)
    bpfpersist("detach", "--discard")
    soak(bpfpersist, numbered, "generic", WRAPS // 10)
