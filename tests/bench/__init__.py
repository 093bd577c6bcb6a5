# SPDX-License-Identifier: GPL-2.0
"""bpfpersist beside its peers. See docs/testing.md."""
