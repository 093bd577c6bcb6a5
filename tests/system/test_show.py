# SPDX-License-Identifier: GPL-2.0
"""show, on pinned traces and on files."""

import re
import signal
import time
from datetime import datetime

import pytest

from harness.machine import wait_until
from harness.terminal import Terminal
from harness.tracer import TRACES

# The line that Perfetto's importer of ftrace text takes.
FTRACE_LINE = re.compile(
    r" *(.*)-(\d+) +\( *(\d+|-+)\) \[(\d+)\] [a-zA-Z.]{3}[0-9a-f.] (\d+\.\d+): (\w+): (.*)"
)


def test_numbers_are_shown_by_name(machine, bpfpersist, disk):
    script = f"cat /nonexistent; dd if=/dev/zero of={disk.path}/f count=1 conv=fsync; kill -CONT $$"
    bpfpersist.attach("syscalls,signal,ext4:ext4_sync_file_enter")
    own = ["--pid", machine.run(["sh", "-c", script]).pid]
    bpfpersist("stop")
    text = bpfpersist("show", *own).stdout
    device = disk.device.removeprefix("/dev/")

    assert re.search(r" cat +\d+ raw_syscalls:sys_exit: openat = -2 \(ENOENT\)\n", text)
    assert re.search(r" dd +\d+ raw_syscalls:sys_enter: fsync\(0x1, ", text)
    assert f"ext4:ext4_sync_file_enter: dev {device} ino" in text
    assert "signal:signal_generate: sig=18 (SIGCONT)" in text
    (sync,) = bpfpersist.show(*own, "-e", "ext4:*")
    assert (sync["device"], sync["fields"]["dev"], sync["comm"]) == (device, disk.dev, "dd")
    failed = bpfpersist.show(*own, "-e", "raw_syscalls:sys_exit", "--filter", "ret < 0")
    assert ("openat", "ENOENT") in {(event["syscall"], event["errno"]) for event in failed}


def test_live_and_saved_print_the_same(machine, bpfpersist, disk):
    bpfpersist.attach("sched,io,workqueue:workqueue_execute_start,sched:sched_process_exec/stacks/")
    machine.run(["dd", "if=/dev/zero", f"of={disk.path}/f", "count=8", "conv=fsync"])
    bpfpersist("mark", "written")
    bpfpersist("stop")
    path = bpfpersist.drain()

    for style in "text", "json", "ftrace":
        live = bpfpersist("show", "--format", style).stdout
        assert "written" in live
        assert bpfpersist("show", "--format", style, "-i", path).stdout.split("\n") == live.split(
            "\n"
        )


def test_json_carries_host_wall_time_and_stacks(machine, bpfpersist):
    def now():
        return int(machine.run(["date", "+%s"]).stdout)

    before = now()
    bpfpersist.attach("-g", "sched:sched_switch")
    pid = machine.run(["sleep", "0.05"]).pid
    events = [e for e in bpfpersist.show("--pid", pid) if e["pid"] == pid]
    asleep = [e for e in events if "do_nanosleep" in " ".join(e["stack"])]

    assert asleep and asleep[0]["fields"]["prev_pid"] == asleep[0]["tid"]
    assert asleep[0]["host"] == machine.run(["uname", "-n"]).stdout.strip()
    assert before <= datetime.fromisoformat(asleep[0]["wall"]).timestamp() <= now() + 1
    assert "\tdo_nanosleep+0x" in bpfpersist("show", "--pid", pid).stdout
    assert "\t" not in bpfpersist("show", "--no-stacks").stdout


def test_a_file_from_perf_reads_as_perf_script_reads_it(machine, bpfpersist, perf):
    with perf.record("-e", "sched:sched_process_exec,sched:sched_process_exit") as path:
        pid = machine.run(["sleep", "0"]).pid
    expected = [(s.comm, s.event, s.text) for s in perf.script(path) if s.pid == pid]
    lines = bpfpersist("show", "-i", path).stdout
    assert len(expected) == 2
    assert re.findall(rf"\] (\S+) +{pid} (\S+): (.*)", lines) == expected


def test_ftrace_text_is_what_perfetto_parses(machine, bpfpersist):
    bpfpersist.attach("sched")
    pid = machine.run(["sleep", "0.02"]).pid
    bpfpersist("mark", "slept")
    first, *lines = bpfpersist("show", "--format", "ftrace").stdout.splitlines()
    events = [FTRACE_LINE.fullmatch(line).groups() for line in lines if not line.startswith("#")]

    assert first == "# tracer: nop"
    times = [float(event[4]) for event in events]
    assert times == sorted(times)
    own = [
        e[6] for e in events if e[:3] == ("sleep", str(pid), str(pid)) and e[5] == "sched_switch"
    ]
    assert any(f"prev_pid={pid} prev_prio=120 prev_state=S ==> next_comm=" in text for text in own)
    assert any(
        e[5] == "tracing_mark_write" and re.fullmatch(r"I\|\d+\|slept", e[6]) for e in events
    )


def test_overwritten_events_are_told(machine, bpfpersist):
    flood = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=150000"]
    bpfpersist.attach("--size", "1M", "syscalls")
    machine.run(flood)
    bpfpersist("stop")
    overwritten = sum(event["overwritten"] for event in bpfpersist.status()["events"])
    assert f"{overwritten:,} older events were overwritten" in bpfpersist("show").stderr


def test_a_pause_is_shown(machine, bpfpersist):
    bpfpersist.attach("sched:sched_process_exec")
    before = machine.run(["true"]).pid
    bpfpersist("stop")
    bpfpersist("start")
    after = machine.run(["true"]).pid
    text = bpfpersist("show").stdout
    assert text.index(f" pid={before} ") < text.index("resumed") < text.index(f" pid={after} ")


