# SPDX-License-Identifier: GPL-2.0
"""The BPF programs of other versions of clang pass each kernel's verifier, and record."""

import os

import pytest

from harness import BUILD
from harness.numbered import EVENT, everything

pytestmark = pytest.mark.native_only

FAST = (
    "sched sched:sched_wakeup sched:sched_stat_runtime sched:sched_migrate_task block:block_rq_* "
    "io syscalls syscalls:sys_*_sync signal:signal_generate"
)
STACKS = "sched:sched_switch/stacks/ syscalls:sys_enter_sync/stacks/ cpu-clock/freq=1,stacks/"
TRIGGERS = (
    "--stop-on runq>1h --stop-on blocked>1h --stop-on io>1h --stop-on syscall(sync)>1h "
    "--stop-on syscalls:sys_enter_reboot --post-trigger 1s"
)
# The verifier sees only the code that a trace's settings leave alive.
TRACES = {
    "fast": FAST,
    "filtered": f"{FAST} --filter common_pid>0 --cpu 0-1 --cgroup /",
    "stacks": f"{EVENT} {STACKS} {TRIGGERS}",
    "ringbuf": f"{EVENT} {STACKS} --buffer ringbuf",
}


@pytest.mark.parametrize("trace", TRACES)
@pytest.mark.parametrize("clang", os.environ["OTHER_CLANGS"].split())
def test_its_programs_load_and_record(machine, numbered, clang, trace):
    other = machine.write("other", (BUILD / clang / "bpfpersist").read_bytes())
    machine.run(["chmod", "+x", other])
    machine.run([other, "attach", "--size", "32M", "--comm", numbered.comm, *TRACES[trace].split()])
    counts = numbered.run(100)
    assert numbered.drain() == everything(counts)
