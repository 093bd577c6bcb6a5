# SPDX-License-Identifier: GPL-2.0
# Lints the HTML report's scripts, joined as page.c embeds them since they share their names.

PAGE_SCRIPTS := $(shell sed -n 's,^.embed "\(.*\.js\)".*,user/output/\1,p' user/output/page.c)
ESLINT_FILES := $(wildcard mk/eslint/*)

$(LINTED)/eslint/node_modules: $(ESLINT_FILES)
	$(call say,NPM)
	$(Q)install -D -m 644 -t $(@D) $^
	$(Q)cd $(@D) && npm ci --engine-strict --ignore-scripts --no-audit --no-fund

$(LINTED)/page.js.ok: $(PAGE_SCRIPTS) .clang-format $(LINTED)/eslint/node_modules
	$(Q)cat $(PAGE_SCRIPTS) > $(LINTED)/eslint/page.js
	$(call lint,$(CLANG_FORMAT) --dry-run --Werror $(PAGE_SCRIPTS),cd $(LINTED)/eslint && node_modules/.bin/eslint page.js)

lint-files: $(if $(filter user/output/page.c,$(FILES)),$(LINTED)/page.js.ok)
