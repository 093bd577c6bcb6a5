# SPDX-License-Identifier: GPL-2.0
"""top, with and without a terminal."""

import pytest

from harness.machine import wait_until
from harness.terminal import Terminal


def test_without_a_terminal_it_prints_each_refresh(machine, bpfpersist):
    bpfpersist.attach("cpu-clock/freq=999,stacks/")
    pid = machine.run(["rename_self", "spinner"]).pid
    text = bpfpersist("top", "--pid", pid, "--last", "1m", "--count", "2", "-d", "10ms").stdout
    assert text.count("functions on ") == 2
    assert "%" in text and "\x1b" not in text


def test_a_view_without_its_events_says_what_to_attach(bpfpersist):
    bpfpersist.attach("proc")
    assert "attach" in bpfpersist.fails("top", "io")
    assert "overview on " in bpfpersist("top", "--count", "1").stdout


@pytest.mark.host_only
def test_the_screen_follows_the_trace_and_the_keys(machine, bpfpersist):
    bpfpersist.attach("sched")
    terminal = Terminal(machine)
    terminal.run("stty -g > before; bpfpersist top sched -d 100ms --comm 'spin*'; echo status=$?")
    terminal.wait_for(" sched on ")
    machine.run(["rename_self", "spinner"])
    terminal.wait_for("spinner")

    terminal.press("Space")
    paused = terminal.wait_for("paused")
    machine.run(["rename_self", "spindle"])
    assert terminal.screen() == paused
    terminal.press("Space")
    terminal.wait_for("spindle")

    terminal.press("Left")
    terminal.wait_for(" stalls on ")
    terminal.resize(60, 8)
    wait_until(lambda: "q quit" in terminal.screen().splitlines()[7], "the bar to move")
    terminal.press("q")
    assert " stalls on " not in terminal.wait_for("status=0")
    terminal.run("clear; stty -g | cmp - before; echo same=$?")
    terminal.wait_for("same=0")


@pytest.mark.host_only
def test_an_interrupt_or_a_detach_gives_the_terminal_back(machine, bpfpersist):
    bpfpersist.attach("sched")
    terminal = Terminal(machine)
    terminal.run("bpfpersist top -d 100ms")
    terminal.wait_for("q quit")
    terminal.press("C-c")
    assert "q quit" not in terminal.wait_for("ready>")

    terminal.run("bpfpersist top -d 100ms; echo status=$?")
    terminal.wait_for("q quit")
    bpfpersist("detach", "--discard")
    assert "bpfpersist: " in terminal.wait_for("status=1")
