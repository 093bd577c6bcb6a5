# SPDX-License-Identifier: GPL-2.0
"""A drain writes each event once, and marks nothing that did not arrive."""

import re
import signal

import pytest

from harness.machine import wait_until
from harness.numbered import MODE_OPTIONS, PATHS, everything, made, total


def drains_during(flood, bpfpersist, numbered):
    """Returns what the flood made and the files of several drains, the last after its end."""
    wait_until(lambda: numbered.counts()["fired"], "the flood to begin")
    paths = [bpfpersist.drain() for _ in range(3 if numbered.machine.is_guest else 8)]
    return made(flood.finish()), [*paths, bpfpersist.drain()]


def blocked_drain(machine):
    """A drain that has begun to write into a pipe, and the reader, which waits for a line."""
    machine.run(["mkfifo", "pipe"])
    reader = machine.spawn("{ head -c8 <&3; echo begun >&4; read; cat <&3; } 3<pipe 4>&1 >piped")
    drain = machine.spawn("exec bpfpersist drain >pipe")
    reader.wait_for_output("begun")
    return drain, reader


@pytest.mark.parametrize("mode", MODE_OPTIONS)
@pytest.mark.parametrize("path", PATHS)
def test_drains_during_a_flood_hold_each_event_once(machine, bpfpersist, numbered, path, mode):
    numbered.attach("--size", "64M", *MODE_OPTIONS[mode], path=path)
    flood = numbered.flood(pause_us=5000 if machine.is_guest else 500)
    counts, paths = drains_during(flood, bpfpersist, numbered)
    assert numbered.read(*paths) == everything(counts)
    assert numbered.counts()["lost"] == 0


@pytest.mark.parametrize("path", PATHS)
def test_a_drain_that_the_flood_laps_tears_nothing_and_counts_the_rest(bpfpersist, numbered, path):
    numbered.attach_small(path=path)
    flood = numbered.flood()
    wait_until(lambda: numbered.counts()["overwritten"], "the buffer to wrap")
    counts, paths = drains_during(flood, bpfpersist, numbered)
    written, status = numbered.read(*paths), numbered.counts()
    for numbers in written.values():
        assert numbers == sorted(set(numbers))
    assert status["fired"] == sum(counts.values())
    assert status["lost"] == status["fired"] - total(written) > 0


def test_a_drain_leaves_out_what_an_earlier_one_wrote_and_says_so(machine, bpfpersist, numbered):
    numbered.attach()
    first = everything(numbered.run(100))
    assert numbered.drain() == first
    second = everything(numbered.run(50))
    assert "--all" in bpfpersist("drain", "-o", "second").stderr
    assert numbered.read(machine.path("second")) == second
    assert numbered.drain("--all") == first | second
    assert numbered.drain() == {}


@pytest.mark.parametrize("options", [["--keep"], ["--last", "1h"]], ids=["keep", "selection"])
def test_keep_and_selections_leave_the_mark(numbered, options):
    numbered.attach()
    expected = everything(numbered.run(100))
    assert numbered.drain(*options) == expected
    assert numbered.drain() == expected


def test_a_second_drain_fails_at_once_and_stop_does_not_wait(machine, bpfpersist, numbered):
    numbered.attach()
    expected = everything(numbered.run(5000))
    drain, reader = blocked_drain(machine)
    assert "drain" in bpfpersist.fails("drain", "-o", "second")
    assert not machine.exists("second")
    bpfpersist("stop")
    assert drain.poll() is None
    reader.finish()
    drain.wait()
    assert numbered.read(machine.path("piped")) == expected


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("buffer", ["percpu", "ringbuf"])
def test_a_killed_drain_loses_nothing(machine, numbered, buffer, number):
    numbered.attach("--buffer", buffer)
    expected = everything(numbered.run(5000))
    drain, _ = blocked_drain(machine)
    drain.signal(number)
    assert drain.wait(check=False).status != 0
    assert numbered.drain() == expected


@pytest.mark.parametrize(
    "output, cause",
    [
        ("-o full/data", "No space left"),
        ("> full/data", "No space left"),
        ("> /dev/full", "No space left"),
        ("-o missing/data", "No such file"),
        ("| head -c100", "pipe"),
        ("> /dev/ptmx", "terminal"),
    ],
)
@pytest.mark.parametrize("buffer", ["percpu", "ringbuf"])
def test_a_drain_that_cannot_write_loses_nothing(machine, numbered, buffer, output, cause):
    machine.run(["mount", "-t", "tmpfs", "-o", "size=64k", "full", machine.mkdir("full")])
    machine.defer(["umount", "full"])
    numbered.attach("--buffer", buffer)
    expected = everything(numbered.run(5000))
    result = machine.run(f"bpfpersist drain {output}", check=False)
    assert result.status != 0 and cause in result.stderr, result
    assert numbered.drain() == expected


def test_a_small_drain_into_a_pipe_that_nobody_reads_loses_nothing(machine, numbered):
    """All of it may fit into the pipe, so that no write fails."""
    numbered.attach()
    expected = everything(numbered.run(5))
    pause = 4 if machine.is_guest else 1
    assert machine.run(f"bpfpersist drain | sleep {pause}", check=False).status != 0
    assert numbered.drain() == expected


@pytest.mark.parametrize("output", ["-o data", "> data"])
def test_a_file_is_private_and_has_the_seekable_layout(machine, numbered, output):
    numbered.attach()
    expected = everything(numbered.run(10))
    machine.run(f"bpfpersist drain {output}")
    assert machine.run(["stat", "-c%a", "data"]).stdout == "600\n"
    assert machine.read("data")[:16] == b"PERFILE2" + (104).to_bytes(8, "little")
    assert numbered.read(machine.path("data")) == expected


def test_an_existing_file_is_kept_as_old(machine, bpfpersist, numbered):
    numbered.attach()
    expected = everything(numbered.run(10))
    machine.write("data", "precious")
    bpfpersist("drain", "-o", "data")
    assert machine.read_text("data.old") == "precious"
    assert numbered.read(machine.path("data")) == expected


def test_a_long_drain_shows_progress_only_on_a_terminal(machine, numbered):
    numbered.attach()
    numbered.run(50_000)
    slow = "bpfpersist drain --keep | { head -c8; sleep 0.7; cat; } > /dev/null"
    on_terminal = machine.spawn(["script", "-qec", slow, "/dev/null"]).wait().stdout
    assert re.search(r"\r\[#* *\] +\d+% ", on_terminal), on_terminal
    assert "\r" not in machine.run(slow).stderr


def test_a_file_that_is_refused_keeps_its_mode(machine, bpfpersist):
    bpfpersist.attach("oom:mark_victim")
    assert machine.run("echo text > log; bpfpersist drain >> log", check=False).status == 1
    assert machine.run("stat -c %a log; cat log").stdout == "644\ntext\n"
