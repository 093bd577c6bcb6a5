# SPDX-License-Identifier: GPL-2.0
"""list, built-in and users' groups, globs, and the dry run."""

import re

import pytest

from harness import ROOT
from harness.tracer import Tracer

GROUPS = sorted(path.stem for path in (ROOT / "groups").iterdir())


@pytest.fixture
def with_groups(machine):
    """Runs bpfpersist for a user who has these group files."""

    def run(files, *args):
        machine.run(["mkdir", "-p", "config/bpfpersist/groups"])
        for name, text in files.items():
            machine.write(f"config/bpfpersist/groups/{name}.ini", text)
        env = {"XDG_CONFIG_HOME": machine.path("config")}
        return machine.run(["bpfpersist", *args], check=False, env=env)

    return run


def names(bpfpersist):
    return {event["name"] for event in bpfpersist.status()["events"]}


def test_list_has_every_group_and_an_events_fields(bpfpersist):
    table = bpfpersist("list").stdout
    assert [line.split()[0] for line in table.splitlines()[1:]] == GROUPS
    assert re.search(r"^signal +2 ", table, re.MULTILINE)
    event = bpfpersist("list", "sched:sched_switch").stdout
    assert re.search(r"subject +prev_pid, next_pid", event) and re.search(r"next_prio +int", event)
    assert "syscalls:sys_exit_fsync" in bpfpersist("list", "--names", "fsync").stdout.split()


def test_globs_and_subtraction(bpfpersist):
    bpfpersist.attach("sched:sched_wak*,-sched_wakeup_new", "Syscalls:SYS_*_getpgid")
    assert names(bpfpersist) == {
        "sched:sched_waking",
        "sched:sched_wakeup",
        "sched:sched_wake_idle_without_ipi",
        "syscalls:sys_enter_getpgid",
        "syscalls:sys_exit_getpgid",
    }


def test_an_unknown_event_gets_a_suggestion(bpfpersist):
    assert "'sched:sched_switch'?" in bpfpersist.fails("attach", "sched:sched_swich", status=2)
    assert not bpfpersist.pins()


def test_a_users_group_includes_others_and_skips_what_the_kernel_lacks(bpfpersist, with_groups):
    files = {
        "base": "events = signal, gone:one, gone:two\n",
        "Mine": "\ufeffDescription = Mine\r\n  Events = BASE, -signal:signal_deliver\r\n"
        "events = syscalls:sys_enter_getpgid\r\nfilter = pid == 9\r\n[ALL]\r\nevents = proc\r\n",
    }
    result = with_groups(files, "attach", "--size", "8M", "mine")
    assert result.status == 0 and "gone:one, gone:two" in result.stderr
    assert names(bpfpersist) == {"signal:signal_generate", "syscalls:sys_enter_getpgid"}
    assert re.search(r"filter +pid == 9", with_groups({}, "list", "mine").stdout)
    assert re.search(
        r"^mine +2 of 4 +11 of 13 +Mine$", with_groups({}, "list").stdout, re.MULTILINE
    )


@pytest.mark.parametrize(
    "text, cause",
    [
        ("\nevents = schde", "bad.ini:2: this kernel has no event or group 'schde'; did you mean"),
        ("events = io\nevents = bad", "bad.ini:2: the group 'bad' includes itself"),
        ("events = signal\nfilter = sgi == 1", "bad.ini:1: bad filter: no chosen event has"),
        ("events = task:*\nsubject = pdi", "bad.ini:1: the subject 'pdi'"),
        ("events = io\n\nsignal", "bad.ini:3: expected"),
    ],
)
def test_a_faulty_group_is_named_and_harms_no_other(with_groups, text, cause):
    result = with_groups({"bad": text}, "attach", "bad")
    assert result.status == 2 and cause in result.stderr
    listing = with_groups({}, "list")
    assert listing.status == 1 and cause in listing.stderr and "syscalls" in listing.stdout
    assert with_groups({}, "list", "signal").status == 0


def test_a_dry_run_measures_and_leaves_nothing(machine, bpfpersist):
    loop = machine.spawn(["hot_loop", "signal", 20000])
    events = ["signal:signal_generate", "signal:signal_deliver"]
    text = bpfpersist("attach", "--dry-run", "--size", "64M", "--pid", loop.pid, *events).stdout
    rates = dict(re.findall(r"^(signal:\w+) +([\d,]+)", text, re.MULTILINE))
    assert int(rates[events[0]].replace(",", "")) > 100 and events[1] not in rates
    assert re.search(r"64M would hold the last \d", text)
    assert not bpfpersist.pins()


def test_offcpu_takes_a_stack_only_when_a_task_blocks(machine, bpfpersist):
    rivals = "hot_loop syscall 150 & hot_loop syscall 150; sleep 0.01; wait"
    bpfpersist.attach("offcpu", "--", "taskset", "-c", "0", "sh", "-c", rivals)
    switches = bpfpersist.show("-e", "sched_switch")
    seen = {(bool(each["fields"]["prev_state"] & 3), bool(each["stack"])) for each in switches}
    assert seen == {(True, True), (False, False)}


@pytest.mark.host_only
@pytest.mark.parametrize("group", GROUPS)
def test_a_group_attaches(bpfpersist, group):
    bpfpersist.attach(group, "--comm", "no-such-task")
    assert names(bpfpersist) == set(bpfpersist("list", "--names", group).stdout.split())


@pytest.mark.guest(memory="1G")
def test_all_groups_attach_together(machine):
    bpfpersist = Tracer(machine)  # the guest is thrown away, which is quicker than detaching
    specs = [f"{group}-all" for group in GROUPS]
    bpfpersist.attach(*specs)
    assert names(bpfpersist) == set(bpfpersist("list", "--names", *specs).stdout.split())
    assert len(names(bpfpersist)) > 120


@pytest.mark.parametrize("stacks", [[], ["--stacks"]])
def test_every_kind_of_program_loads_with_every_kind_of_limit(machine, bpfpersist, stacks):
    specs = "sched_switch,block_rq_issue,raw_syscalls:*,syscalls:*_getpgid,page-faults"
    idler = machine.spawn(["cat"]).pid
    scope = ["--pid", idler, "--comm", "no-such-task", "--cgroup", "/", "--cpu", 0]
    bpfpersist.attach("sched_waking,block_rq_complete", *scope)
    bpfpersist.attach(specs, *stacks, "--filter", "cpu == 0 && comm ~ 'a*'")
    assert len(names(bpfpersist)) == 9
