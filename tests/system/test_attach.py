# SPDX-License-Identifier: GPL-2.0
"""The main job, and each way in which attach must refuse."""

import re

import pytest

from harness import BPFFS, BUILD, TRACEFS
from harness.machine import with_own_mounts
from harness.numbered import everything
from harness.tracer import TRACES

BTF = "/sys/kernel/btf/vmlinux"
SWITCH = "sched:sched_switch"
ATTACH = f"bpfpersist attach --size 32M {SWITCH}"


def one_line(result, status=1):
    assert result.status == status and not result.stdout, result
    [line] = result.stderr.splitlines()
    return line


def test_attach_exits_and_the_kernel_goes_on_recording(machine, bpfpersist, perf, disk):
    loader = bpfpersist.attach("io")
    with pytest.raises(ProcessLookupError):
        machine.request("kill", -loader.pid, 0)
    dd = machine.run(
        ["dd", "if=/dev/zero", f"of={disk.path}/file", "bs=64k", "count=5", "oflag=direct,dsync"]
    )
    machine.run("bpfpersist drain > perf.data")
    samples = perf.script(machine.path("perf.data"))
    bpfpersist("detach")
    assert bpfpersist.pins() == []

    syncs = [s.comm for s in samples if s.pid == dd.pid and s.event == "ext4:ext4_sync_file_enter"]
    assert syncs == ["dd"] * 5
    for event in ("block:block_rq_issue", "block:block_rq_complete"):
        write = re.compile(rf"{disk.major},{disk.minor} W\w* .* \+ 128 ")
        assert sum(s.event == event and bool(write.match(s.text)) for s in samples) == 5


@pytest.mark.parametrize(
    "group, event",
    [("io", "block:block_rq_issue"), ("sched", SWITCH), ("syscalls", "raw_syscalls:sys_exit")],
)
def test_a_groups_hot_events_take_the_fast_path(bpfpersist, group, event):
    bpfpersist.attach(group)
    assert bpfpersist.counts(event)["path"] == "fast"


def test_the_generic_path_keeps_a_long_string(machine, bpfpersist, perf):
    program = machine.mkdir("/".join(["d" * 200] * 4)) + "/true"
    machine.run(["cp", "/usr/bin/true", program])
    bpfpersist.attach("sched:sched_process_exec")
    pid = machine.run([program]).pid
    [sample] = [sample for sample in perf.script(bpfpersist.drain()) if sample.pid == pid]
    assert (sample.comm, sample.fields["filename"]) == ("true", program)


def test_attaching_the_same_again_changes_nothing(bpfpersist, numbered):
    numbered.attach()
    pins, first = bpfpersist.pins(), numbered.run(10)
    numbered.attach()
    assert bpfpersist.pins() == pins
    assert everything(first | numbered.run(10)) == numbered.drain()


@pytest.mark.parametrize(
    "option, value", [("--size", "48M"), ("--buffer", "ringbuf"), ("--when-full", "stop")]
)
def test_a_second_attach_cannot_change_the_trace(bpfpersist, option, value):
    bpfpersist.attach(SWITCH)
    assert option in bpfpersist.fails("attach", option, value, "syscalls", status=2)
    assert [event["name"] for event in bpfpersist.status()["events"]] == [SWITCH]


def test_another_bpffs_by_option_or_environment(machine, bpfpersist):
    other = machine.mkdir("bpffs")
    machine.run(["mount", "-t", "bpf", "bpf", other])
    machine.defer(["umount", other])
    bpfpersist.attach("--bpffs", other, "--name", "elsewhere", SWITCH)
    assert machine.exists(f"{other}/bpfpersist/elsewhere") and bpfpersist.pins() == []
    machine.run("bpfpersist detach -n elsewhere --discard", env={"BPFPERSIST_BPFFS": other})
    assert not machine.exists(f"{other}/bpfpersist/elsewhere")


@pytest.mark.parametrize("place, kind", [(BPFFS, "bpf_fs"), (TRACEFS, "tracefs")])
def test_a_missing_file_system_is_mounted_in_its_usual_place(machine, bpfpersist, place, kind):
    script = f"""for at in {place} /sys/kernel/debug; do while umount -Rq $at; do :; done; done
        {ATTACH}; stat -fc %T {place}; bpfpersist detach --discard"""
    assert machine.run(with_own_mounts(script)).stdout == f"{kind}\n"


