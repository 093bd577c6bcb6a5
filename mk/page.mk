# SPDX-License-Identifier: GPL-2.0
# The HTML report's style and script, which the assembler includes in page.o.

PAGE_SCRIPTS := $(patsubst %,user/output/page_%.js,base tracks timeline flame tables)

$(BUILD)/page.js: $(PAGE_SCRIPTS)
	$(call say,JOIN)
	@mkdir -p $(@D)
	$(Q)cat $^ > $@

$(BUILD)/user/output/page.o: user/output/page.css $(BUILD)/page.js
%/user/output/page.o: USER_FLAGS += -Wa,-I$(BUILD)
# Left to the link, the assembler would run without that path.
$(BUILD)/user/output/page.o: private override CFLAGS += -fno-lto

# Debian's modules are out of sight for a Node.js from elsewhere.
$(LINTED)/page.js.ok: $(BUILD)/page.js .clang-format .eslintrc.json
	$(call lint,clang-format --dry-run --Werror $(PAGE_SCRIPTS),NODE_PATH=/usr/share/nodejs eslint --format unix $<)

lint-files: $(if $(filter user/output/page.c,$(FILES)),$(LINTED)/page.js.ok)
