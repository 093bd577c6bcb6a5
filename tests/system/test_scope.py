# SPDX-License-Identifier: GPL-2.0
"""--pid, --comm, --cgroup, --cpu and a command, each following the event's subject."""

import os
import signal

import pytest

from harness.machine import wait_until, with_own_mounts

CALL = "syscalls:sys_enter_getpgid"
TAGS = 5_000_000 + os.getpid() % 1000 * 1000  # above any pid, and not another test run's


class Actor:
    def __init__(self, machine, *prefix):
        self.job = machine.spawn([*prefix, "actor"])
        self.pid = self.job.pid
        self.orders = 0
        self.do("nap 0")

    def do(self, *orders):
        self.orders += len(orders)
        self.job.send("".join(f"{order}\n" for order in orders))
        self.job.wait_for_output(f"done {self.orders}\n")

    def call(self, tag, by="call"):
        self.do(f"{by} {TAGS + tag}")


def tags(bpfpersist):
    found = [event["fields"]["pid"] - TAGS for event in bpfpersist.show("-e", CALL)]
    return [tag for tag in found if 0 <= tag < 1000]


@pytest.fixture
def cgroup(machine):
    """A cgroup of the test's own: its directory, and its path."""
    mount = machine.run(["findmnt", "-fno", "TARGET", "-t", "cgroup2"]).stdout.strip()
    path = f"/bpfpersist-test-{os.getpid()}"
    machine.mkdir(mount + path)
    machine.defer(f"find {mount}{path} -depth -type d -exec rmdir {{}} +")
    return mount + path, path


def test_pid_is_a_process_with_its_threads_and_later_children(machine, bpfpersist):
    chosen, other = Actor(machine), Actor(machine)
    bpfpersist.attach(CALL, "--pid", chosen.pid)
    for tag, by in enumerate(("call", "thread", "child")):
        chosen.call(tag, by)
        other.call(100 + tag, by)
    assert tags(bpfpersist) == [0, 1, 2]
    assert bpfpersist.counts(CALL)["fired"] == 3
    assert bpfpersist.status()["scope"] == f"--pid {chosen.pid}"


@pytest.mark.parametrize("path", ["fast", "generic"])
def test_scheduler_events_follow_their_subjects(machine, bpfpersist, path):
    chosen, other = Actor(machine), Actor(machine)
    always = ["--filter", "cpu >= 0"] if path == "generic" else []
    bpfpersist.attach("sched:sched_switch,sched:sched_waking", "--pid", chosen.pid, *always)
    assert bpfpersist.counts("sched:sched_waking")["path"] == path
    other.do("nap 0")
    chosen.do("nap 0", "nap 0")
    bpfpersist("stop")
    switches = [event["fields"] for event in bpfpersist.show("-e", "sched_switch")]
    assert all(chosen.pid in (fields["prev_pid"], fields["next_pid"]) for fields in switches)
    assert sum(fields["next_pid"] == chosen.pid for fields in switches) >= 3
    assert sum(fields["prev_pid"] == chosen.pid for fields in switches) >= 2
    wakeups = [(event["pid"], event["fields"]["pid"]) for event in bpfpersist.show("-e", "*waking")]
    assert all(chosen.pid in pair for pair in wakeups)
    assert sum(waker != chosen.pid for waker, _ in wakeups) >= 2


def test_a_signal_is_kept_for_its_sender_and_for_its_target(machine, bpfpersist):
    chosen, other = Actor(machine), Actor(machine)
    bpfpersist.attach("signal:signal_generate", "--pid", chosen.pid)
    other.do(f"signal {other.pid}", f"signal {chosen.pid}")
    chosen.do(f"signal {other.pid}")
    sent = [(event["pid"], event["fields"]["pid"]) for event in bpfpersist.show()]
    assert sent == [(other.pid, chosen.pid), (chosen.pid, other.pid)]


def test_block_events_stay_machine_wide_and_attach_says_so(machine, bpfpersist, disk):
    writer = ["dd", "if=/dev/zero", f"of={disk.path}/f", "count=1", "conv=fsync"]
    result = bpfpersist.attach("io", "--", *writer)
    assert "machine-wide" in result.stderr and "block:" in result.stderr
    ours = [event for event in bpfpersist.show() if event["fields"].get("dev") == disk.dev]
    names = [event["event"] for event in ours]
    assert names.count("block:block_rq_complete") >= names.count("block:block_rq_issue") > 0
    assert "ext4:ext4_sync_file_enter" in names


