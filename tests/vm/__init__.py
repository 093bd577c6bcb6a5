# SPDX-License-Identifier: GPL-2.0
"""Debian's kernels in QEMU, under software emulation."""
