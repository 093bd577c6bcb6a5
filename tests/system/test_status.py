# SPDX-License-Identifier: GPL-2.0
"""What status tells people and programs."""

import re
import time
from datetime import datetime

import pytest

from harness.numbered import EVENT

HOUR_NS = 3600 * 10**9


def test_json_has_the_documented_keys(bpfpersist, numbered):
    numbered.attach("--size", "8M", "--when-full", "stop")
    numbered.run(100)
    status = bpfpersist("status", "--format", "json").json()
    buffer, [event] = status["buffer"], status["events"]
    assert (status["name"], status["state"], status["trigger"]) == ("default", "recording", None)
    assert (buffer["kind"], buffer["when_full"], buffer["size"]) == ("percpu", "stop", 8 * 2**20)
    assert 200 * 8 < buffer["used"] < 200 * 64
    expected = dict(name=EVENT, path="fast", fired=200, held=200, overwritten=0, dropped=0, lost=0)
    assert {key: event[key] for key in expected} == expected
    assert event["skipped"] == 0


def test_the_text_reads_at_a_glance(bpfpersist, numbered):
    numbered.attach("--size", "4M")
    bpfpersist.attach("raw_syscalls:sys_exit")
    numbered.run(1500)
    bpfpersist("stop")
    text = bpfpersist("status").stdout
    for pattern in (
        r"default, stopped",
        r"\[#+\.+\] [1-9]\d?% of 4M",
        r"6,000 events over \d",
        r"[\d,]+ events/s, at which the buffer lasts \d.*--size \d\S* holds an hour",
        rf"{EVENT} takes \d\d% of the room",
        r"\d{4}-\d\d-\d\d .* by root; cgroup /\S* pays",
        rf"{EVENT} +fast +3,000 +3,000 +0 +0 +0",
    ):
        assert re.search(pattern, text), text


def test_the_span_and_the_forecast_follow_from_the_events(machine, bpfpersist, numbered):
    began = int(machine.run(["date", "+%s"]).stdout)
    numbered.attach("--size", "8M")
    flood = numbered.flood(pause_us=5000)
    time.sleep(0.5)
    flood.finish()
    bpfpersist("stop")
    ended = int(machine.run(["date", "+%s"]).stdout)
    status, events = bpfpersist.status(), bpfpersist.show()

    span, buffer = status["span"], status["buffer"]
    assert (span["first_ns"], span["last_ns"]) == (events[0]["time_ns"], events[-1]["time_ns"])
    assert began <= int(datetime.fromisoformat(status["attached_at"]).timestamp()) <= ended
    seconds = len(events) / status["events_per_second"]
    assert (span["last_ns"] - span["first_ns"]) / 1e9 <= seconds <= ended - began + 1
    lasts_ns = seconds * 1e9 * buffer["size"] / buffer["used"]
    assert buffer["lasts_ns"] == pytest.approx(lasts_ns, rel=0.1)
    assert buffer["size_for_an_hour"] == pytest.approx(buffer["size"] * HOUR_NS / lasts_ns, rel=0.1)


def test_a_full_buffer_that_drops_events_says_so(bpfpersist, numbered):
    numbered.run(numbered.attach_small("--when-full", "stop"))
    text = bpfpersist("status").stdout
    assert "dropped until a drain" in text and "100%" in text
    assert f"{numbered.counts()['lost']:,} of " in text


def test_all_lists_every_trace(bpfpersist):
    assert bpfpersist("status", "--all", "--json").json() == []
    for name in ("first", "second"):
        bpfpersist.named(name).attach("sched:sched_switch")
    bpfpersist.named("second")("stop")
    expected = [["first", "recording"], ["second", "stopped"]]
    listed = bpfpersist("status", "--all", "--json").json()
    assert [[status["name"], status["state"]] for status in listed] == expected
    assert [row.split()[:2] for row in bpfpersist("status", "--all").stdout.splitlines()[1:]] == (
        expected
    )


def test_the_tracking_buffer_has_its_own_size_and_losses(machine, bpfpersist, numbered):
    size = bpfpersist.minimum_size()
    numbered.attach("--tracking-size", str(size))
    churn = machine.spawn(["churn", size // 32, 0])
    churn.send("\n")
    churn.wait()
    tracking = bpfpersist.status()["tracking"]
    assert tracking["size"] == size
    assert tracking["fired"] == tracking["held"] + tracking["overwritten"] + tracking["dropped"]
    assert tracking["lost"] > 0 == numbered.counts()["lost"]


def test_a_flood_of_events_evicts_nothing_from_the_tracking_buffer(bpfpersist, numbered):
    numbered.run(numbered.attach_small("--tracking-size", "16M"))
    tracking = bpfpersist.status()["tracking"]
    assert numbered.counts()["lost"] > 0 == tracking["lost"]
    assert tracking["held"] > 0