@pytest.mark.parametrize("command", [f"attach {SWITCH}", "status", "drain -o data", "detach"])
def test_without_privileges_the_message_says_so(machine, bpfpersist, command):
    bpfpersist.attach(SWITCH)
    pins = bpfpersist.pins()
    machine.run(["cp", BUILD / "bpfpersist", "copy"])  # the checkout may be closed to others
    machine.run(["chmod", "777", "."])
    as_nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups"
    assert "root" in one_line(machine.run(f"{as_nobody} ./copy {command}", check=False))
    assert bpfpersist.pins() == pins and not machine.exists("data")


def test_without_btf_the_message_says_so(machine, bpfpersist):
    script = f"mount -t tmpfs none /sys/kernel/btf; {ATTACH}"
    assert "BTF" in one_line(machine.run(with_own_mounts(script), check=False))
    assert bpfpersist.pins() == []


def as_if_skipping_preempted_programs(machine, script):
    """With this type hidden, any kernel with preemptible tracepoints passes for such a one."""
    machine.write("btf", machine.read(BTF).replace(b"\0bpf_run_ctx\0", b"\0bpf_run_xxx\0"))
    return machine.run(with_own_mounts(f"mount --bind btf {BTF}; {script}"), check=False)


@pytest.mark.host_only
@pytest.mark.parametrize("probe", ["libbpf_nametest", "libbpf_mmap"])
def test_a_failed_probe_of_libbpf_gives_a_right_trace_or_none(machine, bpfpersist, numbered, probe):
    """libbpf then takes the feature for missing, and goes on without it."""

    def attach(*options):
        command = f"bpfpersist attach --size 32M --comm {numbered.comm} syscalls"
        strace = " ".join(["strace -o steps --trace=bpf", *options])
        return as_if_skipping_preempted_programs(machine, f"{strace} {command}")

    assert attach().status == 0
    bpfpersist("detach", "--discard")
    steps = machine.read_text("steps").splitlines()
    nth = next(number for number, step in enumerate(steps, 1) if probe in step)
    result = attach(f"--inject=bpf:error=ENOMEM:when={nth}")
    if result.status:
        assert one_line(result).startswith("bpfpersist: ") and bpfpersist.pins() == []
    else:
        made = numbered.run(100)
        assert numbered.drain() == everything(made)


@pytest.mark.host_only
def test_syscalls_take_classic_programs_where_preempted_ones_are_skipped(
    machine, bpfpersist, numbered
):
    result = as_if_skipping_preempted_programs(
        machine,
        f"""bpfpersist attach --size 32M --comm {numbered.comm} syscalls \\
            --filter 'id >= 0' --stop-on 'syscall(ppoll) > 50ms'""",
    )
    assert result.status == 0, result
    bpfpersist("stop")
    bpfpersist("start")
    links = [pin for pin in bpfpersist.pins() if "link" in pin.rpartition("/")[2]]
    # bpftool 7.5 shows a perf event's link, and then exits with an error.
    show = ["bpftool", "-j", "link", "show", "pinned"]
    kinds = [machine.run([*show, pin], check=False).json() for pin in links]
    btf = machine.read(BTF)
    is_preemptible = all(
        name in btf for name in (b"\0tracepoint_srcu_srcu_data\0", b"\0bpf_local_irq_save\0")
    )
    assert [kind["type"] for kind in kinds] == [
        "perf_event" if is_preemptible else "raw_tracepoint"
    ] * 4

    made = numbered.run(1000, threads=8)
    assert numbered.drain() == everything(made)
    pid = machine.run(["stall", numbered.comm, "syscall", 100]).pid
    assert bpfpersist.status()["trigger"]["tid"] == pid
    exits = bpfpersist.show("-e", "raw_syscalls:sys_exit", "--filter", "id == ppoll")
    assert [
        (event["pid"], event["fields"]["ret"]) for event in exits if "ret" in event["fields"]
    ] == [(pid, 0)]


