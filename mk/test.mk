# SPDX-License-Identifier: GPL-2.0
# Unit tests, workloads and system tests. docs/testing.md describes the targets.

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED := $(BUILD)/sanitized

UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_TESTS := $(UNIT_SOURCES:tests/%.c=$(BUILD)/%)
UNIT_HELPERS := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c))
UNIT_OBJECTS := $(patsubst %.c,$(SANITIZED)/%.o,$(filter-out user/main.c,$(SOURCES)) $(UNIT_HELPERS))

WORKLOAD_SOURCES := $(wildcard tests/workloads/*.c)
WORKLOADS := $(patsubst tests/%.c,$(BUILD)/%,$(WORKLOAD_SOURCES:tests/workloads/lib%.c=tests/workloads/lib%.so.c))
WORKLOAD_FLAGS := -std=gnu23 -D_GNU_SOURCE $(WARNINGS) -Wno-unused-parameter -O2 -g -pthread \
	$(BUILD_ID) -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-optimize-sibling-calls

# Debian's own Python, which sees Debian's pytest.
PYTHON ?= /usr/bin/python3
MACHINE ?= host
export BUILD ARCH

.PHONY: test-unit test-system test-programs workloads

# Depending on the ordinary object brings its headers and generated files along.
$(SANITIZED)/user/%.o: user/%.c $(BUILD)/user/%.o
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GCC_FLAGS) $(USER_FLAGS) $(SANITIZE) -c -o $@ $<

$(SANITIZED)/tests/%.o: tests/%.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GCC_FLAGS) $(USER_FLAGS) -Wno-unused-parameter $(SANITIZE) -MD -MP -c -o $@ $<

$(SANITIZED)/libbpfpersist.a: $(UNIT_OBJECTS)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcsT $@ $^

# The system's shared sanitizers may be those of an older GCC.
$(BUILD)/unit/%: $(SANITIZED)/tests/unit/%.o $(SANITIZED)/libbpfpersist.a
	$(call say,LINK)
	@mkdir -p $(@D)
	$(Q)$(CC) $(SANITIZE) $(if $(GCC_VERSION),-static-libasan -static-libubsan) -pthread \
		$(BUILD_ID) -o $@ $^ $(LIBRARY_LIBS) -lcmocka

# GLib's slice allocator would hide leaks and overruns from ASan.
export G_SLICE := always-malloc

test-unit: $(UNIT_SOURCES:tests/unit/test_%.c=test-unit-%)

test-unit-%: $(BUILD)/unit/test_%
	$<

workloads: $(WORKLOADS)

$(BUILD)/workloads/%.so: tests/workloads/%.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GCC_FLAGS) $(WORKLOAD_FLAGS) -shared -fPIC -MD -MP -MF $@.d -o $@ $<

$(BUILD)/workloads/%: tests/workloads/%.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GCC_FLAGS) $(WORKLOAD_FLAGS) -MD -MP -MF $@.d -o $@ $<

$(BUILD)/agent: tests/harness/agent.c
$(BUILD)/empty_program: tests/bench/empty_program.c
$(BUILD)/agent $(BUILD)/empty_program:
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GCC_FLAGS) $(USER_FLAGS) -Wno-unused-parameter $(CFLAGS) -o $@ $^ -Wl,--as-needed $(LIBRARY_LIBS)

test-programs: all workloads $(BUILD)/agent

test-system: test-programs $(if $(SYSROOT),,other-compilers)
	$(PYTHON) -m pytest --machine=$(MACHINE) $(TESTS)

-include $(wildcard $(SANITIZED)/tests/unit/*.d $(BUILD)/workloads/*.d)
