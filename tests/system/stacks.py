# SPDX-License-Identifier: GPL-2.0
"""For tests of the workload `stacks`."""

import re
import subprocess

from vm.architecture import NATIVE_BUILD

PROBE = "syscalls:sys_enter_lseek"
PROBE_FD = 987654
FRAME = re.compile(r"(.*?)(?:\+0x[0-9a-f]+)? \((.*)\)")


def number(field):
    return int(field, 16) if isinstance(field, str) else field


def frames(event):
    """Pairs of symbol and file, innermost first."""
    return [FRAME.fullmatch(frame).groups() for frame in event["stack"]]


def in_kernel(file):
    """Also in a module or a BPF program."""
    return file.startswith("[") and file not in ("[vdso]", "[jit]", "[unknown]")


def probes(bpfpersist, pid, *args):
    events = bpfpersist.show("-e", PROBE, "--pid", pid, *args)
    return [event for event in events if number(event["fields"].get("fd")) == PROBE_FD]


def callers(event):
    """The names between the C library's system call and main()."""
    user = [symbol for symbol, file in frames(event) if not in_kernel(file)]
    return user[1 : user.index("main")] if "main" in user else user[1:]


def show_on_host(machine, path, *args):
    """For a guest that is another machine, and a much quicker one."""
    command = [NATIVE_BUILD / "bpfpersist", "show", "-i", "-", *map(str, args)]
    return subprocess.check_output(command, input=machine.read(path), env={"TZ": "UTC"}).decode()
