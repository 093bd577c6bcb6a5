# SPDX-License-Identifier: GPL-2.0
"""Task names stay right when the records that first named them are long gone."""

import re

import pytest

from harness.numbered import EVENT

PATH_OPTIONS = {"fast": [], "generic": ["--stacks"]}
SPELLED = re.compile(r"NR \d+ \(636875726e, (\w+), (\w+), (\w+), 0, 0\)")


@pytest.mark.parametrize("path", PATH_OPTIONS)
def test_names_survive_wraps_renames_and_reused_ids(machine, bpfpersist, perf, path):
    # An emulated CPU makes fewer tasks, which talk more to wrap the buffer as often.
    tasks, size = 2_500 if machine.is_guest else 50_000, 2 * bpfpersist.minimum_size()
    calls = 120 * size // tasks // {"fast": 4, "generic": 50}[path]  # least bytes per event
    churn = machine.spawn(["churn", tasks, calls])
    sizes = ["--size", size, "--tracking-size", size]
    bpfpersist.attach(EVENT, "--pid", churn.pid, *sizes, *PATH_OPTIONS[path])
    churn.send("\n")
    paths = [bpfpersist.drain("--keep") for _ in range(3)]
    assert int(churn.wait(timeout=600).stdout) == tasks // 5
    counts = bpfpersist.counts(EVENT)
    assert counts["path"] == path
    assert counts["overwritten"] > 100 * counts["held"]

    names = {}
    for drained in [*paths, bpfpersist.drain()]:
        for sample in perf.script(drained, on_host=True):
            assert sample.comm.startswith("churn"), sample
            if spelled := SPELLED.fullmatch(sample.text):
                serial, life, tid = (int(word, 16) for word in spelled.groups())
                assert (sample.comm, sample.tid) == (f"churn-{serial:07}-{life}", tid)
                assert sample.pid == (tid if serial % 5 == 4 else churn.pid)
                names.setdefault(tid, set()).add(sample.comm)
    assert max(map(len, names.values())) >= 4, "no id was seen with two owners"
