# SPDX-License-Identifier: GPL-2.0
"""A shell in a terminal of its own, run by tmux."""

from .machine import Machine, wait_until


class Terminal:
    def __init__(self, machine: Machine, columns: int = 150, rows: int = 30):
        self.machine = machine
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", machine.new_path("tmux")]
        shell = "env -u PAGER -u LESS -u NO_COLOR PS1='ready> ' bash --norc"
        machine.run([*self.tmux, "new-session", "-d", "-x", columns, "-y", rows, shell])
        machine.defer([*self.tmux, "kill-server"])
        self.wait_for("ready>")

    def press(self, *keys: str) -> None:
        self.machine.run([*self.tmux, "send-keys", *keys])

    def run(self, command: str) -> None:
        self.press(command, "Enter")

    def resize(self, columns: int, rows: int) -> None:
        self.machine.run([*self.tmux, "resize-window", "-x", columns, "-y", rows])

    def screen(self, colours: bool = False) -> str:
        return self.machine.run([*self.tmux, "capture-pane", "-pe" if colours else "-p"]).stdout

    def wait_for(self, text: str) -> str:
        return wait_until(lambda: text in (screen := self.screen()) and screen or "", repr(text))
