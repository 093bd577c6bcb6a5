# SPDX-License-Identifier: GPL-2.0
"""Every event is held, overwritten or dropped, and the counts say which."""

import re

import pytest

from harness.numbered import EVENT, MODE_OPTIONS, PATHS, everything, total

in_every_mode = pytest.mark.parametrize("mode", MODE_OPTIONS)
on_both_paths = pytest.mark.parametrize("path", PATHS)


def tallies(counts):
    return {key: counts[key] for key in ("fired", "held", "overwritten", "dropped", "lost")}


@in_every_mode
@on_both_paths
def test_what_fits_is_all_held(numbered, mode, path):
    numbered.attach(*MODE_OPTIONS[mode], path=path)
    made = numbered.run(3000)
    assert tallies(numbered.counts()) == dict(
        fired=6000, held=6000, overwritten=0, dropped=0, lost=0
    )
    assert numbered.drain() == everything(made)


@on_both_paths
def test_overwriting_keeps_an_unbroken_run_of_the_newest(numbered, path):
    count = numbered.attach_small(path=path)
    numbered.run(count)
    counts, held = numbered.counts(), numbered.drain()
    gone = 2 * count - total(held)
    assert 0 < total(held) < gone
    assert tallies(counts) == dict(
        fired=2 * count, held=total(held), overwritten=gone, dropped=0, lost=gone
    )
    for numbers in held.values():
        assert numbers == list(range(count - len(numbers), count))


@pytest.mark.parametrize("mode", ["stop", "ringbuf"])
@on_both_paths
def test_a_full_buffer_keeps_an_unbroken_run_of_the_oldest(numbered, mode, path):
    count = numbered.attach_small(*MODE_OPTIONS[mode], path=path)
    numbered.run(count)
    counts, held = numbered.counts(), numbered.drain()
    gone = 2 * count - total(held)
    assert 0 < total(held) < gone
    assert tallies(counts) == dict(
        fired=2 * count, held=total(held), overwritten=0, dropped=gone, lost=gone
    )
    for numbers in held.values():
        assert numbers == list(range(len(numbers)))


@in_every_mode
def test_a_drain_makes_room_and_what_it_wrote_is_not_lost(numbered, mode):
    count = numbered.attach_small(*MODE_OPTIONS[mode])
    written = 0
    for _ in range(3):
        made = numbered.run(count)
        held = numbered.drain()
        assert held and set(held) <= set(made)
        written += total(held)
    counts = numbered.counts()
    assert counts["fired"] == 6 * count
    assert counts["fired"] == counts["held"] + counts["overwritten"] + counts["dropped"]
    assert counts["lost"] == counts["fired"] - written


def test_one_busy_cpu_may_use_the_whole_buffer(bpfpersist, numbered):
    size = 32 * bpfpersist.minimum_size()
    numbered.attach("--size", str(size))
    numbered.run(size // 8, threads=1)
    buffer = bpfpersist.status()["buffer"]
    assert numbered.counts()["overwritten"] > 0
    assert 0.8 * buffer["size"] < buffer["used"] <= buffer["size"] <= size


@in_every_mode
def test_each_event_type_has_counts_of_its_own(bpfpersist, numbered, perf, mode):
    count = numbered.attach_small(*MODE_OPTIONS[mode])
    bpfpersist.attach("raw_syscalls:sys_exit")
    numbered.run(count)
    events = bpfpersist.status()["events"]
    written = [sample.event for sample in perf.script(bpfpersist.drain(), on_host=True)]
    assert len(events) == 2
    for counts in events:
        assert counts["fired"] == 2 * count
        assert counts["held"] == written.count(counts["name"])
        assert counts["overwritten"] + counts["dropped"] == counts["fired"] - counts["held"]


@in_every_mode
def test_perf_reads_the_losses_where_they_happened(bpfpersist, numbered, perf, mode):
    count = numbered.attach_small(*MODE_OPTIONS[mode])
    numbered.run(count, threads=1)
    lost, path = numbered.counts()["lost"], bpfpersist.drain()

    stats = perf("report", "--stats", "-i", path).stdout.partition(f"{EVENT} stats:")[2]
    assert re.findall(r"LOST_SAMPLES events: +(\d+)", stats)[:1] == [str(lost)]

    lines = perf("script", "--show-lost-events", "-F", "time,event", "-i", path).stdout.splitlines()
    gap = lines[0] if mode == "overwrite" else lines[-1]
    assert gap.endswith(f"PERF_RECORD_LOST lost {lost}")


@on_both_paths
@pytest.mark.parametrize("state", ["recording", "stopped"])
def test_a_perf_record_beside_us_loses_nothing(bpfpersist, numbered, perf, path, state):
    numbered.attach(path=path)
    if state == "stopped":
        bpfpersist("stop")
    with perf.record("-e", numbered.event, "--filter", f'comm == "{numbered.comm}"') as reference:
        made = numbered.run(2000)
    assert numbered.read(reference) == everything(made)
