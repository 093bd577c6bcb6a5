# SPDX-License-Identifier: GPL-2.0
"""Each command is killed at each of its steps, and each step is made to fail. strace does both."""

import re
from collections import Counter
from dataclasses import dataclass, field

import pytest

from harness import BPFFS
from harness.machine import wait_until
from harness.numbered import EVENT, MODE_OPTIONS, PATHS, Numbered

CHANGES = "bpf,perf_event_open,ioctl,fsync,/^(mkdir|rmdir|unlink|rename|link)(at|at2)?$"
# The steps, and what happens at one. Stores to mapped memory fall between these calls.
FAULTS = {
    "killed": (f"{CHANGES},munmap,exit_group", "signal=KILL"),
    "failing": (CHANGES, "error=ENOMEM"),
}
# Without --every-step, only so many, evenly spread, where each one takes a second or more.
SLOW_STEPS, STEPS_IN_A_GUEST = 12, 2
IN_GUESTS = ["attach", "start", "drain-ringbuf"]
NEIGHBOUR = f"{BPFFS}/neighbour"
PROBE = 3  # events

# One of each kind of link: generic, shared by two events, and sampling with a stack.
MORE = (
    f"{PATHS['generic']} syscalls:sys_enter_sync syscalls:sys_enter_fsync cpu-clock/freq=1,stacks/"
)
SMALL = "attach --size SIZE --comm COMM"
REBOOT = "syscalls:sys_enter_reboot"
TRIGGERS = f"--stop-on runq>1h --stop-on {REBOOT} --duration 1h"
WATCHED = f"{REBOOT} sched:sched_switch"
ATTACH = f"{SMALL} {EVENT} {MORE} {TRIGGERS}"


@dataclass
class Scenario:
    command: str
    setup: list[str] = field(default_factory=list)
    stages: list[str] = field(default_factory=list)  # commands that it passes through


SCENARIOS = {
    "attach": Scenario(ATTACH),
    "attach-more": Scenario(f"attach {MORE}", [f"{SMALL} {EVENT}"]),
    "attach-trigger": Scenario(
        f"attach {WATCHED}", [f"{SMALL} {EVENT} {TRIGGERS}", f"detach {WATCHED}"]
    ),
    "detach-some": Scenario(
        f"detach {PATHS['generic']} syscalls:sys_enter_sync cpu-clock", [ATTACH]
    ),
    "detach": Scenario("detach -o out/data", [f"{SMALL} {EVENT}"], ["stop", "drain -o staged"]),
    "discard": Scenario("detach --discard", [ATTACH]),
    "stop": Scenario("stop", [ATTACH]),
    "start": Scenario("start", [ATTACH, "stop"]),
    "rearm": Scenario("start --discard", [ATTACH, "trigger"], ["start --discard", "stop"]),
    "mark": Scenario("mark here", [f"{SMALL} {EVENT}"]),
    **{
        f"{command.split()[0]}-{mode}": Scenario(command, [" ".join([SMALL, EVENT, *options])])
        for command in ("reset", "drain -o out/data")
        for mode, options in MODE_OPTIONS.items()
    },
}


