# SPDX-License-Identifier: GPL-2.0
# Whether the verifier takes a program depends on the compiler that made it, so the tests also get
# a binary from each of these. The first is Debian 13's default.

export OTHER_CLANGS ?= clang-19 clang-22

.PHONY: other-compilers $(OTHER_CLANGS)

other-compilers: $(OTHER_CLANGS)

$(OTHER_CLANGS):
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)/$@ CLANG=$@ CFLAGS=-O0 all
