# SPDX-License-Identifier: GPL-2.0
"""The manual, the man pages and completion agree with the program."""

import re

import pytest
from harness import ROOT

pytestmark = pytest.mark.host_only

PAGES = sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/*.md"))
EXAMPLE = re.compile(r"^(?: {4})?(?:[$#] )?(?:sudo )?(bpfpersist (?:.*\\\n)*.*)$", re.MULTILINE)
CODE = re.compile(r"^```.*?^```|^(?: {4}[^\n]*\n)+", re.MULTILINE | re.DOTALL)
TIMED_OUT = 124


def examples(page):
    blocks = CODE.findall((ROOT / page).read_text())
    return [line for block in blocks for line in EXAMPLE.findall(block)]


def test_the_readmes_commands_succeed_in_order(machine, bpfpersist):
    lines = examples("README.md")
    assert any("attach" in line for line in lines) and any("drain" in line for line in lines)
    for line in lines:
        machine.run(line)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_no_command_of_the_manual_is_a_usage_error(machine, bpfpersist, page):
    """Some name a reader's own tasks, marks and files, and may fail for lack of them."""
    bpfpersist.attach("sched", "syscalls", "block:block_rq_issue", "block:block_rq_complete")
    machine.run("bpfpersist mark 'deploy begins' && bpfpersist drain --keep > perf.data")
    machine.write("Makefile", "all:\n")
    for line in examples(page):
        # perf reads a pipe on its input in place of perf.data.
        script = f"exec < /dev/null; PID=$$; {line}"
        # Each attach has a bpffs to itself, so that its options meet no other trace's.
        if re.match(r"bpfpersist (attach|detach)", line):
            setup = "mount -t bpf bpf /sys/fs/bpf; "
            setup += "bpfpersist attach --size 8M sched; " if "detach" in line else ""
            command = ["unshare", "-m", "bash", "-c", setup + script]
        else:
            command = ["bash", "-c", script]
        waits = re.search(r"bpfpersist (wait|top)|--follow", line)
        result = machine.run(["timeout", 1 if waits else 60, *command], check=False)
        assert result.status in (0, 1) or (waits and result.status == TIMED_OUT), result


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
    assert re.fullmatch(
        r"bpfpersist [\d.]+\n", machine.run("root/usr/bin/bpfpersist --version").stdout
    )
    machine.run(f"{make} uninstall")
    assert machine.run("find root -type f").stdout == ""