def test_comm_follows_renames_and_takes_globs_and_long_names(machine, bpfpersist):
    actor, stem = Actor(machine), f"s{os.getpid()}"
    long_name = f"{stem}-longer-than-a-comm"
    actor.do(f"name {stem}a")
    bpfpersist.attach(CALL, "--comm", f"{stem}[ab],{long_name}")
    actor.call(0)
    actor.call(1, "child")
    actor.call(100, "thread")
    for tag, name in ((101, f"{stem}c"), (2, f"{stem}b"), (102, stem), (3, long_name)):
        actor.do(f"name {name}")
        actor.call(tag)
    assert tags(bpfpersist) == [0, 1, 2, 3]


def test_cgroup_has_descendants_and_follows_moves(machine, bpfpersist, cgroup):
    top, path = cgroup
    inner, beside = machine.mkdir(f"{top}/in"), machine.mkdir(f"{top}/beside")
    early, late = Actor(machine), Actor(machine)
    machine.write(f"{inner}/cgroup.procs", str(early.pid))
    bpfpersist.attach(CALL, "--cgroup", f"{path}/in")
    early.call(0, "thread")
    late.call(100)
    machine.write(f"{machine.mkdir(f'{inner}/deep')}/cgroup.procs", str(late.pid))
    machine.write(f"{beside}/cgroup.procs", str(early.pid))
    for tag, by in enumerate(("call", "thread", "child"), 1):
        late.call(tag, by)
        early.call(100 + tag, by)
    assert tags(bpfpersist) == [0, 1, 2, 3]


def test_a_cgroup_that_is_made_again_stays_in_scope_and_keeps_its_path(machine, bpfpersist, cgroup):
    top, path = cgroup
    bpfpersist.attach(CALL, "--cgroup", machine.mkdir(f"{machine.mkdir(f'{top}/slice')}/unit"))
    machine.run(["rmdir", f"{top}/slice/unit", f"{top}/slice"])
    machine.run(["mkdir", "-p", f"{top}/slice/unit", f"{top}/slice/other", f"{top}/unit"])
    actor = Actor(machine)
    for tag, place in ((100, "unit"), (101, "slice/other"), (0, "slice/unit")):
        machine.write(f"{top}/{place}/cgroup.procs", str(actor.pid))
        actor.call(tag)
    actor.job.finish()
    wait_until(lambda: not machine.run(["rmdir", f"{top}/slice/unit"], False).status, "rmdir")
    assert tags(bpfpersist) == [0]
    assert len(bpfpersist.show("--cgroup", f"{path}/slice/unit")) == 1
    assert len(bpfpersist.show("-i", bpfpersist.drain(), "--cgroup", f"{path}/slice/unit")) == 1


def test_criteria_combine_and_hold_while_stopped_and_for_later_events(machine, bpfpersist):
    chosen, other = Actor(machine), Actor(machine)
    bpfpersist.attach("signal:signal_deliver", "--pid", chosen.pid, "--comm", "ok", "--cpu", 1)
    bpfpersist.attach(CALL)
    chosen.do("cpu 1")
    chosen.call(100)
    bpfpersist("stop")
    chosen.do("name ok")
    other.do("name ok", "cpu 1")
    bpfpersist("start")
    chosen.call(0)
    other.call(101)
    chosen.do("cpu 0")
    chosen.call(102)
    assert tags(bpfpersist) == [0]


def test_samples_follow_the_scope(machine, bpfpersist):
    machine.spawn(["hot_loop", "syscall", 1000])
    bpfpersist.attach("cpu-clock/freq=200/,page-faults", "--", "hot_loop", "syscall", 200)
    events = bpfpersist.show()
    assert {event["event"] for event in events} == {"cpu-clock", "page-faults"}
    assert len({event["pid"] for event in events}) == 1


