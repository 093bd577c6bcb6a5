# SPDX-License-Identifier: GPL-2.0
# A 32-bit workload, which needs no 32-bit C library.

COMPAT_TARGET_x86_64 := i386-linux-gnu
COMPAT_TARGET_aarch64 := armv7-linux-gnueabi
COMPAT_EMULATION_x86_64 := elf_i386
COMPAT_EMULATION_aarch64 := armelf_linux_eabi

workloads: $(BUILD)/workloads/compat

$(BUILD)/workloads/compat: tests/workloads/compat.S
	$(call say,AS)
	@mkdir -p $(@D)
	$(Q)$(CLANG) -target $(COMPAT_TARGET_$(ARCH)) -c -o $(BUILD)/compat.o $<
	$(Q)$$($(CC) -print-prog-name=ld) -m $(COMPAT_EMULATION_$(ARCH)) -z noexecstack \
		-o $@ $(BUILD)/compat.o
