# SPDX-License-Identifier: GPL-2.0
"""What the system tests and the benchmark share. See docs/testing.md."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
BPFFS = "/sys/fs/bpf"
TRACEFS = "/sys/kernel/tracing"
