# SPDX-License-Identifier: GPL-2.0
# libFuzzer targets, one per tests/fuzz/fuzz_NAME.c. docs/testing.md describes them.

FUZZED := $(BUILD)/fuzzed
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/fuzz/fuzz_%)
FUZZ_HELPERS := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZED)/%.o,$(filter-out user/main.c,$(SOURCES)) $(FUZZ_HELPERS))
FUZZ_FLAGS = $(USER_FLAGS) $(SANITIZE)
FUZZ_SECONDS ?= 60

.PHONY: fuzz

$(FUZZED)/user/%.o: user/%.c $(BUILD)/user/%.o
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -c -o $@ $<

$(FUZZED)/tests/%.o: tests/%.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(FUZZ_FLAGS) -Wno-unused-parameter -MD -MP -c -o $@ $<

$(FUZZED)/libbpfpersist.a: $(FUZZ_OBJECTS)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/fuzz/%: $(FUZZED)/tests/fuzz/%.o $(FUZZED)/tests/fuzz/driver.o $(FUZZED)/libbpfpersist.a
	$(call say,LINK)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS) -lcmocka

fuzz: $(FUZZ_NAMES:%=fuzz-%)

# The corpus is kept, so that each run goes on from the last.
fuzz-%: $(BUILD)/fuzz/fuzz_%
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$<. $<.corpus

-include $(wildcard $(FUZZED)/tests/*/*.d)
