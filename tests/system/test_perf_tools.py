# SPDX-License-Identifier: GPL-2.0
"""perf's tools on a drain, beyond those in test_perf_agrees.py and test_any_event.py."""

import json
import re

import pytest

from harness.tracer import tracer

WORKLOAD = "echo name napper nap 0 child 1 nap 0 | actor"


@pytest.fixture(scope="module")
def drained(shared_machine):
    with shared_machine.workspace() as machine:
        with tracer(machine) as bpfpersist:
            bpfpersist.attach("offcpu")
            bpfpersist("mark", "begin")
            machine.run(WORKLOAD)
            path = bpfpersist.drain()
        yield path


def test_sched_map_names_the_task(drained, perf):
    assert re.search(r"=> (napper|actor):\d+", perf("sched", "-i", drained, "map").stdout)


def test_data_convert_gives_every_sample(drained, machine, perf):
    perf("data", "convert", "-i", drained, "--to-json", "samples.json")
    samples = json.loads(machine.read("samples.json").decode(errors="replace"))["samples"]
    assert len(samples) == len(perf.script(drained, on_host=True))
    assert "napper" in {sample["comm"] for sample in samples}


def test_script_prints_marks_and_what_became_of_tasks(drained, perf):
    text = perf("script", "-i", drained, "--show-task-events", "-G").stdout
    pid = re.search(r"PERF_RECORD_COMM: napper:(\d+)/", text)[1]
    assert "bpfpersist:mark: begin" in text
    for record in (f"FORK({pid}:{pid})", f"COMM exec: actor:{pid}/", f"EXIT({pid}:{pid})"):
        assert f"PERF_RECORD_{record}" in text


def test_the_kernels_build_id_is_listed(drained, machine, perf):
    notes = machine.read("/sys/kernel/notes")
    running = notes.partition(b"\x14\0\0\0\3\0\0\0GNU\0")[2][:20].hex()
    assert running and f"{running} [kernel.kallsyms]" in perf("buildid-list", "-i", drained).stdout


def test_what_inject_rewrote_is_read_as_a_file_of_perfs(drained, bpfpersist, perf):
    perf("inject", "-i", drained, "-o", "injected.data")
    before, after = (
        [
            (event["time_ns"], event["tid"], event["comm"], event["fields"])
            for event in bpfpersist.show("-i", path, "--comm", "napper")
        ]
        for path in (drained, "injected.data")
    )
    assert before and after == before


def test_lock_contention_has_waits_and_callers(machine, bpfpersist, perf):
    bpfpersist.attach("lock")
    machine.run(["contend"])
    table = perf("lock", "contention", "-i", bpfpersist.drain()).stderr
    assert re.search(r"^ +\d+ +[1-9][\d.]* [num]?s .* \w+\+0x\w+$", table, re.MULTILINE), table


def test_losses_are_told_where_and_for_what(numbered, perf):
    numbered.run(numbered.attach_small(), threads=1)
    lost = numbered.counts()["lost"]
    path = numbered.tracer.drain()
    stats = perf("report", "--stats", "-i", path).stdout
    assert lost and re.search(
        rf"sys_enter stats:\n.*\n *LOST_SAMPLES events: +{lost}\b", stats
    ), stats


@pytest.mark.parametrize("output", ["> empty.data", "| cat > empty.data"])
def test_an_empty_trace_is_a_valid_file(machine, bpfpersist, perf, output):
    bpfpersist.attach("oom:mark_victim")
    machine.run(f"bpfpersist drain {output}")
    assert perf("script", "-i", "empty.data").stdout == ""
    assert bpfpersist.show("-i", "empty.data") == []


def test_a_modules_function_in_a_field_is_named(machine, bpfpersist, perf, disk):
    bpfpersist.attach("workqueue:workqueue_queue_work", "--filter", 'comm == "dd"')
    machine.run(["dd", f"if={disk.device}", "of=/dev/null", "count=1", "iflag=direct"])
    bpfpersist("stop")
    path = bpfpersist.drain()
    assert any(re.search(r"function=loop_\w*workfn", sample.text) for sample in perf.script(path))
    assert bpfpersist.show("-i", path) == bpfpersist.show()
