# SPDX-License-Identifier: GPL-2.0
"""The running kernel, seen from a mount namespace that ends with the tests."""

import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from typing import Iterator

from . import BUILD, ROOT
from .machine import PATH, Machine


@contextmanager
def host() -> Iterator[Machine]:
    ours, theirs = socket.socketpair()
    with tempfile.TemporaryDirectory(prefix="bpfpersist-") as scratch:
        command = ["unshare", "--mount", f"{ROOT}/tests/harness/enter", scratch, f"{BUILD}/agent"]
        # In a session of its own, the agent outlives a Ctrl-C for long enough to clean up.
        fd, env = theirs.fileno(), {"PATH": PATH}
        agent = subprocess.Popen(command, stdin=fd, stdout=fd, env=env, start_new_session=True)
        theirs.close()
        with agent, ours, closing(Machine("host", ours, scratch)) as machine:
            yield machine