class Subject:
    """The trace that the faults befall."""

    def __init__(self, bpfpersist, scenario):
        self.bpfpersist, self.machine, self.scenario = bpfpersist, bpfpersist.machine, scenario
        self.numbered = Numbered(bpfpersist)
        self.size = 2 * bpfpersist.minimum_size()

    def words(self, command):
        return command.replace("SIZE", str(self.size)).replace("COMM", self.numbered.comm).split()

    def set_up(self):
        self.bpfpersist("detach", "--discard", check=False)
        for command in self.scenario.setup:
            self.bpfpersist(*self.words(command))
            self.numbered.run(self.size // 8, threads=1)

    def run(self, *strace_options):
        self.machine.run("rm -rf out; mkdir out")
        command = self.bpfpersist.argv(*self.words(self.scenario.command))
        return self.machine.run(["strace", "-o", "steps", *strace_options, *command], check=False)

    def shape(self):
        """What the next command finds, and whether the trace then records each event once."""
        found = self.bpfpersist("status", "--json", check=False)
        # A manifest changes its name with each commit, and the others are made on first use.
        pins = [re.sub("_odd|_even", "", pin) for pin in self.bpfpersist.pins()]
        pins = sorted(pin for pin in pins if not pin.endswith(("/notes", "/ledger")))
        if found.status:
            assert "there is no trace" in found.stderr, found
            return {"pins": pins}
        before = found.json()
        fired = {event["name"]: event["fired"] for event in before["events"]}
        self.machine.run(["numbered", "-s", self.numbered.comm, 1, PROBE])
        after = self.bpfpersist.status()
        attached = [event for event in after["events"] if event["attached"]]
        return {
            "pins": pins,
            "state": before["state"],
            "marks": before["marks"],
            "is_full": after["buffer"]["full"] and after["buffer"]["when_full"] == "stop",
            "is_drained": before["undrained"] < 1000,
            "events": [(e["name"], e.get("dead_cpus")) for e in attached],
            "probed": [
                e["fired"] - fired[e["name"]] for e in attached if e["name"] in PATHS.values()
            ],
        }


def kernel_objects(machine):
    kinds = ("link", "prog", "map")
    listed = {kind: machine.run(["bpftool", "-j", kind]).json() for kind in kinds}
    # bpftool loads an iterator of its own, and libbpf its probes.
    return {
        (kind, entry["id"])
        for kind in kinds
        for entry in listed[kind]
        if not entry.get("name", "").startswith(("pid_iter", "libbpf_"))
    }


def steps_in(log):
    """As strace counts them: a call's name, and which of that name."""
    seen, steps = Counter(), []
    for call in re.findall(r"^(\w+)\(", log, re.MULTILINE):
        seen[call] += 1
        steps.append((call, seen[call]))
    return steps


def chosen_steps(config, machine, scenario):
    steps = steps_in(machine.read_text("steps"))
    commands = " ".join((scenario.command, *scenario.setup))
    is_slow = MORE in commands or REBOOT in commands
    count = STEPS_IN_A_GUEST if machine.is_guest else SLOW_STEPS if is_slow else len(steps)
    if config.getoption("every_step") or count >= len(steps):
        return steps
    return [steps[len(steps) * (i + 1) // (count + 1)] for i in range(count)]


@pytest.fixture
def neighbour(machine, bpfpersist):
    """Another tool's pin. In a guest, where all else is ours, nothing but it may be left."""
    machine.mkdir(NEIGHBOUR)
    machine.run(f"bpftool map create {NEIGHBOUR}/map type array key 4 value 4 entries 1 name map")
    baseline = kernel_objects(machine) if machine.is_guest else None
    yield
    try:
        bpfpersist("detach", "--discard", check=False)
        assert bpfpersist.pins() == [NEIGHBOUR, f"{NEIGHBOUR}/map"]
        if baseline:
            wait_until(lambda: kernel_objects(machine) <= baseline, "the kernel to free it all")
    finally:
        machine.run(["rm", "-r", NEIGHBOUR])


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in IN_GUESTS else pytest.mark.host_only)
        for name in SCENARIOS
    ],
)
@pytest.mark.parametrize("fault", FAULTS)
def test_the_next_command_finds_a_whole_trace_or_none(
    pytestconfig, machine, bpfpersist, perf, neighbour, name, fault
):
    calls, injection = FAULTS[fault]
    subject = Subject(bpfpersist, SCENARIOS[name])
    subject.set_up()
    shapes = [subject.shape()]
    for stage in subject.scenario.stages:
        bpfpersist(*stage.split())
        shapes.append(subject.shape())
    if subject.scenario.stages:
        subject.set_up()
    assert subject.run(f"--trace={calls}").status == 0
    shape = subject.shape()
    shapes.append(shape)
    assert shapes[0] != shapes[-1]

    for call, nth in chosen_steps(pytestconfig, machine, subject.scenario):
        if shape != shapes[0]:
            subject.set_up()
        result = subject.run(f"--trace={call}", f"--inject={call}:{injection}:when={nth}")
        where = f"{fault} at {call} number {nth}: {result}"
        shape = subject.shape()
        assert shape in shapes, where
        assert result.status in ((0, -9) if fault == "killed" else (0, 1)), where
        assert result.status or shape == shapes[-1], where
        assert result.status != 1 or result.stderr.startswith("bpfpersist: "), where
        if "out/data" in subject.scenario.command:
            files = machine.run(["ls", "out"]).stdout.split()
            assert files == ["data"] or (not files and not shape.get("is_drained", True)), where
            assert not files or len(perf.script("out/data", on_host=True)) > 1000, where


def test_a_link_among_the_traces_does_not_lead_to_other_pins(machine, bpfpersist, neighbour):
    link = f"{machine.mkdir(f'{BPFFS}/bpfpersist')}/linked"
    machine.run(["ln", "-s", NEIGHBOUR, link])
    try:
        for command in (["status"], ["attach", EVENT], ["detach", "--discard"]):
            assert "not a trace" in bpfpersist.named("linked").fails(*command)
    finally:
        machine.run(["rm", link])
