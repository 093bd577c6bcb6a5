# SPDX-License-Identifier: GPL-2.0
"""A kernel to run commands on, reached through agent.c."""

from __future__ import annotations

import base64
import itertools
import json
import os
import shlex
import signal
import socket
import struct
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Callable, ContextManager, Iterator, Sequence, TypeVar

from . import BUILD

TIMEOUT = 120.0
PATH = f"{BUILD}:{BUILD}/workloads:/usr/local/bin:/usr/sbin:/usr/bin"

# A string is a line for bash, with pipefail; a sequence is a program and its arguments.
Command = str | Sequence[object]
T = TypeVar("T")


class MachineLost(Exception):
    """The agent no longer answers."""


def wait_until(condition: Callable[[], T], what: str, timeout: float = TIMEOUT) -> T:
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


def with_own_mounts(script: str) -> Command:
    """A bash script in a mount namespace that ends with it. It stops at the first failure."""
    return ["unshare", "--mount", "bash", "-ec", script]


@dataclass
class Result:
    command: str
    pid: int
    status: int  # negative: killed by that signal
    data: bytes  # standard output
    stderr: str
    peak_memory: int  # bytes

    @property
    def stdout(self) -> str:
        return self.data.decode(errors="replace")

    def json(self) -> Any:
        return json.loads(self.data)

    def __repr__(self) -> str:
        return f"`{self.command}` exited with {self.status}\n{self.stdout[-2000:]}{self.stderr}"


class Job:
    """A command in the background, in a process group of its own, with a pipe as its input."""

    def __init__(self, machine: Machine, command: Command, env: dict[str, str]):
        if isinstance(command, str):
            self.command, argv = command, ["bash", "-o", "pipefail", "-c", command]
        else:
            argv = [str(word) for word in command]
            self.command = shlex.join(argv)
        if env:
            argv = ["env", *(f"{name}={value}" for name, value in env.items()), *argv]
        self._machine = machine
        self._stdout, self._stderr = machine.new_path(".stdout"), machine.new_path(".stderr")
        started = machine.request("spawn", machine.scratch, self._stdout, self._stderr, *argv)
        self.pid, self._input = map(int, started.split())
        self._result: Result | None = None

    def send(self, data: str | bytes) -> None:
        self._machine.write_descriptor(self._input, data)

    def close_input(self) -> None:
        if self._input >= 0:
            self._machine.request("close", self._input)
            self._input = -1

    def output(self) -> str:
        """What it has printed so far."""
        return self._machine.read_text(self._stdout)

    def wait_for_output(self, text: str) -> str:
        def printed() -> bool:
            ended = self.poll()
            found = text in self.output()
            assert found or not ended, f"never printed {text!r}: {ended}"
            return found

        wait_until(printed, f"`{self.command}` to print {text!r}")
        return self.output()

    def signal(self, number: int) -> None:
        if not self._result:
            self._machine.request("kill", self.pid, int(number))

    def poll(self, timeout: float = 0) -> Result | None:
        """The result, or None if it still runs after `timeout` seconds."""
        if self._result:
            return self._result
        reply = self._machine.request("wait", self.pid, int(timeout * 1000), delay=timeout)
        if reply:
            status, peak_kib = map(int, reply.split())
            self.close_input()
            self._result = Result(
                self.command,
                self.pid,
                os.waitstatus_to_exitcode(status),
                self._machine.read(self._stdout),
                self._machine.read_text(self._stderr),
                peak_kib * 1024,
            )
        return self._result

    def wait(self, check: bool = True, timeout: float = TIMEOUT) -> Result:
        result = self.poll(timeout)
        assert result, f"no end after {timeout} s: {self.kill()}"
        assert not check or result.status == 0, result
        return result

    def finish(self, check: bool = True, timeout: float = TIMEOUT) -> Result:
        """Ends its input and waits."""
        self.close_input()
        return self.wait(check, timeout)

    def kill(self) -> Result | None:
        """Kills it with all its children."""
        if not self._result:
            self._machine.request("kill", -self.pid, int(signal.SIGKILL))
        return self.poll(TIMEOUT)


