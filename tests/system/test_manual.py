# SPDX-License-Identifier: GPL-2.0
"""The manual, the man pages and completion agree with the program."""

import re

import pytest
from harness import ROOT
from harness.machine import with_own_mounts

pytestmark = pytest.mark.host_only

PAGES = sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/*.md"))
EXAMPLE = re.compile(
    r"^(?: {4})?(?:[$#] )?(?:sudo )?((?:ssh \S+ |docker .* |systemctl .*)?bpfpersist[ @].*)$",
    re.MULTILINE,
)
CODE = re.compile(r"^```.*?^```|^(?: {4}[^\n]*\n)+", re.MULTILINE | re.DOTALL)
# They need a daemon, and change the machine.
CANNOT_RUN_HERE = ("docker ", "systemctl ")
ENDLESS = re.compile(r"bpfpersist top|--follow")
NEEDS_A_TRIGGER = re.compile(r"bpfpersist wait|--around trigger")
# perf would read a pipe on its input in place of perf.data.
PROLOGUE = 'exec < /dev/null; PID=$$; ssh() { shift; bash -c "$*"; }; host=db1; '
TIMED_OUT = 124


def examples(page):
    """The commands of each block that has some."""
    blocks = [EXAMPLE.findall(block) for block in CODE.findall((ROOT / page).read_text())]
    return [block for block in blocks if block]


def test_the_readmes_commands_succeed_in_order(machine, bpfpersist):
    lines = sum(examples("README.md"), [])
    assert any("attach" in line for line in lines) and any("drain" in line for line in lines)
    for line in lines:
        machine.run(line)


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=f"{page}-{number}")
        for page in PAGES
        for number, block in enumerate(examples(page))
        if not block[0].startswith(CANNOT_RUN_HERE)
    ],
)
def test_the_manuals_commands_succeed(machine, bpfpersist, block):
    """A block that does not begin with an attach finds a trace, and a perf.data of it."""
    machine.write("Makefile", "all:\n")
    if "bpfpersist attach" not in block[0]:
        bpfpersist.attach("sched", "cpu")
        bpfpersist("drain", "--keep", "-o", "perf.data")
    for line in block:
        # Several attaches in a block are alternatives.
        if "bpfpersist attach" in line:
            bpfpersist("detach", "--discard", check=False)
        if NEEDS_A_TRIGGER.search(line):
            bpfpersist("trigger")
        seconds, status = (2, TIMED_OUT) if ENDLESS.search(line) else (60, 0)
        command = ["timeout", seconds, "bash", "-o", "pipefail", "-c", PROLOGUE + line]
        result = machine.run(command, check=False)
        assert result.status == status, result


def test_the_reference_is_current(bpfpersist):
    written = bpfpersist("help", "--format", "markdown").stdout
    assert written == (ROOT / "docs/commands.md").read_text(), "run 'make docs'"


def test_each_command_has_an_example_and_a_man_page_without_warnings(machine, bpfpersist):
    commands = bpfpersist("complete", "--", "").stdout.split()
    assert {"attach", "drain", "report"} <= set(commands) and "complete" not in commands
    for command in commands:
        text = bpfpersist(command, "--help").stdout
        assert f"bpfpersist {command}" in text.partition("Example:")[2]
        page = machine.run(f"bpfpersist help {command} --format man | man --warnings=w -l -")
        assert not page.stderr
        for option in set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.MULTILINE)) - {"--help"}:
            assert option in page.stdout


@pytest.mark.parametrize(
    "line, cursor_word, offers",
    [
        ("st", "st", ["start", "status", "stop"]),
        ("attach io,-sch", "io,-sch", ["io,-sched"]),
        ("attach sched:sched_swi", "sched_swi", ["sched_switch"]),
        ("attach --when-", "--when-", ["--when-full"]),
        ("attach --when-full=o", "o", ["overwrite"]),
        ("report sta", "sta", ["stalls"]),
        ("status -n ", "", ["one"]),
        ("drain -o ", "", []),
        ("attach io -- ma", "ma", []),
    ],
)
def test_bash_completes(machine, bpfpersist, line, cursor_word, offers):
    bpfpersist.named("one").attach("sched:sched_switch")
    script = f"""
        . {ROOT}/packaging/completion.bash
        COMP_LINE='bpfpersist {line}'
        COMP_POINT=${{#COMP_LINE}}
        _bpfpersist bpfpersist '{cursor_word}'
        echo "${{COMPREPLY[@]}}"
    """
    assert sorted(machine.run(script).stdout.split()) == offers


def test_completion_mounts_nothing(machine):
    script = """
        umount -l /sys/fs/bpf && while umount -l /sys/kernel/tracing; do :; done 2> /dev/null
        before=$(cat /proc/self/mounts)
        bpfpersist complete -- attach sched:sched_swi && bpfpersist complete -- status -n ''
        [ "$before" = "$(cat /proc/self/mounts)" ]
    """
    machine.run(with_own_mounts(script))


def test_zsh_completes(machine):
    script = f"""
        compadd() {{ print -l ${{(P)2}} }}
        words=(bpfpersist attach sched:sched_swi) CURRENT=3
        . {ROOT}/packaging/completion.zsh
    """
    assert machine.run(["zsh", "-fc", script]).stdout.split() == ["sched:sched_switch"]


def test_uninstall_removes_all_that_install_wrote(machine):
    make = f"make -s -C {ROOT} DESTDIR={machine.scratch}/root PREFIX=/usr"
    machine.run(f"{make} install")
    installed = machine.run("cd root && find . -type f").stdout.split()
    assert {
        "./usr/bin/bpfpersist",
        "./usr/share/man/man8/bpfpersist-attach.8",
        "./usr/share/bash-completion/completions/bpfpersist",
        "./usr/share/zsh/vendor-completions/_bpfpersist",
        "./usr/lib/systemd/system/bpfpersist@.service",
    } <= set(installed)
    for program in machine.run("ls root/usr/bin").stdout.split():
        assert not machine.run(f"man --warnings=w -l root/usr/share/man/man8/{program}.8").stderr
    assert re.fullmatch(
        r"bpfpersist [\d.]+\n", machine.run("root/usr/bin/bpfpersist --version").stdout
    )
    machine.run(f"{make} uninstall")
    assert machine.run("find root -type f").stdout == ""
