# SPDX-License-Identifier: GPL-2.0
VERSION := 0.2.0

BUILD ?= build
CLANG ?= clang-22
BPFTOOL ?= $(firstword $(shell command -v bpftool) /usr/sbin/bpftool)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g -flto=auto
# The BPF programs read registers, so they are built for the architecture of the binary.
ARCH = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
# Empty for clang, which the tests use for arm64.
GCC_VERSION := $(word 2,$(filter-out 1,$(shell echo __clang__ __GNUC__ | $(CC) -E -P -)))
# Structures go to the kernel and into files whole. Clang clears their padding unasked.
GCC_FLAGS := $(if $(GCC_VERSION),-fzero-init-padding-bits=all)
# Not every GCC adds one, and profilers find a program's symbols by it.
BUILD_ID := -Wl,--build-id

LIBRARIES := glib-2.0 inih json-c libbpf libdw libelf libseccomp libtraceevent libzstd \
	smartcols
LIBRARY_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -liberty -lm

# CI sets WERROR. Elsewhere a newer compiler's warnings must not stop the build.
WARNINGS := -Wall -Wextra $(WERROR) -Wshadow -Wvla -Wstrict-prototypes
USER_FLAGS = -std=gnu23 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DNATIVE_ARCH='"$(ARCH)"' -Iuser -I. \
	-isystem $(BUILD) --embed-dir=. $(WARNINGS) -Wmissing-prototypes -Wformat=2 \
	-fno-strict-aliasing $(LIBRARY_CFLAGS) $(CPPFLAGS)
BPF_FLAGS = -target bpf -mcpu=v3 -std=gnu23 -O2 -g -fno-strict-aliasing -DTARGET_$(ARCH) -I. \
	-idirafter $(SYSROOT)/usr/include/$(ARCH)-linux-gnu \
	-fdebug-prefix-map=$(CURDIR)=. $(WARNINGS) -Wno-unused-parameter

SOURCES := $(wildcard user/*.c user/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
BPF_SOURCES := $(wildcard bpf/*.bpf.c)
SKELETONS := $(BPF_SOURCES:bpf/%.bpf.c=$(BUILD)/%.skel.h)

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-8s%s\n' $(1) $@)

.PHONY: all clean recent-gcc
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/bpfpersist

$(BUILD)/bpfpersist: $(OBJECTS)
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(BUILD_ID) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

recent-gcc:
	@[ 0$(GCC_VERSION) -eq 0 ] || [ $(GCC_VERSION) -ge 16 ] || \
		{ echo "$(CC) is GCC $(GCC_VERSION). Set CC to GCC 16 or later." >&2; exit 1; }

$(BUILD)/user/%.o: user/%.c | recent-gcc
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GCC_FLAGS) $(USER_FLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(filter $(BUILD)/user/pinned/%,$(OBJECTS)): | $(SKELETONS)

# Linking drops the DWARF and keeps the BTF.
$(BUILD)/bpf/%.bpf.o: bpf/%.bpf.c
	$(call say,BPF)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_FLAGS) -MD -MP -MT $@ -MF $(@:.o=.d) -c -o $@.debug $<
	$(Q)$(BPFTOOL) gen object $@ $@.debug

$(BUILD)/%.skel.h: $(BUILD)/bpf/%.bpf.o
	$(call say,SKEL)
	$(Q)$(BPFTOOL) gen skeleton $< name $*_bpf > $@

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(OBJECTS:.o=.d) $(BPF_SOURCES:%.c=$(BUILD)/%.d)
