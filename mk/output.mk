# SPDX-License-Identifier: GPL-2.0

# A system test runs it on the formats of the kernel under test, always on the host.
test-programs: $(if $(SYSROOT),,$(BUILD)/unit/test_print_format)
