# SPDX-License-Identifier: GPL-2.0
"""The fixtures themselves: every other test believes what they report."""

import signal
import sys

import pytest

from harness import BPFFS, ROOT, journal


def test_commands_report_output_and_status(machine):
    result = machine.run("echo out; echo err >&2; (exit 3) | cat", check=False)
    assert (result.stdout, result.stderr, result.status) == ("out\n", "err\n", 3)
    with pytest.raises(AssertionError, match="exited with 1"):
        machine.run(["false"])


def test_files_keep_every_byte(machine):
    data = bytes(range(256)) * 1000
    machine.write("bytes", data)
    assert machine.run(["cat", "bytes"]).data == data


def test_jobs_take_input_and_signals(machine):
    job = machine.spawn(["cat"])
    job.send("hello\n")
    job.wait_for_output("hello")
    job.signal(signal.SIGTERM)
    assert job.wait(check=False).status == -signal.SIGTERM


def test_a_workspace_takes_its_jobs_and_files_along(machine):
    with machine.workspace():
        pid, path = machine.spawn(["sleep", "1000"]).pid, machine.write("file", "text")
    assert not machine.exists(f"/proc/{pid}")
    assert not machine.exists(path)


def test_bpffs_starts_empty(machine, bpfpersist):
    assert machine.run(["stat", "-fc", "%T", BPFFS]).stdout == "bpf_fs\n"
    assert bpfpersist.pins() == []


def test_perf_sees_a_sync_of_the_disk(machine, perf, disk):
    with perf.record("-e", "ext4:ext4_sync_file_enter") as path:
        dd = machine.run(["dd", "if=/dev/zero", f"of={disk.path}/file", "count=1", "conv=fsync"])
    [sample] = [sample for sample in perf.script(path) if sample.pid == dd.pid]
    assert sample.comm == "dd"
    assert sample.text.startswith(f"dev {disk.major},{disk.minor} ")


@pytest.mark.guest(cpus=3, kernel_args="preempt=full")
def test_a_guest_of_ones_own(machine):
    assert machine.read_text("/proc/sys/kernel/osrelease").startswith(machine.name + ".")
    assert "preempt=full" in machine.read_text("/proc/cmdline")
    assert machine.cpus == machine.monitor("info cpus").count("CPU #") == 3
    machine.write("/dev/kmsg", "<4>WARNING: planted\n")
    with pytest.raises(AssertionError, match="planted"):
        machine.assert_no_kernel_warning()


@pytest.mark.host_only
def test_a_run_goes_on_after_the_emulators_fault_but_not_after_ours(machine):
    cases = f"""
import os
def test_ours(): assert False
def test_emulators():
    first = not os.path.exists("crashed")
    open("crashed", "w")
    assert not first, "{journal.EMULATOR_FAULT}"
def test_last(): pass
"""
    machine.write("test_cases.py", cases)
    path = machine.write("journal", "")
    run = [sys.executable, "-m", "pytest", "-p", "conftest", f"--journal={path}", "test_cases.py"]
    for _ in range(2):
        machine.run(run, check=False, env={"PYTHONPATH": f"{ROOT}/tests"})
    assert [line.split()[0] for line in machine.read_text(path).splitlines()] == [
        *("failed", "passed"),  # the call and the teardown of the first
        *("unjudged", "passed", "passed"),
    ]
