# SPDX-License-Identifier: GPL-2.0
"""Why the per-CPU buffers are an array map and not perf buffers."""

import errno

from harness import BPFFS


def test_a_pinned_perf_buffer_dies_with_the_process_that_mapped_it(machine):
    pins = machine.mkdir(f"{BPFFS}/perf_buffer")
    machine.defer(["rm", "-r", pins])
    assert int(machine.run(["perf_buffer", "setup", pins]).stdout) == 0
    assert int(machine.run(["perf_buffer", "write", pins]).stdout) == -errno.ENOSPC