def test_a_directory_that_is_no_bpffs_is_left_alone(machine, bpfpersist):
    plain = machine.mkdir("plain")
    line = one_line(bpfpersist("attach", "--bpffs", plain, SWITCH, check=False))
    assert plain in line and "bpffs" in line
    assert machine.run(["stat", "-fc%T", plain]).stdout == "tmpfs\n"
    machine.run(["rmdir", plain])


@pytest.mark.parametrize(
    "typed, meant",
    [("sched:sched_swtich", SWITCH), ("shed:sched_switch", SWITCH), ("sycalls", "syscalls")],
)
def test_an_unknown_event_gets_a_suggestion_and_nothing_is_attached(bpfpersist, typed, meant):
    line = one_line(bpfpersist("attach", "io", typed, check=False), status=2)
    assert typed in line and meant in line
    assert bpfpersist.pins() == []


@pytest.mark.parametrize(
    "option, value",
    [("--size", "lots"), ("--buffer", "perf"), ("--when-full", "panic"), ("--name", "../up")],
)
def test_a_bad_option_is_quoted(bpfpersist, option, value):
    assert value in one_line(bpfpersist("attach", option, value, SWITCH, check=False), status=2)
    assert bpfpersist.pins() == []


@pytest.mark.parametrize(
    "command", ["status", "stop", "start", "reset", "mark text", "drain -o data", "detach"]
)
def test_a_command_without_its_trace_names_it(machine, bpfpersist, command):
    assert "absent" in one_line(bpfpersist.named("absent")(*command.split(), check=False))
    assert not machine.exists(f"{TRACES}/absent") and not machine.exists("data")


def test_the_minimum_size_that_a_refusal_names_works(bpfpersist, numbered):
    numbered.attach("--size", str(bpfpersist.minimum_size()))
    assert everything(numbered.run(10)) == numbered.drain()


def test_the_default_size_is_generous(bpfpersist):
    bpfpersist("attach", SWITCH)
    assert bpfpersist.status()["buffer"]["size"] >= 16 * 2**20


def attach_in_cgroup(machine, *options):
    command = f"echo $$ > /sys/fs/cgroup/tight/cgroup.procs; exec bpfpersist attach {SWITCH}"
    return machine.run(" ".join([command, *options]), check=False)


def size_on_offer(line):
    return re.findall(r"\b[\d.]+[KMG]\b", line)[-1]


@pytest.mark.guest_only
def test_a_size_beyond_memory_is_refused_with_one_that_fits(bpfpersist):
    line = one_line(bpfpersist("attach", "--size", "3G", SWITCH, check=False))
    assert bpfpersist.pins() == []
    bpfpersist.attach("--size", size_on_offer(line), SWITCH)


@pytest.mark.guest_only
def test_a_size_beyond_the_cgroup_is_refused_before_allocating(machine, tight_cgroup, bpfpersist):
    line = one_line(attach_in_cgroup(machine, "--size", "512M"))
    assert bpfpersist.pins() == []
    assert int(machine.read(f"{tight_cgroup}/memory.peak")) < 64 * 2**20
    assert attach_in_cgroup(machine, "--size", size_on_offer(line)).status == 0
    assert "oom_kill 0" in machine.read_text(f"{tight_cgroup}/memory.events")


@pytest.mark.guest_only
def test_the_default_size_fits_the_cgroup_that_pays(machine, tight_cgroup, bpfpersist):
    assert attach_in_cgroup(machine).status == 0
    assert bpfpersist.status()["buffer"]["size"] <= 64 * 2**20
    assert "/tight" in bpfpersist("status").stdout


@pytest.mark.guest_only
def test_lock_events_never_share_a_ringbuf_with_the_fast_path(bpfpersist):
    """Its lock would be taken twice by one CPU, once three contend for it."""
    lock, ringbuf = "lock:contention_end", ["--buffer", "ringbuf"]
    bpfpersist.attach(SWITCH, *ringbuf)
    assert "hang" in bpfpersist.fails("attach", lock, status=2)
    bpfpersist("detach", "--discard")
    bpfpersist.attach(SWITCH, lock, *ringbuf)
    bpfpersist.attach("sched:sched_waking")
    assert [event["path"] for event in bpfpersist.status()["events"]] == ["generic"] * 3
