# SPDX-License-Identifier: GPL-2.0
"""The systemd units, and the script that they run. No test starts systemd itself."""

import shlex

import pytest
from harness import ROOT
from harness.stall import wait_for_state

pytestmark = pytest.mark.host_only

PACKAGING = f"{ROOT}/packaging"
SAVE = f"{PACKAGING}/bpfpersist-save"


def test_the_units_pass_verification(machine):
    units = [f"{PACKAGING}/{name}@.service" for name in ("bpfpersist", "bpfpersist-trigger")]
    assert machine.run(["systemd-analyze", "verify", "--man=no", *units]).stderr == ""


def test_the_example_attaches(machine, bpfpersist):
    words = shlex.split(machine.run(f'. {PACKAGING}/flight.conf; echo "$ATTACH"').stdout)
    bpfpersist("attach", *words)
    assert bpfpersist.status()["stop_on"] == ["io > 1s", "blocked > 10s"]


def test_each_trigger_is_saved_and_the_last_few_stay(machine, bpfpersist):
    directory = machine.mkdir(machine.new_path("saved files"))
    save = ["env", f"STATE_DIRECTORY={directory}", "KEEP=2", "REARM_AFTER=0", SAVE]
    bpfpersist.attach("oom:mark_victim")
    job = machine.spawn([*save, "triggers", "default"])
    for number in range(4):
        bpfpersist("trigger", f"number {number}")
        wait_for_state(bpfpersist, "recording")
    job.kill()
    bpfpersist("mark", "last words")
    machine.run([*save, "stop", "default"])

    names = machine.run(["ls", directory]).stdout.split()
    last = [bpfpersist.show("-i", f"{directory}/{name}")[-1]["fields"]["text"] for name in names]
    assert [name.partition("-")[0] for name in names] == ["stop", "trigger", "trigger"]
    assert last == ["last words", "number 2", "number 3"]
    assert not bpfpersist.pins()


def test_a_failed_drain_leaves_the_trace_frozen(machine, bpfpersist):
    bpfpersist.attach("oom:mark_victim")
    bpfpersist("trigger")
    for mode in "triggers", "stop":
        command = ["env", f"STATE_DIRECTORY={machine.path('missing')}", SAVE, mode, "default"]
        assert machine.run(command, check=False).status == 1
        assert bpfpersist.status()["state"] == "triggered"
