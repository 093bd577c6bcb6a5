# SPDX-License-Identifier: GPL-2.0
"""Other users, other processes' memory and secrets, and traces of other versions."""

import secrets
import struct

import pytest

from harness import TRACEFS
from harness.machine import wait_until
from harness.numbered import EVENT, PATHS, everything
from harness.tracer import TRACES

AS_NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups"
MMAPABLE = 1024


@pytest.mark.parametrize("name", ["..", ".", "", "../out", "a/b", "/tmp/out", "a\nb", "x" * 65])
def test_a_name_cannot_leave_the_pin_directory(bpfpersist, name):
    for command in (["attach", EVENT], ["detach", "--discard"], ["status"]):
        assert "not a trace name" in bpfpersist.fails(*command, "--name", name, status=2)
    assert bpfpersist.pins() == []


def test_pins_are_for_their_owner_whatever_the_umask(machine, bpfpersist):
    machine.run(f"umask 0; bpfpersist attach --size 8M {EVENT} && bpfpersist mark text")
    assert not machine.run(["find", TRACES, "-perm", "/077"]).stdout
    refusal = machine.run(f"{AS_NOBODY} ls {TRACES}/default", check=False)
    assert "Permission denied" in refusal.stderr


def test_a_pin_directory_that_another_user_made_is_refused(machine, bpfpersist):
    machine.run(f"{AS_NOBODY} mkdir -m 777 {TRACES}")
    try:
        assert "belongs to user 65534" in bpfpersist.fails("attach", EVENT)
    finally:
        machine.run(["rmdir", TRACES])


@pytest.mark.guest()
def test_cap_bpf_and_cap_perfmon_are_enough(machine, numbered):
    def run(command):
        capabilities = "--inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon"
        return machine.run(f"{AS_NOBODY} {capabilities} ./bpfpersist {command}")

    # Above 2, Debian's kernels keep perf_event_open() for CAP_SYS_ADMIN.
    machine.write("/proc/sys/kernel/perf_event_paranoid", "2")
    machine.run(f"mount -o remount,gid=65534,mode=750 {TRACEFS}; cp $(command -v bpfpersist) .")
    events = f"{' '.join(PATHS.values())} sched block:block_rq_issue cpu-clock/freq=9,stacks/"
    run(f"attach --size 8M --comm {numbered.comm} {events} --stop-on 'runq > 1h'")
    for command in ("stop", "start", "reset", "mark text", "status"):
        run(command)
    expected = everything(numbered.run(100))
    assert numbered.comm in run("show").stdout
    run("drain > data")
    assert numbered.read(machine.path("data")) == expected
    run("detach")
    assert not machine.exists(TRACES)


@pytest.mark.parametrize("options", [[], ["-g"]], ids=["fast", "generic"])
def test_arguments_environment_and_buffers_are_not_recorded(machine, bpfpersist, options):
    secret, name = secrets.token_hex(16), f"s{secrets.token_hex(4)}"
    machine.run(f"cp $(command -v bash) {name}")
    command = [machine.path(name), "-c", "echo $0; read -r; true", secret]
    older = machine.spawn(command, env={"SECRET": secret})
    older.wait_for_output(secret)
    calls = "syscalls:sys_enter_write,syscalls:sys_enter_execve"
    bpfpersist.attach("proc", "raw_syscalls:*", calls, "--comm", name, *options)
    machine.run(command, env={"SECRET": secret})
    older.send("line\n")
    outputs = [machine.read(bpfpersist.drain()), bpfpersist("show", "--format", "json").data]
    for output in outputs:
        assert name.encode() in output and secret[:8].encode() not in output


@pytest.mark.guest_only
def test_a_size_beyond_the_cgroup_spares_a_process_that_is_allocating(
    machine, tight_cgroup, bpfpersist
):
    join = f"echo $$ > {tight_cgroup}/cgroup.procs"
    allocate = "dd if=/dev/zero of=/dev/null bs=60M count=1 && echo allocated"
    neighbour = machine.spawn(f"{join}; until [ -e end ]; do {allocate} || exit; done")
    neighbour.wait_for_output("allocated")
    for size in ("100M", "128M", "1G"):
        refusal = machine.run(f"{join}; bpfpersist attach --size {size} {EVENT}", check=False)
        assert refusal.status == 1 and "does not fit: cgroup /tight" in refusal.stderr
    machine.write("end", "")
    neighbour.wait()
    assert "oom_kill 0" in machine.read_text(f"{tight_cgroup}/memory.events")
    assert bpfpersist.pins() == []


def test_a_reader_is_the_first_to_go_if_its_copy_does_not_fit(machine, numbered):
    numbered.attach()
    numbered.run(5000)
    machine.run("mkfifo pipe")
    drain = machine.spawn("exec bpfpersist drain 1<>pipe")
    score = f"/proc/{drain.pid}/oom_score_adj"
    wait_until(lambda: machine.read_text(score) == "1000\n", "the drain to volunteer", timeout=30)


@pytest.mark.parametrize(
    "magic, version, cause",
    [(b"Bpersist", 999, "format version 999"), (b"Stranger", 1, "not made by bpfpersist")],
)
def test_an_unknown_format_is_refused_and_can_be_discarded(
    machine, bpfpersist, magic, version, cause
):
    bpfpersist.attach(*PATHS.values())
    control, value = f"{TRACES}/default/control", (magic + struct.pack("<I", version)).hex(" ")
    machine.run(
        f"rm {control}; bpftool map create {control} type array key 4 value 12 entries 1 name later"
        f" flags {MMAPABLE} && bpftool map update pinned {control} key 0 0 0 0 value hex {value}"
    )
    pins = bpfpersist.pins()
    for command in (
        "status",
        "status --all",
        "show",
        "drain -o data",
        "stop",
        "detach",
        "attach io",
    ):
        message = bpfpersist.fails(*command.split())
        assert cause in message and "'default'" in message and "detach --discard" in message
    assert bpfpersist.pins() == pins
    bpfpersist("detach", "--discard")
    assert bpfpersist.pins() == []
