# SPDX-License-Identifier: GPL-2.0
# Checks the orderings between writers and readers against arm64's memory model.

# From herdtools7, which Debian has only after release 13, so mk/packages cannot list it.
HERD ?= herd7

.PHONY: litmus

litmus:
	$(PYTHON) tests/litmus/orderings.py $(HERD)