def test_a_second_attach_keeps_the_scope_or_is_refused(machine, bpfpersist):
    bpfpersist.attach(CALL, "--comm", "b,a", "--cpu", "0,1")
    bpfpersist.attach(CALL, "--comm", "a", "--comm", "b", "--cpu", "0-1")
    for other in (["--comm", "a"], ["--pid", 1], ["--cpu", 0]):
        assert "--comm a,b --cpu 0-1" in bpfpersist.fails("attach", CALL, *other, status=2)
    assert "-n" in bpfpersist.fails("attach", CALL, "--", "true", status=2)


@pytest.mark.parametrize(
    "options, status, cause",
    [
        (["--pid", "4194303"], 1, "no process 4194303"),
        (["--pid", "nginx"], 2, "--comm"),
        (["--cgroup", "/no/such"], 1, "no cgroup"),
        (["--cpu", "9999"], 2, "no CPU 9999"),
        (["--comm", ""], 2, "empty"),
        (["--pid", "1", "--", "true"], 2, "not both"),
        (["--"], 2, "must follow"),
        (["--", "no-such-program"], 1, "cannot run no-such-program"),
    ],
)
def test_a_bad_scope_leaves_nothing(bpfpersist, options, status, cause):
    assert cause in bpfpersist.fails("attach", "--size", "8M", CALL, *options, status=status)
    assert not bpfpersist.pins()


def test_a_command_is_traced_from_its_exec_and_gives_its_status(machine, bpfpersist):
    script = f"echo call {TAGS} child {TAGS + 1} | actor; exit 7"
    result = bpfpersist(
        "attach", "--size", "8M", CALL, "proc", "--", "sh", "-c", script, check=False
    )
    assert (result.status, result.stdout) == (7, "done 1\ndone 2\n")
    assert tags(bpfpersist) == [0, 1]
    assert {event["comm"] for event in bpfpersist.show("-e", "sched:*")} == {"sh", "actor"}
    status = bpfpersist.status()
    assert (status["state"], status["scope"]) == ("stopped", "-- sh")


def test_a_signal_reaches_the_command_and_the_trace_stops(machine, bpfpersist):
    job = bpfpersist.spawn("attach", "--size", "8M", CALL, "--", "actor")
    job.send(f"call {TAGS}\n")
    job.wait_for_output("done 1")
    assert bpfpersist.status()["state"] == "recording"
    job.signal(signal.SIGTERM)
    assert job.wait(check=False).status == 128 + signal.SIGTERM
    assert bpfpersist.status()["state"] == "stopped"


CONTAINER = ["unshare", "--pid", "--fork", "--mount-proc"]


def test_ids_are_translated_inside_a_pid_namespace(machine, bpfpersist):
    script = f"""
        bpfpersist attach --size 8M {CALL} --pid $$ && echo call {TAGS} | actor &&
        bpfpersist attach --size 8M {CALL} -n command -- sh -c 'echo child {TAGS + 1} | actor'"""
    machine.run([*CONTAINER, "sh", "-c", script])
    Actor(machine).call(100)
    assert tags(bpfpersist) == [0, 1]
    assert tags(bpfpersist.named("command")) == [1]


@pytest.mark.parametrize(
    "command",
    [
        f"attach -n other --size 8M {CALL} --comm sh",
        f"attach -n other --size 8M {CALL} --cgroup /",
        "attach -n other --size 8M sched:sched_waking --filter pid==1",
        "show --pid 1",
        "show --filter common_pid==1",
    ],
)
def test_ids_that_cannot_be_translated_are_refused(machine, bpfpersist, command):
    bpfpersist.attach(CALL)
    result = machine.run([*CONTAINER, "bpfpersist", *command.split()], check=False)
    assert result.status == 2 and "PID namespace" in result.stderr


def test_attach_warns_of_a_bpffs_that_ends_with_its_mount_namespace(machine):
    script = f"""mount -t bpf bpf {machine.mkdir("own")} &&
        bpfpersist attach --size 8M {CALL} --bpffs own && bpfpersist detach --discard --bpffs own"""
    assert "mount namespace" in machine.run(with_own_mounts(script)).stderr


@pytest.mark.guest_only
def test_a_bpffs_that_init_also_has_draws_no_warning(machine, bpfpersist):
    result = machine.run(["unshare", "--mount", "bpfpersist", "attach", "--size", "8M", CALL])
    assert "namespace" not in result.stderr
