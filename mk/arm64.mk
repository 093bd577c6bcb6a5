# SPDX-License-Identifier: GPL-2.0
# Builds for arm64 against a tree of Debian's packages, and runs the system tests in a guest.

ARM64_ROOT = $(shell ARCH=aarch64 PYTHONPATH=tests $(PYTHON) -m vm.sysroot)
# Debian's cross GCC is too old for C23.
ARM64_CC = $(CLANG) --target=aarch64-linux-gnu --sysroot=$(ARM64_ROOT)
ARM64_PKG_CONFIG = env PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) \
	PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM64_ROOT)/usr/share/pkgconfig \
	$(PKG_CONFIG)
ARM64_MAKE = $(MAKE) $(PARALLEL) BUILD=$(BUILD)/arm64 PKG_CONFIG='$(ARM64_PKG_CONFIG)' \
	CC='$(ARM64_CC)' SYSROOT=$(ARM64_ROOT) SANITIZE=

.PHONY: arm64 test-arm64

arm64:
	+@$(ARM64_MAKE) test-programs

# Some tests read a guest's files with native programs.
test-arm64:
	@mk/install-packages build test
	+@$(MAKE) $(PARALLEL) test-programs
	+@$(ARM64_MAKE) test-system MACHINE=$(if $(filter host,$(MACHINE)),6.12,$(MACHINE))