def assert_threads_change_no_byte(machine, bpfpersist, restriction):
    """A live read also looks at the machine, whose BPF symbols and cgroups come and go."""
    bpfpersist.attach("sched", "syscalls", "cpu-clock/freq=999,stacks=user/u")
    while bpfpersist.status()["buffer"]["used"] < 2**20:
        machine.run("perf bench sched messaging --group 1 --nr_loops 20")
    bpfpersist("stop")
    saved = bpfpersist.drain("--keep")
    commands = ["show", "report --format json"]
    commands += [f"{command} -i {saved}" for command in (*commands, "drain")]
    for command in commands:
        machine.run(f"bpfpersist {command} > all && ({restriction} bpfpersist {command}) > few")
        machine.run("test -s all && cmp all few")
    machine.run(f"({restriction} bpfpersist drain --keep) > few")
    machine.run(f"bpfpersist show -i {saved} > all && bpfpersist show -i few | cmp all")


def test_one_cpu_and_all_read_alike(machine, bpfpersist):
    assert_threads_change_no_byte(machine, bpfpersist, "taskset -c 0")


@pytest.mark.guest("6.1", cpus=4)
def test_many_cpus_read_alike_when_threads_are_refused(machine, bpfpersist):
    """Two tasks are the least: one checks formats, and later writes a drain."""
    machine.write("/sys/fs/cgroup/cgroup.subtree_control", "+pids")
    cgroup = machine.mkdir("/sys/fs/cgroup/few")
    machine.write(f"{cgroup}/pids.max", "2")
    assert_threads_change_no_byte(machine, bpfpersist, f"echo 0 > {cgroup}/cgroup.procs; exec")
    assert machine.read_text(f"{cgroup}/pids.events").split()[1] != "0"


def test_follow_prints_each_new_event_once_and_not_its_own(machine, bpfpersist):
    bpfpersist.attach("sched:sched_process_exec,sched:sched_switch,syscalls:sys_enter_write")
    bpfpersist("mark", "too early")
    follower = bpfpersist.spawn("show", "--follow")
    wait_until(lambda: machine.run(["true"]) and follower.output(), "the first events")
    pids = []
    for _ in range(5):
        pids.append(machine.run(["sleep", "0"]).pid)
        time.sleep(0.07)
    bpfpersist("mark", "last")
    follower.wait_for_output("bpfpersist:mark: last")
    follower.signal(signal.SIGINT)
    text = follower.wait(check=False).stdout

    assert [len(re.findall(rf"sleep pid={pid} old_pid", text)) for pid in pids] == [1] * 5
    assert "too early" not in text
    assert not re.search(rf" {follower.pid}(/\d+)? \w+:|_pid={follower.pid} ", text)


def test_follow_starts_with_the_past_and_ends_with_the_trace(bpfpersist):
    bpfpersist.attach("sched:sched_process_exec")
    bpfpersist("mark", "earlier")
    follower = bpfpersist.spawn("show", "--follow", "--last", "1m")
    follower.wait_for_output("earlier")
    bpfpersist("mark", "later")
    follower.wait_for_output("later")
    bpfpersist("detach", "--discard")
    assert re.findall(r"mark: (\w+)", follower.wait().stdout) == ["earlier", "later"]


@pytest.mark.parametrize("buffer", ["percpu", "ringbuf"])
def test_follow_prints_the_last_events_of_a_detached_trace(machine, bpfpersist, buffer):
    bpfpersist.attach("sched:sched_process_exec", "--buffer", buffer)
    follower = bpfpersist.spawn("show", "--follow")
    wait_until(lambda: machine.run(["true"]) and follower.output(), "the first events")
    # While it holds the lock, a stopped follower would stop the commands below.
    machine.run(["flock", TRACES, "bash", "-c", f"kill -STOP {follower.pid}; sleep 0.2"])
    bpfpersist.attach("sched:sched_switch")
    last = machine.run(["sleep", "0"]).pid
    bpfpersist("detach", "--discard")
    bpfpersist.attach("signal")
    follower.signal(signal.SIGCONT)
    result = follower.wait()
    assert result.stdout.count(f"sleep pid={last} old_pid") == 1
    assert "was detached" in result.stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--format", "xml"], "text|json|ftrace"),
        (["--color", "red"], "auto|always|never"),
        (["--follow", "-i", "perf.data"], "-i"),
    ],
)
def test_wrong_usage_is_named(bpfpersist, arguments, cause):
    assert cause in bpfpersist.fails("show", *arguments, status=2)


@pytest.mark.host_only
def test_a_terminal_gets_colour_and_a_pager(machine, bpfpersist):
    bpfpersist.attach("syscalls")
    machine.run(["dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=5000"])
    bpfpersist("stop")
    terminal = Terminal(machine)

    terminal.run("bpfpersist show --comm dd; echo status=$?")
    terminal.wait_for("\n:")
    assert re.search(r"\x1b\[3\dmraw_syscalls:sys_e", terminal.screen(colours=True))
    terminal.press("q")
    assert "bpfpersist:" not in terminal.wait_for("status=0")

    terminal.run("clear; NO_COLOR=1 PAGER=missing bpfpersist show --comm dd; echo again=$?")
    assert "exit_group(" in terminal.wait_for("again=0")
    assert "\x1b" not in terminal.screen(colours=True)
    assert "\x1b" not in bpfpersist("show", "--comm", "dd").stdout
