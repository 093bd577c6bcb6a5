# SPDX-License-Identifier: GPL-2.0
# A stamp per file that passed, so that only what changed is checked again.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
LINTED := $(BUILD)/lint
CODE_FOLDERS := $(wildcard .ci bpf mk packaging tests user vmlinux)
SCRIPTS := $(shell grep -rIlE '^.!/(usr/)?bin/(env )?(ba)?sh$$' $(CODE_FOLDERS)) \
	packaging/completion.bash
FILES ?= $(shell find $(CODE_FOLDERS) -name '*.[ch]' -o -name '*.py') $(SCRIPTS)
TYPED_PYTHON := $(wildcard tests/run.py tests/bench tests/harness tests/vm)

.PHONY: lint-files

lint-files: $(FILES:%=$(LINTED)/%.ok)
	$(Q)mk/check-layers
	$(if $(filter %.py,$(FILES)),$(Q)mypy --cache-dir $(LINTED)/mypy $(TYPED_PYTHON))

# Format, then what the file's kind adds.
define lint
	$(Q)printf '  %-8s%s\n' LINT $<
	@mkdir -p $(@D)
	$(Q)$(1)
	$(Q)$(2)
	@touch $@
endef

check_format = $(CLANG_FORMAT) --dry-run --Werror $<
tidy = $(CLANG) $(1) -MM -MP -MT $@ -MF $@.d $< && \
	$(CLANG_TIDY) --quiet $< -- $(1) -fno-caret-diagnostics

$(LINTED)/bpf/%.c.ok: bpf/%.c .clang-format .clang-tidy
	$(call lint,$(check_format),$(call tidy,$(BPF_FLAGS)))

$(LINTED)/user/%.c.ok: user/%.c .clang-format .clang-tidy | $(BUILD)/user/%.o
	$(call lint,$(check_format),$(call tidy,$(USER_FLAGS)))

$(LINTED)/tests/%.c.ok: tests/%.c .clang-format .clang-tidy tests/.clang-tidy
	$(call lint,$(check_format),$(call tidy,$(USER_FLAGS) -Wno-unused-parameter -Wno-missing-prototypes))

$(LINTED)/%.h.ok: %.h .clang-format
	$(call lint,$(check_format))

$(LINTED)/%.py.ok: %.py pyproject.toml
	$(call lint,black --quiet --check --diff $<,flake8 --max-line-length 100 --extend-ignore E203 $<)

$(SCRIPTS:%=$(LINTED)/%.ok): $(LINTED)/%.ok: %
	$(call lint,shellcheck $<)

-include $(wildcard $(LINTED)/*/*.d $(LINTED)/*/*/*.d)
