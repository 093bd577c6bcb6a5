# SPDX-License-Identifier: GPL-2.0
# Whether the verifier takes a program depends on the compiler that made it, so the tests also get
# a binary from each of these. Clang 19 is the oldest with enough of C23, and Debian 13's default.

export OTHER_CLANGS ?= clang-19

.PHONY: other-compilers $(OTHER_CLANGS)

other-compilers: $(OTHER_CLANGS)

$(OTHER_CLANGS):
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)/$@ CLANG=$@ CFLAGS=-O0 all
