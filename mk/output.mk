# SPDX-License-Identifier: GPL-2.0

# A system test runs it on the formats of the kernel under test.
test-programs: $(BUILD)/unit/test_print_format