class Machine:
    is_guest = False

    def __init__(self, name: str, channel: socket.socket, scratch: str):
        self.name = name
        self.scratch = scratch
        self._channel = channel
        self._replies = channel.makefile("rb")
        self._serial = itertools.count()
        self._cleanup = ExitStack()
        self._last_words = ""
        self._unanswered = 1  # the agent's greeting
        self._receive(TIMEOUT)
        self.cpus = int(self.run(["nproc"]).stdout)

    def __repr__(self) -> str:
        return f"<machine {self.name}>"

    def close(self) -> None:
        self._replies.close()
        self._channel.close()

    def _receive(self, timeout: float) -> bytes:
        self._channel.settimeout(timeout)
        try:
            # Ctrl-C leaves a request behind, whose reply the clean-up must not take for its own.
            while self._unanswered:
                (length,) = struct.unpack("<i", self._replies.read(4))
                data = self._replies.read(max(length, 0))
                self._unanswered -= 1
        except (OSError, struct.error) as error:
            self._last_words += self.kernel_log()
            raise MachineLost(f"{self.name} does not answer\n{self._last_words}") from error
        if length < 0:
            raise OSError(-length, os.strerror(-length))
        return data

    def request(self, *words: object, delay: float = 0) -> bytes:
        body = b"".join(os.fsencode(str(word)) + b"\0" for word in words)
        with suppress(ConnectionError):  # the missing reply says more
            self._channel.sendall(struct.pack("<I", len(body)) + body)
        self._unanswered += 1
        try:
            return self._receive(TIMEOUT + delay)
        except OSError as error:
            error.filename = words[1]
            raise

    def kernel_log(self) -> str:
        """Warnings and worse since the last call. Only guests have one: the host's is shared."""
        return ""

    def spawn(self, command: Command, env: dict[str, str] | None = None) -> Job:
        job = Job(self, command, env or {})
        self._cleanup.callback(job.kill)
        return job

    def run(
        self,
        command: Command,
        check: bool = True,
        timeout: float = TIMEOUT,
        env: dict[str, str] | None = None,
    ) -> Result:
        return self.spawn(command, env).finish(check, timeout)

    def path(self, name: object) -> str:
        return os.path.join(self.scratch, str(name))

    def new_path(self, stem: str) -> str:
        return self.path(f"{stem}.{next(self._serial)}")

    def exists(self, path: object) -> bool:
        with suppress(FileNotFoundError):
            self.request("access", self.path(path))
            return True
        return False

    def read(self, path: object) -> bytes:
        return self.request("read", self.path(path))

    def read_text(self, path: object) -> str:
        return self.read(path).decode(errors="replace")

    def write_descriptor(self, descriptor: int, data: str | bytes) -> None:
        if data:
            self.request("write", descriptor, base64.b64encode(os.fsencode(data)).decode())

    def write(self, path: object, data: str | bytes) -> str:
        descriptor = int(self.request("create", self.path(path)))
        try:
            self.write_descriptor(descriptor, data)
        finally:
            self.request("close", descriptor)
        return self.path(path)

    def mkdir(self, path: object) -> str:
        self.request("mkdir", self.path(path))
        return self.path(path)

    def defer(self, command: Command) -> None:
        """Runs a command when the workspace ends; the last deferred runs first."""
        self._cleanup.callback(self.run, command)

    def enter(self, context: ContextManager[T]) -> T:
        """Like a `with` block that lasts until the workspace ends."""
        return self._cleanup.enter_context(context)

    @contextmanager
    def workspace(self) -> Iterator[Machine]:
        """A fresh scratch directory. At the end its jobs are killed and its files removed."""
        outer = self.scratch, self._cleanup
        self.scratch, self._cleanup = self.mkdir(self.new_path("work")), ExitStack()
        inner = self.scratch
        try:
            with self._cleanup:
                yield self
        finally:
            self.scratch, self._cleanup = outer
            self.run(["rm", "-rf", "--one-file-system", inner])
