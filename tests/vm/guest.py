# SPDX-License-Identifier: GPL-2.0
"""Boots a guest. It has no network: the agent answers on a virtio serial port."""

import json
import re
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager
from tempfile import NamedTemporaryFile
from typing import IO, Any, Iterator, Sequence

from harness import BUILD, ROOT
from harness.machine import PATH, TIMEOUT, Machine

from . import initramfs, kernels
from .architecture import TARGET

KERNEL_ARGS = "loglevel=5 panic=-1 mitigations=off cryptomgr.notests audit=0 init_on_alloc=0"
KERNEL_WARNING = re.compile(r"WARNING: |BUG: |Oops|Kernel panic|detected stall|blocked for more")


class Guest(Machine):
    is_guest = True

    def __init__(self, name: str, agent: socket.socket, qmp: socket.socket, console: IO[bytes]):
        self._console = console
        super().__init__(name, agent, "/scratch")
        qmp.settimeout(TIMEOUT)
        self._qmp = qmp.makefile("rw")
        self.qmp("qmp_capabilities")

    def qmp(self, command: str, arguments: dict[str, Any] | None = None) -> Any:
        print(json.dumps({"execute": command, "arguments": arguments or {}}), file=self._qmp)
        self._qmp.flush()
        while "return" not in (reply := json.loads(self._qmp.readline())):
            assert "error" not in reply, reply
        return reply["return"]

    def monitor(self, line: str) -> str:
        """Types a line into QEMU's monitor."""
        return str(self.qmp("human-monitor-command", {"command-line": line}))

    def kernel_log(self) -> str:
        return self._console.read().decode(errors="replace")

    def assert_no_kernel_warning(self) -> None:
        log = self.kernel_log()
        assert not KERNEL_WARNING.search(log), log


@contextmanager
def guest(
    series: str,
    cpus: int = 2,
    memory: str = "2G",
    kernel_args: str = "",
    qemu_args: Sequence[str] = (),
) -> Iterator[Guest]:
    kernel = kernels.cached(series) or kernels.fetch(series)
    environment = f'ROOT="{ROOT}" BUILD="{BUILD}" PATH="{PATH}"'
    with ExitStack() as stack:
        archive, console = (stack.enter_context(NamedTemporaryFile()) for _ in range(2))
        initramfs.write(archive, kernel)
        agent, agent_end = (stack.enter_context(end) for end in socket.socketpair())
        qmp, qmp_end = (stack.enter_context(end) for end in socket.socketpair())
        command = [
            *"setpriv --pdeathsig KILL".split(),
            *TARGET.qemu.split(),
            *"-accel tcg,thread=multi -nodefaults -display none -no-reboot".split(),
            *["-smp", str(cpus), "-m", memory, "-serial", f"file:{console.name}"],
            *["-kernel", str(kernel.image), "-initrd", archive.name],
            *["-append", f"{TARGET.kernel_args} {KERNEL_ARGS} {environment} {kernel_args}"],
            *["-chardev", f"socket,id=agent,fd={agent_end.fileno()}"],
            *"-device virtio-serial-pci,max_ports=2 -device virtserialport,chardev=agent".split(),
            *["-chardev", f"socket,id=qmp,fd={qmp_end.fileno()}", "-mon", "qmp,mode=control"],
            *qemu_args,
        ]
        ends = [agent_end.fileno(), qmp_end.fileno()]
        qemu = stack.enter_context(subprocess.Popen(command, pass_fds=ends))
        stack.callback(qemu.kill)
        agent_end.close()
        qmp_end.close()
        machine = stack.enter_context(closing(Guest(series, agent, qmp, console)))
        archive.close()
        machine.assert_no_kernel_warning()
        yield machine
        machine.assert_no_kernel_warning()
